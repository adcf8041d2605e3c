//! Describes how each recent skill run relates to a turn, so that the model can blame one of them or none.

use skilllog_core::transcript::{Arrival, Run, Turn, head};

use super::context::{edits, names_any, ships};
use super::shape::{OBJECTIONS, REQUESTS};
use super::{AGENT_BYTES, Adder, BIAS, Keys, Lexicons, Signal, Source, asks, own_words};
use crate::cues::{Classes, Person};
use crate::tokens::tokenize;

/// Only this many latest runs can be blamed.
const MAX_SUSPECTS: usize = 4;
/// A run is never blamed once the person has made more requests than this.
const MAX_REQUESTS_SINCE: usize = 10;
/// The part of a skill's text that is compared with the conversation.
const BODY_BYTES: usize = 1 << 10;
/// The part of a later request that tells whether it was a new task.
const REQUEST_BYTES: usize = 160;
/// A request up to this long is more often an answer or a nudge than a task.
const NUDGE_BYTES: usize = 60;

/// How much of a skill's name is read, and what each word counts for beside a flag.
const NAME_WORDS: usize = 4;
const NAME_WORD_BYTES: usize = 5;
const NAME_WORD_VALUE: f32 = 0.7;

/// A run that could be at fault.
pub struct Suspect<'a> {
    pub run: &'a Run,
    pub signals: Vec<Signal<'a>>,
}

/// Whether any run could be blamed for `turn`. It costs next to nothing, so a caller that wants only the corrections
/// of skills asks this first.
pub fn in_reach(turn: &Turn) -> bool {
    candidates(turn).next().is_some()
}

/// The runs that could be at fault, latest first.
pub fn suspects<'a>(turn: &'a Turn, said: Classes, lexicons: Lexicons) -> Vec<Suspect<'a>> {
    let farthest = candidates(turn).map(|run| requests_since(turn, run)).max().unwrap_or_default();
    let between = turn.earlier_requests.iter().rev().take(farthest);
    let between: Vec<_> = between
        .map(|text| (text.len(), lexicons.person.classes(head(text, REQUEST_BYTES))))
        .collect();
    let subject = Keys::subject(&tokenize(own_words(turn)));
    let suspect = |(rank, run)| {
        let mut signals = Vec::new();
        let mut add = Adder::new(&mut signals, Source::Run);
        add_position(&mut add, turn, run, rank, &between);
        add_subject(&mut add, turn, run, said, &subject);
        Suspect { run, signals }
    };
    candidates(turn).enumerate().map(suspect).collect()
}

fn candidates(turn: &Turn) -> impl Iterator<Item = &Run> {
    let latest = turn.runs.iter().rev().take(MAX_SUSPECTS).map(|run| &**run);
    latest.filter(|run| {
        requests_since(turn, run) <= if is_commit(run) { 0 } else { MAX_REQUESTS_SINCE }
    })
}

/// A skill that commits has finished for good when the next request comes.
fn is_commit(run: &Run) -> bool {
    run.name.split([':', '-', '_']).any(|word| word == "commit" || word == "push")
}

fn requests_since(turn: &Turn, run: &Run) -> usize {
    turn.request.saturating_sub(run.request)
}

/// Where the run lies in the conversation, and what came since. `between` has the size and the cues of each request, latest first.
fn add_position(
    add: &mut Adder,
    turn: &Turn,
    run: &Run,
    rank: usize,
    between: &[(usize, Classes)],
) {
    let since = requests_since(turn, run);
    let later = || turn.runs.iter().filter(|other| other.index > run.index);
    add.flag(BIAS, true);
    add.flag("it served the last request", since == 0);
    add.flag("one request came between", since == 1);
    add.count("requests since", since, 2);
    add.flag("the latest run", rank == 0);
    add.count("later runs", rank, 2);
    add.flag("it called a later run", later().any(|other| other.parent == Some(run.index)));
    add.flag("a later run was typed", later().any(|other| other.typed));
    add.flag("it was typed", run.typed);
    add.flag(
        "the words came in mid-work",
        turn.words.arrival != Arrival::Prompt || turn.before.interrupted,
    );
    add.flag("the agent had asked a question", asks(&turn.before.closing));
    add.flag("other work was committed since", since > 0 && turn.before.actions.iter().any(ships));

    let (mut tasks, mut long, mut shipped) = (0, 0, false);
    for (bytes, said) in between.iter().take(since) {
        let carries_on = said.any(OBJECTIONS) || said.any(&[Person::Yes, Person::Proceed]);
        tasks += usize::from(said.any(REQUESTS) && !carries_on);
        long += usize::from(*bytes > NUDGE_BYTES);
        shipped |= said.has(Person::Ship);
    }
    add.count("new tasks since", tasks, 2);
    add.count("long requests since", long, 2);
    add.flag("only answers and nudges came between", since > 0 && tasks + long == 0);
    add.flag("a commit was asked for since", shipped);
}

/// Whether the turn is about what the run did.
fn add_subject<'a>(
    add: &mut Adder<'a, '_>,
    turn: &Turn,
    run: &'a Run,
    said: Classes,
    subject: &Keys,
) {
    let text = own_words(turn);
    let (made, remade) = (edits(&run.actions), edits(&turn.after.actions));
    let reworked = remade.iter().any(|path| made.contains(path));
    add.flag("its files are edited again", reworked);
    add.flag("only other files are edited", !remade.is_empty() && !reworked);
    add.flag("one of its files is named", names_any(text, &made));

    let name = run.name.rsplit(':').next().unwrap_or(&run.name);
    let name_words = || name.split(['-', '_']);
    let echoes = |text: &str| subject.share_in(&Keys::subject(&tokenize(text)));
    add.flag("the words echo its name", name_words().any(|word| echoes(word) > 0.0));
    add.amount("the words echo its text", echoes(head(&run.body, BODY_BYTES)));
    let mut agent =
        [&turn.before.closing, &turn.after.thinking].into_iter().chain(&turn.after.opening);
    add.flag("the agent names it", agent.any(|text| head(text, AGENT_BYTES).contains(name)));

    // A skill that commits runs last, and the complaint is then mostly about the work that it committed.
    let ships = is_commit(run) || run.actions.iter().any(ships);
    let about_shipping = said.any(&[Person::Ship, Person::Form, Person::Process]);
    add.flag(
        "it only committed, and the words are about something else",
        ships && made.is_empty() && !about_shipping,
    );
    add.flag(
        "the words are about procedure",
        said.any(&[Person::Process, Person::Custom, Person::Omitted]),
    );

    // Skills that plan, review or implement keep the floor for longer than others, whoever wrote them.
    for word in name_words().take(NAME_WORDS) {
        add.quote = word;
        add.amount(head(word, NAME_WORD_BYTES), NAME_WORD_VALUE);
    }
}
