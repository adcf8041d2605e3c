//! Describes how each recent skill run relates to a turn, so that the model can blame one of them or none.
//!
//! A signal that speaks against blaming the run has a negative value. Few corrections of skills are labelled, so the
//! trainer relies on these signs, and learns little more than one weight for all.

use skilllog_core::transcript::{Run, Turn, head};

use super::context::{edits, ships};
use super::shape::OBJECTIONS;
use super::{AGENT_BYTES, Adder, BIAS, Keys, Lexicons, Signal, Source, asks, own_words};
use crate::cues::{Classes, Person};
use crate::tokens::tokenize;

/// Only this many latest runs can be blamed.
const MAX_SUSPECTS: usize = 4;
/// A run is never blamed once the person has made more requests than this.
const MAX_REQUESTS_SINCE: usize = 10;
/// The part of a skill's text that is compared with the conversation.
const BODY_BYTES: usize = 1 << 10;
/// The part of a request that is read.
const REQUEST_BYTES: usize = 160;
/// A request up to this long is a choice or a nod, whatever it says.
const NOD_BYTES: usize = 8;
/// A longer request that opens with "yes" goes on to ask for something.
const ASSENT_BYTES: usize = 60;

/// Words in the names of skills that do one thing and are done, and of those that lead the work for many turns.
const ERRANDS: &str = "audit check commit deploy docs explain explore fetch find format handoff help lint lookup \
    memory merge pr publish pull push qa reflect release report review search ship simplify status summary sync \
    validate verify worktree";
const WORKFLOWS: &str = "brainstorm build debug design dev develop execute feature fix impl implement plan planning \
    plans spec tdd work workflow";
/// Those words are compared by this many first letters.
const NAME_STEM_BYTES: usize = 5;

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
    let requests = turn.earlier_requests.iter().rev().take(farthest);
    let requests: Vec<_> = requests.map(|text| Request::new(text, lexicons)).collect();
    let subject = Keys::subject(&tokenize(own_words(turn)));
    let suspect = |(rank, run)| {
        let between = &requests[..requests_since(turn, run).min(requests.len())];
        let (mut signals, mut doubts) = (Vec::new(), Vec::new());
        let mut add = Sides {
            pro: Adder::new(&mut signals, Source::Run),
            con: Adder::new(&mut doubts, Source::Run),
        };
        add_position(&mut add, turn, run, rank, between);
        add_role(&mut add, run, said, between);
        add_subject(&mut add, turn, run, said, &subject);
        doubts.iter_mut().for_each(|doubt| doubt.feature.value *= -1.0);
        signals.append(&mut doubts);
        Suspect { run, signals }
    };
    candidates(turn).enumerate().map(suspect).collect()
}

/// Adds what speaks for blaming a run, and what speaks against.
struct Sides<'a, 'b> {
    pro: Adder<'a, 'b>,
    con: Adder<'a, 'b>,
}

/// Something that the person asked for between a run and the turn.
struct Request {
    /// It begins other work. That is assumed unless it plainly does not, so that unfamiliar wording blames no skill.
    is_new: bool,
    ships: bool,
}

impl Request {
    fn new(text: &str, lexicons: Lexicons) -> Self {
        let said = lexicons.person.classes(head(text, REQUEST_BYTES));
        let chooses = text.len() <= NOD_BYTES || text.starts_with(char::is_numeric);
        let assents = text.len() <= ASSENT_BYTES
            && said.any(&[Person::Yes, Person::Proceed])
            && !said.has(Person::Task);
        Self {
            is_new: !(chooses || assents || said.any(OBJECTIONS)),
            ships: said.has(Person::Ship),
        }
    }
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

/// The name without its plugin.
fn short_name(run: &Run) -> &str {
    run.name.rsplit(':').next().unwrap_or(&run.name)
}

fn name_stems(run: &Run) -> impl Iterator<Item = &str> {
    short_name(run).split(['-', '_']).map(|word| head(word, NAME_STEM_BYTES))
}

/// Where the run lies in the conversation, and what came since. `between` is latest first.
fn add_position(add: &mut Sides, turn: &Turn, run: &Run, rank: usize, between: &[Request]) {
    let Sides { pro, con } = add;
    let since = requests_since(turn, run);
    let later = || turn.runs.iter().filter(|other| other.index > run.index);
    pro.flag(BIAS, true);
    pro.flag("it served the last request", since == 0);
    con.count("requests since", since, 2);
    pro.flag("the latest run", rank == 0);
    con.count("later runs", rank, 2);
    con.flag("it called a later run", later().any(|other| other.parent == Some(run.index)));
    con.flag("a later run was typed", later().any(|other| other.typed));
    pro.flag("the agent had asked a question", asks(&turn.before.closing));
    pro.flag(
        "only answers and corrections came between",
        since > 0 && !between.iter().any(|request| request.is_new),
    );
    con.flag("a new request came next", between.last().is_some_and(|request| request.is_new));
    con.flag("a commit was asked for since", between.iter().any(|request| request.ships));
}

/// What kind of skill it is, and whether it was in charge of the work.
fn add_role(Sides { pro, con }: &mut Sides, run: &Run, said: Classes, between: &[Request]) {
    let is_named = |words: &str| {
        let stems = || words.split(' ').map(|word| head(word, NAME_STEM_BYTES));
        name_stems(run).any(|stem| stems().any(|known| known == stem))
    };
    let (is_errand, is_workflow) = (is_named(ERRANDS), is_named(WORKFLOWS));
    let task = head(&run.task, REQUEST_BYTES).to_ascii_lowercase();
    let is_wanted = run.typed || name_stems(run).any(|stem| stem.len() > 3 && task.contains(stem));
    pro.flag("it was asked for by name", is_wanted);
    pro.flag("it leads a long piece of work", is_workflow && !is_errand);
    con.flag("the agent loaded it for reference", !run.typed && !is_errand && !is_workflow);
    con.flag("it does one errand", is_errand);
    con.flag("its errand was over", is_errand && between.iter().any(|request| request.is_new));
    con.flag(
        "the words are about the product, not the errand",
        is_errand && said.any(&[Person::Fails, Person::Still, Person::Absent, Person::Looks]),
    );

    // A skill that commits runs last, and the complaint is then mostly about the work that it committed.
    let ships = is_commit(run) || run.actions.iter().any(ships);
    let about_shipping = said.any(&[Person::Ship, Person::Form, Person::Process]);
    con.flag(
        "it only committed, and the words are about something else",
        ships && edits(&run.actions).is_empty() && !about_shipping,
    );
}

/// Whether the turn is about what the run did.
fn add_subject(add: &mut Sides, turn: &Turn, run: &Run, said: Classes, subject: &Keys) {
    let Sides { pro, con } = add;
    let (made, remade) = (edits(&run.actions), edits(&turn.after.actions));
    let reworked = remade.iter().any(|path| made.contains(path));
    pro.flag("its files are edited again", reworked);
    con.flag("only other files are edited", !remade.is_empty() && !reworked);

    let name = short_name(run);
    let echoes = |text: &str| subject.share_in(&Keys::subject(&tokenize(text)));
    pro.flag("the words echo its name", name.split(['-', '_']).any(|word| echoes(word) > 0.0));
    pro.amount("the words echo its text", echoes(head(&run.body, BODY_BYTES)));
    let mut agent =
        [&turn.before.closing, &turn.after.thinking].into_iter().chain(&turn.after.opening);
    pro.flag("the agent names it", agent.any(|text| head(text, AGENT_BYTES).contains(name)));
    pro.flag(
        "the words are about procedure",
        said.any(&[Person::Process, Person::Custom, Person::Omitted]),
    );
}
