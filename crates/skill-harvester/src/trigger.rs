//! Finds, without a model, the moments that may hold something worth keeping.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::session::{Ending, Exchange, Opening, Session, Step, mentions_error};

/// A finished task with fewer tool calls is trivial.
const TASK_CALLS: usize = 5;

/// Fewer different commands that worked make no procedure.
const PROCEDURE_COMMANDS: usize = 3;

/// Turns further than this from the latest run are reviewed only if the detector flags them.
const REVIEWED_TURNS: usize = 10;

/// With these a person says that a need will come back.
const STANDING_WORDS: &[&str] = &[
    "every time",
    "each time",
    "from now on",
    "next time",
    "remember this",
    "remember that",
    "remember how",
    "as usual",
    "毎回",
    "いつも",
    "今後",
    "次回",
    "次から",
    "覚えて",
    "手順",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Trigger {
    /// A task of several tool calls was finished.
    Task,
    /// Something failed, and then worked another way.
    Workaround,
    /// The person corrected the agent.
    Correction,
    /// Steps that may be needed again.
    Procedure,
    /// The turn follows a skill run, and may correct it.
    Review,
}

impl Trigger {
    /// How much it adds to a digest's rank. Long tasks are common and rarely teach anything.
    pub fn weight(self) -> usize {
        match self {
            Self::Task => 1,
            Self::Procedure | Self::Review => 3,
            Self::Workaround | Self::Correction => 5,
        }
    }
}

impl From<Trigger> for &str {
    fn from(trigger: Trigger) -> Self {
        match trigger {
            Trigger::Task => "task",
            Trigger::Workaround => "workaround",
            Trigger::Correction => "correction",
            Trigger::Procedure => "procedure",
            Trigger::Review => "review",
        }
    }
}

/// The triggers of the exchange at `position`.
pub fn find(session: &Session, position: usize) -> BTreeSet<Trigger> {
    let exchange = &session.exchanges[position];
    // Words that reach the agent while it works do not end its task.
    let is_request = |it: &Exchange| matches!(it.opening, Opening::Request | Opening::Brief);
    let start = session.exchanges[..=position].iter().rposition(is_request).unwrap_or_default();
    let calls: usize = session.exchanges[start..=position].iter().map(|it| it.calls).sum();
    let latest_run = session.runs_before(position).last();
    let is_reviewed = !exchange.entry.run_id.is_empty()
        || latest_run.is_some_and(|run| position - run.exchange <= REVIEWED_TURNS)
        || exchange.steps.iter().any(|step| matches!(step, Step::Run(_)));
    let found = [
        (Trigger::Task, calls >= TASK_CALLS && exchange.ending == Ending::Replied),
        (Trigger::Workaround, has_workaround(exchange)),
        (Trigger::Correction, exchange.is_correction),
        (Trigger::Procedure, has_procedure(exchange)),
        (Trigger::Review, is_reviewed),
    ];
    found.into_iter().filter_map(|(trigger, holds)| holds.then_some(trigger)).collect()
}

/// A check that fails, and passes after an edit, is ordinary work. So something else must have run.
fn has_workaround(exchange: &Exchange) -> bool {
    let mut failed = BTreeSet::new();
    for command in exchange.commands().filter(|it| it.program.is_some()) {
        match command.error {
            Some(_) => drop(failed.insert(&command.text)),
            None if !failed.is_empty() && !failed.remove(&command.text) => return true,
            None => {}
        }
    }
    // The person reports an error, and a command deals with it.
    mentions_error(&exchange.words) && !working_commands(exchange).is_empty()
}

fn has_procedure(exchange: &Exchange) -> bool {
    let commands = working_commands(exchange).len();
    let words = exchange.words.to_lowercase();
    commands >= PROCEDURE_COMMANDS
        || (commands + exchange.calls > 0 && STANDING_WORDS.iter().any(|it| words.contains(it)))
}

fn working_commands(exchange: &Exchange) -> BTreeSet<&String> {
    let commands = exchange.steps.iter().filter_map(|step| match step {
        Step::Command(it) if it.program.is_some() && it.error.is_none() => Some(&it.text),
        Step::Quoted(text) => Some(text),
        _ => None,
    });
    commands.collect()
}
