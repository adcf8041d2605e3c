//! Follows skill runs from the call or command that starts one to the moment when it is known to have loaded.

use std::path::PathBuf;
use std::sync::Arc;

use super::work::head;
use super::{Action, Outcome, Record, Run, Text};

/// A run older than this many others can no longer be blamed.
const RECENT_RUNS: usize = 16;
/// The part of a skill's text that is kept.
const BODY_BYTES: usize = 8 << 10;
/// A run's later tool calls are not kept with it.
const RUN_ACTIONS: usize = 128;

#[derive(Default)]
pub struct Runs {
    recent: Vec<Arc<Run>>,
    /// Runs that may still fail to load, or learn their text and their canonical name.
    starting: Vec<Starting>,
    count: usize,
    /// The agent is still following the latest run.
    under_way: bool,
}

struct Starting {
    run: Run,
    /// The client has sent the skill's text or started its subagent.
    loaded: bool,
}

impl Runs {
    pub fn recent(&self) -> Vec<Arc<Run>> {
        self.recent.clone()
    }

    /// A typed run has no key until the agent replies.
    pub fn start(&mut self, run: Run) {
        if self.starting.len() == RECENT_RUNS {
            self.starting.remove(0);
        }
        self.starting.push(Starting { loaded: run.forked, run });
    }

    /// Whether the model has called this skill, and its text is still to come.
    pub fn is_loading(&self, name: &str) -> bool {
        self.starting.iter().any(|starting| !starting.loaded && starting.run.name == name)
    }

    pub fn active(&self) -> Option<&Arc<Run>> {
        self.recent.last().filter(|_| self.under_way)
    }

    pub fn end_request(&mut self) {
        self.under_way = false;
    }

    pub fn outcome(&mut self, outcome: Outcome) {
        let Some(position) =
            self.starting.iter().position(|starting| starting.run.key == outcome.call_id())
        else {
            return;
        };
        if outcome.is_error() {
            self.starting.remove(position);
        } else if outcome.is_forked() {
            self.starting[position].run.forked = true;
            self.starting[position].loaded = true;
        }
    }

    pub fn body(&mut self, call_id: Option<&str>, directory: Option<&PathBuf>, text: &str) {
        let Some(Starting { run, loaded }) =
            self.starting.iter_mut().find(|starting| match call_id {
                Some(call_id) => starting.run.key == call_id,
                None => starting.run.body.is_empty() && !starting.run.forked,
            })
        else {
            return;
        };
        *loaded = true;
        if run.body.is_empty() {
            run.body = head(text, BODY_BYTES).into();
            run.directory = directory.cloned();
        }
    }

    /// Ends the start of every run, because the agent's `reply` with this message id or the person's words came next.
    pub fn settle(&mut self, reply: Option<(&Record, Text)>, emit: &mut impl FnMut(Arc<Run>)) {
        for Starting { mut run, .. } in std::mem::take(&mut self.starting) {
            if run.key.is_empty() {
                run.key = match reply.map(|(_, message_id)| message_id.decode()) {
                    Some(message_id) if !message_id.is_empty() => {
                        format!("{message_id} {}", run.name)
                    }
                    _ => format!("{} {}", run.stamp.timestamp, run.name),
                };
            }
            run.answered = reply.is_some();
            let attribution = reply.and_then(|(record, _)| record.attribution());
            if let Some(canonical) = attribution.filter(|canonical| is_same_skill(canonical, &run))
            {
                run.name = canonical;
            }
            self.admit(run, emit);
        }
    }

    /// Leaves out the runs that a longer transcript could still give another key or folder.
    pub fn finish(&mut self, emit: &mut impl FnMut(Arc<Run>)) {
        self.starting.retain(|starting| {
            let run = &starting.run;
            starting.loaded && !run.key.is_empty() && (run.forked || !run.body.is_empty())
        });
        self.settle(None, emit);
    }

    /// Adds each action to the run that made it.
    pub fn credit(&mut self, actions: &[Action]) {
        for action in actions {
            if let Some(run) =
                self.recent.iter_mut().rev().find(|run| Some(run.index) == action.run)
                && run.actions.len() < RUN_ACTIONS
            {
                Arc::make_mut(run).actions.push(action.clone());
            }
        }
    }

    fn admit(&mut self, mut run: Run, emit: &mut impl FnMut(Arc<Run>)) {
        // A skill that is already loaded comes without its text and folder.
        if run.body.is_empty()
            && let Some(earlier) = self.recent.iter().rev().find(|earlier| earlier.name == run.name)
        {
            (run.body, run.directory) = (earlier.body.clone(), earlier.directory.clone());
        }
        run.index = self.count;
        self.count += 1;
        self.under_way = true;
        if self.recent.len() == RECENT_RUNS {
            self.recent.remove(0);
        }
        let run = Arc::new(run);
        self.recent.push(run.clone());
        emit(run);
    }
}

/// The model may call `plugin:name` by its bare name, and a skill by an alias instead of its folder's name.
fn is_same_skill(canonical: &str, run: &Run) -> bool {
    let bare = canonical.rsplit(':').next().unwrap_or(canonical);
    bare == run.name || run.directory.as_ref().is_some_and(|directory| directory.ends_with(bare))
}
