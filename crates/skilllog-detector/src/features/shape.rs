//! Describes the form of a person's words: their length, their register, and how their cues add up.

use skilllog_core::transcript::Turn;

use super::{Adder, BIAS, Passage, Signal, Source, asks, tokens};
use crate::cues::{Agent, Classes, Person, Person::*};
use crate::tokens::{END, IDENTIFIER, PATH, QUESTION};

/// The classes that find fault.
pub const OBJECTIONS: &[Person] = &[
    No, Wrong, Still, Fails, Absent, Omitted, Forbid, Unwanted, Instead, Undo, Excess, Dislike,
    WhyYou, Told, Angry, Leading,
];
/// The classes that ask for new work.
pub const REQUESTS: &[Person] = &[Ship, Task, Check];
const ASSENTS: &[Person] = &[Yes, Praise, Proceed, Inquire];
const ADMISSIONS: &[Agent] = &[Agent::Concede, Agent::Apology, Agent::Confess, Agent::Catch];

/// Words up to this many bytes are short, and from the second number on they are long.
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
    let mut add = Adder { signals, source: Source::Shape };
    let text = words[0].text;
    let bytes = (turn.words.text.len() + turn.words.pasted.len()).min(MAX_BYTES);
    let (short, long) = (bytes < SHORT_BYTES, bytes > LONG_BYTES);
    let count = |key| tokens(words).filter(|token| token.key == key).count();
    let contains = |needle: &str| words.iter().any(|passage| passage.text.contains(needle));

    add.flag(BIAS, true);
    add.count("length", bytes, 60);
    add.flag("a word or two", bytes < 15);
    add.flag("a few words", bytes < 40);
    add.flag("very long", bytes > 2 * LONG_BYTES);
    add.count("sentences", count(END), 6);
    add.flag("has a question", count(QUESTION) > 0);
    add.flag("ends in a question", turn.words.text.trim_end().ends_with(['?', '？']));
    add.flag("names a path", count(PATH) > 0);
    add.flag("has a link", contains("http"));
    add.flag("has a code block", contains("```"));
    add.flag("has Markdown", contains("**") || contains("## "));
    add.flag(
        "has terminal output",
        text.contains(['❯', '➜', '⎿', '⏺']) || contains("$ ") || contains("% "),
    );
    add.flag("quotes something", text.contains(['"', '「', '“']));
    add.flag("opens with a number", text.starts_with(|c: char| c.is_ascii_digit()));
    add.flag("opens with a command", text.starts_with('/'));

    // Reviews by bots and other models are long, formal and full of names from the code.
    let pairs = || text.as_bytes().array_windows();
    let humps = pairs()
        .filter(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase() || *a == b'`')
        .count();
    add.count("names from code", humps + count(IDENTIFIER), 6);
    add.flag(
        "cites a line",
        count(PATH) > 0 && pairs().any(|[a, b]| *a == b':' && b.is_ascii_digit()),
    );
    add.flag(
        "impersonal prose",
        long && !said.has(Personal) && !text.starts_with(char::is_lowercase),
    );

    let (objections, admits) = (said.count(OBJECTIONS), replied.any(ADMISSIONS));
    add.count("objections", objections, 2);
    add.flag("an objection", objections > 0);
    add.flag("a short objection", objections > 0 && short);
    add.flag("an objection in a long text", objections > 0 && long);
    add.flag("an objection after a question", objections > 0 && asks(&turn.before.closing));
    add.count("requests and assents", said.count(REQUESTS) + said.count(ASSENTS), 2);
    add.flag("the agent admits a fault", admits);
    add.flag("the agent admits a fault after few words", admits && short);
    add.flag("the agent admits a fault after a long text", admits && long);
    add.flag("the agent had asked a question", asks(&turn.before.closing));

    let asks_for_nothing = !said.any(REQUESTS) && !said.any(&[Yes, Proceed, Inquire]);
    let names_files = count(PATH) > 0 && !contains("http") && short && asks_for_nothing;
    add.flag("little but file names", names_files);
    add.flag("file names as a question", names_files && count(QUESTION) > 0);
}
