//! Assembles events into turns and runs, keeping only a bounded context.

use std::sync::Arc;

use super::runs::Runs;
use super::wire::SavedText;
use super::work::{WorkLog, head};
use super::{Arrival, Effect, Event, Record, Run, Stamp, Text, Turn, Words, Work};

/// Beyond this many turns in a row without a reply, the oldest is handed over with none.
const MAX_UNANSWERED: usize = 8;
/// The part of a request that is kept as a run's task and as the next turn's `previous`. It is far more than is ever
/// shown, so that a secret near the start is still whole when it is redacted.
const REQUEST_BYTES: usize = 4 << 10;

/// Requests before this many are not handed over with a turn.
const RECENT_REQUESTS: usize = 12;

/// Commands that come with the client and expand to a prompt, just as a command file does.
const BUILT_IN_PROMPTS: &[&str] = &["init", "insights", "statusline"];

/// A finished part of a conversation.
pub enum Item {
    /// Comes as soon as the skill has loaded, so its `actions` are empty.
    Run(Arc<Run>),
    /// Comes when the reply to it has ended.
    Turn(Box<Turn>),
}

/// Takes events in file order and gives back [`Item`]s.
#[derive(Default)]
pub struct Conversation {
    finished: Vec<Item>,
    runs: Runs,
    log: WorkLog,
    /// The work that the person's latest words followed.
    before: Arc<Work>,
    /// Stands for a reply that has not come.
    no_work: Arc<Work>,
    /// Turns whose reply has not ended.
    unanswered: Vec<Turn>,
    /// A typed command, until the next event tells whether it is a skill.
    command: Option<Run>,
    turns: usize,
    requests: usize,
    /// The latest requests, oldest first.
    tasks: Vec<Arc<str>>,
    previous: Option<String>,
    prompt_parent: Option<String>,
    message_id: SavedText,
}

impl Conversation {
    /// Returns the items that this event finishes.
    pub fn push(&mut self, record: &Record, event: &Event) -> impl Iterator<Item = Item> {
        for turn in &mut self.unanswered {
            turn.events_after = turn.events_after.saturating_add(1);
        }
        let command = self.command.take();
        match event {
            Event::Words(words) => self.words(record, words),
            Event::Brief(text) => {
                self.end_work();
                self.begin_request(text);
            }
            // Older clients echo the model's call as if it had been typed.
            Event::Command { name, .. } if self.runs.is_loading(name) => {}
            Event::Command { name, args } => {
                self.command = Some(self.new_run(record.stamp(), name, args))
            }
            Event::Fork { name, args, agent_id } => self.fork(record, name, args, agent_id),
            Event::Body { call_id, directory, text } => {
                if let Some(run) = command
                    .filter(|run| directory.is_some() || !BUILT_IN_PROMPTS.contains(&&*run.name))
                {
                    self.start_typed(run);
                }
                self.runs.body(call_id.as_deref(), directory.as_ref(), text);
            }
            Event::Reply { message_id, .. } => self.reply(record, *message_id),
            Event::Text(text) => self.log.text(*text),
            Event::Thinking(text) => self.log.thinking(*text),
            Event::Call(call) => {
                self.log.call(*call, self.runs.active().map(|run| run.index));
                if call.effect() == Effect::Skill
                    && let (name, args) = call.skill()
                    && !name.is_empty()
                {
                    self.runs.start(Run {
                        key: call.id().into(),
                        ..self.new_run(record.stamp(), &name, &args)
                    });
                }
            }
            Event::Outcome(outcome) => {
                self.log.outcome(*outcome);
                self.runs.outcome(*outcome);
            }
            Event::Refusal => self.log.work.refused = true,
            Event::Interrupt => self.log.work.interrupted = true,
            Event::Notice => self.log.work.notified = true,
            Event::Compaction => self.log.work.compacted = true,
            Event::LocalOutput | Event::Shell | Event::FileChanged { .. } => {}
        }
        self.finished.drain(..)
    }

    /// The run that the agent is following.
    pub fn active_run(&self) -> Option<&Arc<Run>> {
        self.runs.active()
    }

    /// Returns what the end of the transcript leaves open.
    pub fn finish(mut self) -> Vec<Item> {
        self.runs.finish(&mut |run| self.finished.push(Item::Run(run)));
        let after = Arc::new(self.take_work());
        self.answer(&after);
        self.finished
    }

    fn words(&mut self, record: &Record, words: &Words) {
        self.end_work();
        let mut rewound = false;
        let (request, earlier_requests) = (self.requests, self.tasks.clone());
        if words.arrival == Arrival::Prompt {
            let parent = record.parent();
            rewound = parent.is_some() && parent == self.prompt_parent;
            self.prompt_parent = parent;
            self.begin_request(&words.text);
        }
        if self.unanswered.len() == MAX_UNANSWERED {
            self.finished.push(Item::Turn(Box::new(self.unanswered.remove(0))));
        }
        self.unanswered.push(Turn {
            stamp: record.stamp(),
            words: words.clone(),
            index: self.turns,
            request,
            earlier_requests,
            after_message: Some(self.message_id.get().decode().into_owned())
                .filter(|message_id| !message_id.is_empty()),
            previous: self.previous.replace(head(&words.text, REQUEST_BYTES).to_owned()),
            rewound,
            before: self.before.clone(),
            after: self.no_work.clone(),
            events_after: 0,
            runs: self.runs.recent(),
        });
        self.turns += 1;
    }

    fn reply(&mut self, record: &Record, message_id: Text) {
        if !self.message_id.repeats(message_id) {
            self.message_id.set(message_id);
            self.runs
                .settle(Some((record, message_id)), &mut |run| self.finished.push(Item::Run(run)));
        }
    }

    /// The words that launched a forked skill looked like a prompt until now.
    fn fork(&mut self, record: &Record, name: &str, args: &str, agent_id: &str) {
        let launch = self.unanswered.pop_if(|turn| turn.words.text.starts_with('/'));
        if let Some(turn) = &launch {
            (self.turns, self.requests, self.previous) =
                (turn.index, turn.request, turn.previous.clone());
            self.tasks.clone_from(&turn.earlier_requests);
        }
        let stamp = launch.map_or_else(|| record.stamp(), |turn| turn.stamp);
        self.start_typed(Run {
            key: agent_id.to_owned(),
            forked: true,
            ..self.new_run(stamp, name, args)
        });
    }

    fn start_typed(&mut self, run: Run) {
        self.end_work();
        // Words that got no reply before the command have none: what follows is the skill's work.
        self.answer(&self.no_work.clone());
        self.begin_request(format!("/{} {}", run.name, run.args).trim_end());
        self.runs.start(Run {
            typed: true,
            task: run.args.clone(),
            parent: None,
            request: self.requests,
            ..run
        });
    }

    fn new_run(&self, stamp: Stamp, name: &str, args: &str) -> Run {
        Run {
            index: 0,
            key: String::new(),
            stamp,
            name: name.to_owned(),
            args: head(args, REQUEST_BYTES).to_owned(),
            task: self.tasks.last().map(ToString::to_string).unwrap_or_default(),
            directory: None,
            body: Arc::default(),
            typed: false,
            forked: false,
            answered: false,
            parent: self.runs.active().map(|run| run.index),
            turn: self.turns,
            request: self.requests,
            actions: Vec::new(),
        }
    }

    fn begin_request(&mut self, text: &str) {
        self.requests += 1;
        self.runs.end_request();
        if self.tasks.len() == RECENT_REQUESTS {
            self.tasks.remove(0);
        }
        self.tasks.push(head(text, REQUEST_BYTES).into());
    }

    /// The person speaks, which ends the agent's reply if it has begun.
    fn end_work(&mut self) {
        self.runs.settle(None, &mut |run| self.finished.push(Item::Run(run)));
        let work = self.take_work();
        if work.steps > 0 {
            self.runs.credit(&work.actions);
            self.before = Arc::new(work);
            self.answer(&self.before.clone());
        } else {
            let before = Arc::make_mut(&mut self.before);
            before.interrupted |= work.interrupted;
            before.refused |= work.refused;
            before.compacted |= work.compacted;
            before.run = work.run.or(before.run);
        }
    }

    fn take_work(&mut self) -> Work {
        Work { run: self.runs.active().map(|run| run.index), ..self.log.take() }
    }

    fn answer(&mut self, after: &Arc<Work>) {
        for turn in self.unanswered.drain(..) {
            self.finished.push(Item::Turn(Box::new(Turn { after: after.clone(), ..turn })));
        }
    }
}
