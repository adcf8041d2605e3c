//! Cuts what is new in a session into digests, each small enough to share a call with others.

mod exchange;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use skilllog_core::text::{both_ends, redact};

use crate::session::{Exchange, Session, SkillRun};
use crate::trigger::{self, Trigger};

/// A digest ends before the exchange that would take it past this, and the next one goes on.
const DIGEST_BYTES: usize = 12_000;

/// A digest names this many of the runs that began before it, besides those that are flagged.
const EARLIER_RUNS: usize = 4;

/// A longer path of a project is cut. Its last part alone may be a worktree's random name.
const PROJECT_CHARS: usize = 120;

#[derive(Debug)]
pub struct Digest {
    pub session: Arc<Session>,
    /// The exchanges that it shows.
    pub positions: Vec<usize>,
    pub triggers: BTreeSet<Trigger>,
    /// Higher is sent sooner.
    pub rank: usize,
    pub text: String,
}

/// The digests of the exchanges that are new and have one of the `wanted` triggers.
pub fn of(
    session: &Arc<Session>,
    is_new: impl Fn(&Exchange) -> bool,
    wanted: impl Fn(&Trigger) -> bool,
) -> Vec<Digest> {
    let is_due = |exchange: &Exchange| !exchange.is_withheld && is_new(exchange);
    let triggers: Vec<BTreeSet<Trigger>> = (session.exchanges.iter().enumerate())
        .map(|(position, exchange)| match is_due(exchange) {
            true => trigger::find(session, position).into_iter().filter(&wanted).collect(),
            false => BTreeSet::new(),
        })
        .collect();

    let mut digests: Vec<Digest> = Vec::new();
    for (position, exchange) in session.exchanges.iter().enumerate() {
        // The turn before tells what was asked for, and the turn after whether it worked.
        let mut near = triggers.iter().take(position + 2).skip(position.saturating_sub(1));
        if !is_due(exchange) || near.all(BTreeSet::is_empty) || is_client_command(exchange) {
            continue;
        }
        let next = triggers.get(position + 1);
        let is_answered = next.is_some_and(is_judged);
        let block = exchange::show(session, exchange, &triggers[position], is_answered);
        if digests.last().is_none_or(|last| last.text.len() + block.len() > DIGEST_BYTES) {
            digests.push(Digest::new(session));
        }
        let digest = digests.last_mut().expect("a digest was just started");
        digest.add(position, &triggers[position], &block);
    }
    digests.retain(|digest| !digest.triggers.is_empty());
    digests.into_iter().map(Digest::with_heading).collect()
}

/// How the model refers to a turn.
pub fn turn_label(exchange: &Exchange) -> String {
    label('t', &exchange.id)
}

/// How the model refers to the run with this id.
pub fn run_label(id: &str) -> String {
    label('r', id)
}

/// A label as the model wrote it, without the brackets that it may have copied.
pub fn bare_label(label: &str) -> &str {
    label.trim_matches(['[', ']', ' '])
}

/// Labels come from ids, so a label that the model makes up matches nothing.
fn label(kind: char, id: &str) -> String {
    format!("{kind}-{id:.8}")
}

/// Whether the model has to judge the turn, for which it needs what the agent said around it.
fn is_judged(triggers: &BTreeSet<Trigger>) -> bool {
    triggers.contains(&Trigger::Review) || triggers.contains(&Trigger::Correction)
}

/// `/clear`, `/model` and the like, which the agent never sees.
fn is_client_command(exchange: &Exchange) -> bool {
    exchange.size == 0 && exchange.steps.is_empty() && exchange.words.starts_with('/')
}

impl Digest {
    fn new(session: &Arc<Session>) -> Self {
        let session = session.clone();
        Self {
            session,
            positions: Vec::new(),
            triggers: BTreeSet::new(),
            rank: 0,
            text: String::new(),
        }
    }

    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.positions.iter().map(|&position| &self.session.exchanges[position])
    }

    /// The runs that it names, oldest first.
    pub fn runs(&self) -> impl Iterator<Item = &SkillRun> {
        let before = self.session.runs_before(self.positions[0]);
        let recent = before.len().saturating_sub(EARLIER_RUNS);
        let through = self.session.runs_before(self.positions[self.positions.len() - 1] + 1);
        let is_named = move |(index, run): &(usize, &SkillRun)| {
            (*index >= recent && self.triggers.contains(&Trigger::Review))
                || self.exchanges().any(|it| it.entry.run_id == run.fact.id)
        };
        through.iter().enumerate().filter(is_named).map(|(_, run)| run)
    }

    fn add(&mut self, position: usize, triggers: &BTreeSet<Trigger>, block: &str) {
        let is_flagged = !self.session.exchanges[position].entry.run_id.is_empty();
        self.rank += triggers.iter().map(|it| it.weight()).sum::<usize>();
        self.rank += usize::from(is_flagged) * Trigger::Correction.weight();
        self.triggers.extend(triggers);
        let passed = self.positions.last().map_or(0..0, |last| last + 1..position);
        if !self.session.exchanges[passed].iter().all(is_client_command) {
            self.text.push_str("(turns left out)\n");
        }
        self.positions.push(position);
        self.text.push_str(block);
    }

    fn with_heading(self) -> Self {
        let project = self.session.project.to_string_lossy();
        let place = match redact(&project).as_str() {
            "" => "a chat".to_owned(),
            path => both_ends(path, PROJECT_CHARS),
        };
        let triggers: Vec<&str> = self.triggers.iter().map(|&it| it.into()).collect();
        let mut text = format!("## Session in {place}; triggers: {}\n", triggers.join(", "));

        let mut earlier = String::new();
        for run in self.runs().filter(|run| !self.positions.contains(&run.exchange)) {
            let turns = self.positions[0].saturating_sub(run.exchange);
            let _ = writeln!(earlier, "  {}, {turns} turns back", exchange::show_run(run));
        }
        let previous = self.session.exchanges[..self.positions[0]].iter().rfind(|it| it.size > 0);
        if let Some(previous) = previous.filter(|it| !it.is_withheld && is_judged(&self.triggers)) {
            earlier.push_str(&exchange::line("agent:", &previous.closing));
        }
        if !earlier.is_empty() {
            text.extend(["earlier\n", &earlier]);
        }
        Self { text: escape_mentions(&(text + &self.text)), ..self }
    }
}

/// The client attaches the file behind `@path`. We tell it not to, but an old one may not listen.
pub fn escape_mentions(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c == '@' && !escaped.ends_with(|c: char| c.is_ascii_graphic()) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
