//! What a conversation is made of: the person's turns, the skill runs, and the agent's work between them.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Effect, SavedEdit, Stamp, Words};

/// Something a person typed, with what happened around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub stamp: Stamp,
    pub words: Words,
    /// The number of turns before this one.
    pub index: usize,
    /// The number of requests before this one. A request is a prompt or a typed skill; words that reach the agent
    /// while it works are not.
    pub request: usize,
    /// The start of the latest of those requests, oldest first.
    pub earlier_requests: Vec<Arc<str>>,
    /// The id of the agent's last message before these words. Forks and resumed sessions keep it.
    pub after_message: Option<String>,
    /// What the person typed before this.
    pub previous: Option<String>,
    /// The person went back in the conversation, and these words replace the previous prompt.
    pub rewound: bool,
    /// The agent's work since the person last spoke. Turns with no work between them share it.
    pub before: Arc<Work>,
    /// The agent's reply, up to the person's next words or the end of the transcript.
    pub after: Arc<Work>,
    /// The number of events read after these words. A longer copy of the transcript that tells
    /// more about the reply has a higher number.
    pub events_after: u32,
    /// The latest runs that began before these words, oldest first, as they stood then.
    pub runs: Vec<Arc<Run>>,
}

/// One use of a skill or a command file.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The number of runs that began before this one.
    pub index: usize,
    /// Names the run in every copy of the conversation.
    pub key: String,
    /// The record with the `Skill` call or the typed command.
    pub stamp: Stamp,
    /// The canonical name where the transcript gives it, else the name as called.
    pub name: String,
    pub args: String,
    /// The arguments of a typed skill, or the request that led the model to call it.
    pub task: String,
    /// The skill's folder. Command files, forked skills and bundled skills have none.
    pub directory: Option<PathBuf>,
    /// The start of the skill's text.
    pub body: Arc<str>,
    /// The person typed `/name`; otherwise the model called it.
    pub typed: bool,
    /// It ran in a subagent of its own.
    pub forked: bool,
    /// The agent replied after the skill had loaded. Until then `name` may not be canonical.
    pub answered: bool,
    /// The index of the run that was under way when the model called this one.
    pub parent: Option<usize>,
    /// The number of turns before it began.
    pub turn: usize,
    /// The number of requests up to and including the one that it served.
    pub request: usize,
    /// The first tool calls made while it was the latest run of its request.
    pub actions: Vec<Action>,
}

/// What the agent did between two of the person's turns. Texts and lists are cut to fixed sizes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// The start of each of its first texts.
    pub opening: Vec<String>,
    /// The start of its first thought.
    pub thinking: String,
    /// Its last text; of a long one, the start and the end.
    pub closing: String,
    /// No tool call followed the last text.
    pub ended_with_text: bool,
    /// The first and the last tool calls, in order.
    pub actions: Vec<Action>,
    /// The number of tool calls, including those left out of `actions`.
    pub calls: usize,
    /// The number of texts, thoughts and tool calls.
    pub steps: usize,
    /// The index of the run under way at the end, which is what the client records as `attributionSkill`.
    pub run: Option<usize>,
    /// The person stopped the agent.
    pub interrupted: bool,
    /// The person refused a tool call.
    pub refused: bool,
    /// A background task or another agent reported in.
    pub notified: bool,
    /// The conversation was compacted.
    pub compacted: bool,
    /// The first edit that succeeded.
    pub first_edit: Option<SavedEdit>,
}

/// A tool call, without its input or result.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub effect: Effect,
    /// It wrote a file as a whole.
    pub is_write: bool,
    /// The file, the skill's name or the start of the command.
    pub target: Arc<str>,
    /// The index of the run under way.
    pub run: Option<usize>,
    /// The call ended in an error or was refused.
    pub failed: bool,
}
