//! A conversation boiled down to what a digest may show. All text in it is redacted.

pub mod markdown;
mod shell;
pub mod transcript;

use std::path::PathBuf;

use skilllog_core::fact::{Evidence, Run};
use skilllog_core::text::{both_ends, redact};
use skilllog_core::timestamp::Timestamp;

pub use self::shell::{Command, mentions_error};

/// Of a longer request the middle is left out.
const WORDS_CHARS: usize = 500;

/// Of a longer reply the middle is left out.
const CLOSING_CHARS: usize = 520;

#[derive(Debug, Default)]
pub struct Session {
    pub id: String,
    /// The main checkout that it began in. Empty for a Markdown conversation.
    pub project: PathBuf,
    /// Every folder that a turn or a command was given in.
    pub folders: Vec<PathBuf>,
    pub exchanges: Vec<Exchange>,
    pub runs: Vec<SkillRun>,
    /// When something last happened in it, if that is known.
    pub latest: Timestamp,
    /// A program drove it, and no person.
    pub is_automated: bool,
}

/// A turn and the agent's work up to the next one: the unit that is sent once.
#[derive(Debug, Default)]
pub struct Exchange {
    /// The same in every copy of the conversation.
    pub id: String,
    /// Of an exported conversation: stands for its text up to here, however that is spaced.
    pub fingerprint: Option<String>,
    /// The number of the agent's texts and calls, which grows if it works on after a pause.
    pub size: usize,
    pub opening: Opening,
    pub words: String,
    /// What the observer would store about the turn. It names a run if the detector blames one.
    pub entry: Evidence,
    /// The detector takes it for a correction, of a skill or not.
    pub is_correction: bool,
    /// What the agent said before it set to work.
    pub reaction: String,
    pub steps: Vec<Step>,
    pub calls: usize,
    /// What the agent said after its last call.
    pub closing: String,
    pub ending: Ending,
    /// The user asked to have it forgotten.
    pub is_withheld: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Opening {
    /// A prompt or a typed skill.
    #[default]
    Request,
    /// A request that was handed over, such as a plan from another session.
    Brief,
    /// Words that reached the agent while it worked.
    Aside,
    /// A comment on a refused call.
    Refusal,
    /// A reply to the agent's question.
    Answer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ending {
    /// The agent was still working, or never began.
    #[default]
    Open,
    /// The agent had the last word.
    Replied,
    /// The person stopped it, or refused a call.
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Command(Command),
    /// A command that the agent wrote down, where nothing records whether it ran.
    Quoted(String),
    /// A file was changed.
    Edit(String),
    /// A subagent was started, or a tool of an MCP server called.
    Used(String),
    /// What the agent made of the failure before, or said about the refused call after.
    Remark(String),
    /// A call that the person refused.
    Refused(String),
    /// A run began. This is its id.
    Run(String),
}

#[derive(Debug)]
pub struct SkillRun {
    pub fact: Run,
    /// The position of the exchange in which it began.
    pub exchange: usize,
    /// The start of the skill's text.
    pub opening: String,
    pub is_japanese: bool,
}

impl Exchange {
    /// All that the watermark may know it by.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.fingerprint)
    }
}

impl Session {
    /// The run with this id.
    pub fn run(&self, id: &str) -> Option<&SkillRun> {
        self.runs.iter().find(|run| run.fact.id == id)
    }

    /// The runs that began before the exchange at `position`, oldest first.
    pub fn runs_before(&self, position: usize) -> &[SkillRun] {
        &self.runs[..self.runs.partition_point(|run| run.exchange < position)]
    }
}

/// Markdown without the marks that only lay it out, which would crowd its words out of a digest.
fn prose(markdown: &str) -> String {
    // Every second part is code, where `**` is a glob.
    let parts = markdown.split('`').zip([false, true].into_iter().cycle());
    let plain = |(part, is_code): (&str, bool)| {
        if is_code { part.to_owned() } else { part.replace("**", "") }
    };
    let text = redact(&parts.map(plain).collect::<Vec<_>>().join("`"));
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("```"));
    let lines = lines.filter(|line| line.chars().any(char::is_alphanumeric));
    lines.flat_map(|line| [line.trim_start_matches('#'), " "]).collect()
}

/// Redaction comes first, since half a secret is no longer recognized.
fn shorten(text: &str, max_chars: usize) -> String {
    both_ends(&redact(text), max_chars)
}
