//! Finds, without a model, the moments that may hold something worth keeping.

use std::collections::BTreeSet;

use skilllog_core::observation::file_name;

use crate::session::{Command, Ending, Exchange, Opening, Session, Step, mentions_error};

/// A finished task with fewer tool calls is trivial.
const TASK_CALLS: usize = 5;

/// Fewer different commands that worked, routine ones apart, make no procedure.
const PROCEDURE_COMMANDS: usize = 3;

/// Turns further than this from the latest run are reviewed only if the detector flags them.
const REVIEWED_TURNS: usize = 10;

/// Files with these extensions, or with none, set tools up.
const CONFIGURATION: &[&str] = &["cfg", "conf", "env", "ini", "json", "toml", "xml", "yaml", "yml"];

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// A check that fails, and passes once the code is changed, is ordinary work. So the failure must
/// have been got round by another command, or by a change of configuration.
fn has_workaround(exchange: &Exchange) -> bool {
    let mut failed: Option<&Command> = None;
    // The person may be the one who met the error.
    let mut is_reported = mentions_error(&exchange.words);
    let mut is_reconfigured = false;
    exchange.steps.iter().any(|step| {
        match step {
            Step::Command(command) if command.program.is_none() => {}
            Step::Command(command) if command.error.is_some() => {
                (failed, is_reconfigured) = (Some(command), false)
            }
            Step::Command(command) => {
                let gets_round = |failed: &Command| match failed.text == command.text {
                    true => is_reconfigured,
                    false => {
                        failed.program == command.program
                            || !failed.is_routine()
                            || !command.is_routine()
                    }
                };
                return failed.is_some_and(gets_round) || (is_reported && !command.is_routine());
            }
            Step::Quoted(_) => return is_reported,
            Step::Edit(file) if is_configuration(file) => is_reconfigured = true,
            Step::Edit(_) => (failed, is_reported) = (None, false),
            _ => {}
        }
        false
    })
}

fn is_configuration(file: &str) -> bool {
    let name = file_name(file);
    name.rsplit_once('.').is_none_or(|(stem, extension)| {
        stem.is_empty() || stem.ends_with("config") || CONFIGURATION.contains(&extension)
    })
}

fn has_procedure(exchange: &Exchange) -> bool {
    let commands = exchange.steps.iter().filter_map(|step| match step {
        Step::Command(it) if !it.is_routine() && it.error.is_none() => Some(&it.text),
        Step::Quoted(text) => Some(text),
        _ => None,
    });
    let words = exchange.words.to_lowercase();
    commands.collect::<BTreeSet<_>>().len() >= PROCEDURE_COMMANDS
        || (exchange.calls > 0 && STANDING_WORDS.iter().any(|it| words.contains(it)))
}
