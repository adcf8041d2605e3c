//! Reads a transcript into a [`Session`].

use std::fs::File;
use std::path::{Path, PathBuf};

use skilllog_core::layout::Layout;
use skilllog_core::observation::{self, Resolver};
use skilllog_core::text::{both_ends, excerpt, is_japanese, redact};
use skilllog_core::transcript::{
    self, Arrival, Call, Conversation, Effect, Event, Item, Outcome, Record, Stamp, Turn, Words,
};
use skilllog_core::{At, Result, id, repo};
use skilllog_detector::Model;

use super::{
    CLOSING_CHARS, Command, Ending, Exchange, Opening, Session, SkillRun, Step, WORDS_CHARS, prose,
    shell, shorten,
};

/// What is kept of a paste, of the agent's words between calls, and of a skill's text.
const GLIMPSE_CHARS: usize = 220;

/// Further steps of one exchange push out those in its middle, so that memory stays bounded.
const MAX_STEPS: usize = 1000;

pub fn read(path: &Path, layout: &Layout) -> Result<Session> {
    let (mut reader, mut conversation) = (Reader::new(layout), Conversation::default());
    let file = File::open(path).at("read", path)?;
    transcript::events(file, |record, event| {
        conversation.push(record, event).for_each(|item| reader.item(item));
        reader.push(record, event);
    })
    .at("read", path)?;
    conversation.finish().into_iter().for_each(|item| reader.item(item));
    let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Session { id, ..reader.finish() })
}

struct Reader<'a> {
    session: Session,
    resolver: Resolver<'a>,
    /// The id of each run, at its index.
    run_ids: Vec<Option<String>>,
    /// The words whose [`Turn`] is still to come, and their exchanges.
    awaited: Vec<(Stamp, Words, usize)>,
    /// The calls of this exchange that have no outcome yet, by their ids.
    calls: Vec<(String, Pending)>,
    /// The call whose failure came last, and the steps before it, in case a refusal follows.
    failed: Option<(Pending, usize)>,
    /// The agent's last text, not yet redacted.
    text: String,
    /// No call has followed that text.
    is_text_last: bool,
    has_reply: bool,
    is_after_failure: bool,
    cwd: PathBuf,
    typed: usize,
    is_headless: bool,
}

struct Pending {
    effect: Effect,
    tool: String,
    target: String,
}

impl<'a> Reader<'a> {
    fn new(layout: &'a Layout) -> Self {
        Self {
            session: Session::default(),
            resolver: Resolver::new(layout),
            run_ids: Vec::new(),
            awaited: Vec::new(),
            calls: Vec::new(),
            failed: None,
            text: String::new(),
            is_text_last: false,
            has_reply: false,
            is_after_failure: false,
            cwd: PathBuf::new(),
            typed: 0,
            is_headless: false,
        }
    }

    fn push(&mut self, record: &Record, event: &Event) {
        match event {
            Event::Words(words) => self.words(record, words),
            Event::Command { name, args } => {
                self.typed += 1;
                self.open(record, Opening::Request, &format!("/{name} {args}"));
            }
            Event::Brief(text) => self.open(record, Opening::Brief, text),
            _ if self.session.exchanges.is_empty() => {}
            // Two sessions may open with the same words, but never get the same reply.
            Event::Reply { message_id, .. } if !self.has_reply => {
                self.has_reply = true;
                let exchange = self.current();
                exchange.id = id::of(&[&*message_id.decode(), &exchange.words]);
            }
            Event::Text(text) => {
                self.note_place(record);
                self.text(&text.decode());
            }
            Event::Call(call) => {
                self.note_place(record);
                self.call(*call);
            }
            Event::Outcome(outcome) => self.outcome(*outcome),
            Event::Refusal => self.refusal(),
            Event::Interrupt => self.current().ending = Ending::Stopped,
            _ => {}
        }
    }

    fn words(&mut self, record: &Record, words: &Words) {
        let opening = match words.arrival {
            Arrival::Prompt => Opening::Request,
            Arrival::Queued | Arrival::Approval => Opening::Aside,
            Arrival::Refusal => Opening::Refusal,
            Arrival::Answer => Opening::Answer,
        };
        self.typed += 1;
        self.open(record, opening, &words.text);
        let shown = &mut self.current().words;
        if !words.pasted.is_empty() {
            shown.push_str(&format!(" [pasted: {}]", shorten(&words.pasted, GLIMPSE_CHARS)));
        }
        if words.images > 0 {
            shown.push_str(" [image]");
        }
        self.awaited.push((record.stamp(), words.clone(), self.session.exchanges.len() - 1));
    }

    fn open(&mut self, record: &Record, opening: Opening, text: &str) {
        self.close();
        let stamp = self.note_place(record);
        let words = match opening {
            // A plan ends with the client's own remarks.
            Opening::Brief => excerpt(&prose(text), WORDS_CHARS),
            _ => shorten(text, WORDS_CHARS),
        };
        let id = id::of(&[&stamp.timestamp.to_string(), &words]);
        let mut entry = observation::entry(id.clone(), &stamp);
        entry.issue.clone_from(&words);
        self.session.exchanges.push(Exchange { id, opening, words, entry, ..Exchange::default() });
        self.is_headless |= record.is_headless();
    }

    fn close(&mut self) {
        if let Some(exchange) = self.session.exchanges.last_mut().filter(|_| self.is_text_last) {
            exchange.closing = both_ends(&prose(&self.text), CLOSING_CHARS);
        }
        self.text.clear();
        (self.has_reply, self.is_after_failure) = (false, false);
    }

    fn note_place(&mut self, record: &Record) -> Stamp {
        let stamp = record.stamp();
        self.session.latest = self.session.latest.max(stamp.timestamp);
        if let Some(cwd) = stamp.cwd.as_ref().filter(|cwd| **cwd != self.cwd) {
            self.cwd.clone_from(cwd);
            if !self.session.folders.contains(cwd) {
                self.session.folders.push(cwd.clone());
            }
        }
        stamp
    }

    fn text(&mut self, text: &str) {
        text.clone_into(&mut self.text);
        self.is_text_last = true;
        let exchange = self.current();
        exchange.size += 1;
        exchange.ending = Ending::Replied;
    }

    fn call(&mut self, call: Call) {
        if std::mem::take(&mut self.is_text_last) {
            if std::mem::take(&mut self.is_after_failure) {
                self.step(Step::Remark(glimpse(&self.text)));
            } else if self.current().reaction.is_empty() && self.current().steps.is_empty() {
                self.current().reaction = glimpse(&self.text);
            }
        }
        let exchange = self.current();
        exchange.size += 1;
        exchange.calls += 1;
        exchange.ending = Ending::Open;
        let (tool, target) = (call.tool().into(), call.target().into());
        self.calls.push((call.id().into(), Pending { effect: call.effect(), tool, target }));
    }

    fn outcome(&mut self, outcome: Outcome) {
        let id = outcome.call_id();
        let Some(position) = self.calls.iter().rposition(|(call, _)| *call == id) else { return };
        let (_, call) = self.calls.remove(position);
        let steps = self.current().steps.len();
        match call.effect {
            Effect::Command => {
                let mut command = Command::new(&call.target, &self.cwd);
                let is_hidden =
                    || command.may_hide_failure && shell::reports_failure(&outcome.text());
                if outcome.is_error() || is_hidden() {
                    command.error = Some(shell::summarize_error(&outcome.text(), &self.cwd));
                }
                // A search that finds nothing fails too, and says nothing.
                self.is_after_failure = command.program.is_some() && command.error.is_some();
                self.step(Step::Command(command));
            }
            Effect::Edit if !outcome.is_error() => {
                self.step(Step::Edit(self.path(&call.target)));
            }
            Effect::Delegate => {
                self.step(Step::Used(self.path(&format!("a subagent: {}", call.target))))
            }
            Effect::Other if call.tool.starts_with("mcp__") => {
                let error =
                    outcome.is_error().then(|| shell::summarize_error(&outcome.text(), &self.cwd));
                let ending =
                    error.map(|error| format!(", which failed: {error}")).unwrap_or_default();
                self.step(Step::Used(self.path(&call.tool) + &ending));
            }
            _ => {}
        }
        self.failed = outcome.is_error().then_some((call, steps));
    }

    /// The outcome just before was no failure of the call: the person turned it down.
    fn refusal(&mut self) {
        self.is_after_failure = false;
        self.current().ending = Ending::Stopped;
        let Some((call, steps)) = self.failed.take() else { return };
        self.current().steps.truncate(steps);
        let remark = glimpse(&self.text);
        if remark != self.current().reaction {
            self.step(Step::Remark(remark));
        }
        self.step(Step::Refused(self.path(&format!("{} {}", call.tool, call.target))));
    }

    fn path(&self, text: &str) -> String {
        excerpt(&redact(&shell::localize(text, &self.cwd)), GLIMPSE_CHARS)
    }

    fn step(&mut self, step: Step) {
        let steps = &mut self.current().steps;
        if steps.len() == MAX_STEPS {
            let is_spare = |step: &Step| !matches!(step, Step::Run(_));
            let spare = steps[MAX_STEPS / 2..].iter().position(is_spare).unwrap_or_default();
            steps.remove(MAX_STEPS / 2 + spare);
        }
        steps.push(step);
    }

    fn item(&mut self, item: Item) {
        match item {
            Item::Run(run) => self.run(&run),
            Item::Turn(turn) => self.turn(&turn),
        }
    }

    fn run(&mut self, run: &transcript::Run) {
        let fact = self.resolver.run(run).filter(|_| !self.session.exchanges.is_empty());
        self.run_ids.push(fact.as_ref().map(|fact| fact.id.clone()));
        let Some(fact) = fact else { return };
        self.step(Step::Run(fact.id.clone()));
        self.session.runs.push(SkillRun {
            fact,
            exchange: self.session.exchanges.len() - 1,
            opening: glimpse(&run.body),
            is_japanese: is_japanese(&run.body),
        });
    }

    fn turn(&mut self, turn: &Turn) {
        let is_it = |(stamp, words, _): &(_, _, _)| *stamp == turn.stamp && *words == turn.words;
        let Some(found) = self.awaited.iter().position(is_it) else { return };
        let (.., position) = self.awaited.remove(found);
        let verdict = Model::built_in().judge(turn);
        let blamed = verdict.as_ref().and_then(|it| self.run_ids.get(it.run?)?.as_ref());
        let entry = match blamed.and_then(|id| self.session.run(id)) {
            Some(run) => observation::blame(observation::correction(turn), &run.fact),
            None => observation::correction(turn),
        };
        let exchange = &mut self.session.exchanges[position];
        (exchange.entry, exchange.is_correction) = (entry, verdict.is_some());
    }

    fn current(&mut self) -> &mut Exchange {
        self.session.exchanges.last_mut().expect("work is only read after a turn")
    }

    fn finish(mut self) -> Session {
        self.close();
        let project = self.session.folders.first().map(|cwd| repo::project_of(cwd));
        Session {
            project: project.unwrap_or_default(),
            is_automated: self.typed <= usize::from(self.is_headless),
            ..self.session
        }
    }
}

fn glimpse(markdown: &str) -> String {
    excerpt(&prose(markdown), GLIMPSE_CHARS)
}
