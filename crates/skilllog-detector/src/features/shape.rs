//! Describes the form of a person's words: their length, their register, and how their cues add up.

use skilllog_core::transcript::Turn;

use super::{Adder, BIAS, Passage, Signal, Source, asks, tokens};
use crate::cues::{Agent, Classes, Person, Person::*};
use crate::tokens::{END, IDENTIFIER, PATH, QUESTION};

/// The classes that find fault.
pub const OBJECTIONS: &[Person] = &[
    No, Wrong, Still, Fails, Absent, Omitted, Forbid, Unwanted, Instead, Undo, Excess, Dislike,
    WhyYou, Told, Angry, Leading, Ban, Repeated,
];
/// The classes that ask for new work.
const REQUESTS: &[Person] = &[Ship, Task, Check];
const ASSENTS: &[Person] = &[Yes, Praise, Proceed, Inquire];
const ADMISSIONS: &[Agent] = &[Agent::Concede, Agent::Apology, Agent::Confess, Agent::Catch];

/// The sizes below which a turn is a word or two, a few words or short, and above which it is long.
const TINY_BYTES: usize = 15;
const FEW_BYTES: usize = 40;
const SHORT_BYTES: usize = 120;
const LONG_BYTES: usize = 300;
/// Lengths stop counting here.
const MAX_BYTES: usize = 3000;

pub(super) fn add(
    signals: &mut Vec<Signal>,
    turn: &Turn,
    words: &[Passage],
    said: Classes,
    replied: Classes,
) {
    let objection = first_quote(
        signals,
        Source::Words,
        OBJECTIONS.iter().map(|it| Person::NAMES[*it as usize]),
    );
    let admission =
        first_quote(signals, Source::Reply, ADMISSIONS.iter().map(|it| Agent::NAMES[*it as usize]));
    let text = words[0].text;
    let bytes = (turn.words.text.len() + turn.words.pasted.len()).min(MAX_BYTES);
    let (short, long, asked) =
        (bytes < SHORT_BYTES, bytes > LONG_BYTES, asks(&turn.before.closing));
    let count = |key| tokens(words).filter(|token| token.key == key).count();
    let contains = |needle: &str| words.iter().any(|passage| passage.text.contains(needle));
    let (question, path, link) = (count(QUESTION) > 0, count(PATH) > 0, contains("http"));

    let mut add = Adder::new(signals, Source::Shape);
    add.flag(BIAS, true);
    add.count("length", bytes, 60);
    add.flag("a word or two", bytes < TINY_BYTES);
    add.flag("a few words", bytes < FEW_BYTES);
    add.flag("very long", bytes > 2 * LONG_BYTES);
    add.count("sentences", count(END), 6);
    add.flag("has a question", question);
    add.flag("ends in a question", turn.words.text.trim_end().ends_with(['?', '？']));
    add.flag("names a path", path);
    add.flag("has a link", link);
    add.flag("has a code block", contains("```"));
    add.flag("has Markdown", contains("**") || contains("## "));
    add.flag("has terminal output", ["❯", "➜", "⎿", "⏺", "$ ", "% "].into_iter().any(contains));
    add.flag("quotes something", ["\"", "「", "“"].into_iter().any(contains));
    add.flag("opens with a number", text.starts_with(|c: char| c.is_ascii_digit()));
    add.flag("opens with a command", text.starts_with('/'));
    add.count("requests and assents", said.count(REQUESTS) + said.count(ASSENTS), 2);
    add.flag("the agent had asked a question", asked);

    // Reviews by bots and other models are long, formal and full of names from the code.
    let pairs = || text.as_bytes().array_windows();
    let humps = pairs()
        .filter(|[a, b]| a.is_ascii_lowercase() & b.is_ascii_uppercase() | (*a == b'`'))
        .count();
    add.count("names from code", humps + count(IDENTIFIER), 6);
    add.flag("cites a line", path && pairs().any(|[a, b]| *a == b':' && b.is_ascii_digit()));
    add.flag(
        "impersonal prose",
        long && !said.has(Personal) && !text.starts_with(char::is_lowercase),
    );

    // People point out an omission by naming the thing and nothing else: "CHANGELOG.md?", "and the tests?"
    let elliptical = short && !said.any(&[Task, Check, Yes, Proceed, Inquire, Suggest]);
    let names_files = elliptical && path && !link;
    let reminds =
        question && (names_files || elliptical && (said.has(Reminder) || bytes < FEW_BYTES));
    add.flag("little but file names", names_files);
    add.flag("a terse reminder", reminds);
    // They send work back the same way: "title in English".
    add.flag(
        "a terse order about form",
        elliptical && bytes < FEW_BYTES && said.has(Form) && !asked,
    );

    let nudges = bytes < FEW_BYTES && said.any(&[Proceed, Yes]) && !said.any(OBJECTIONS);
    add.flag(
        "only a nudge after a stop",
        nudges && (turn.before.interrupted || turn.before.refused),
    );

    let objections = said.count(OBJECTIONS);
    let declines = asked && bytes < FEW_BYTES && objections == 1 && said.has(No);
    add.flag("a plain no to a question", declines);
    if objections > 0 && !declines {
        (add.source, add.quote) = (Source::Objection, objection);
        add.count("objections", objections, 2);
        add.flag("an objection", true);
        add.flag("a short objection", short);
        add.flag("an objection in a long text", long);
        add.flag("an objection after a question", asked);
    }
    if replied.any(ADMISSIONS) {
        (add.source, add.quote) = (Source::Admission, admission);
        add.flag("an admission", true);
        add.flag("an admission after few words", short);
        add.flag("an admission after a long text", long);
        add.flag("an admission after a terse reminder", reminds);
        add.flag("an admission after file names", names_files);
    }
}

/// The first phrase in `source` of one of the classes with these `names`.
fn first_quote<'a>(
    signals: &[Signal<'a>],
    source: Source,
    names: impl Iterator<Item = &'static str> + Clone,
) -> &'a str {
    let mut signals = signals.iter().filter(|signal| signal.feature.source == source);
    signals
        .find(|signal| names.clone().any(|name| name == signal.name))
        .map_or("", |signal| signal.quote)
}
