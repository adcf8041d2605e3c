//! The things that happen in a transcript, one at a time.

use std::path::PathBuf;

use super::{Call, Outcome, Text};
use crate::timestamp::Timestamp;

/// One thing that happened. Bookkeeping and unknown records give no event.
pub enum Event<'a> {
    /// A person typed this.
    Words(Words),
    /// A request that no person typed: a `claude -p` prompt, a subagent's job, or a plan carried into a new session.
    Brief(String),
    /// `/name args` was typed. It names a skill if a [`Event::Body`] follows, and otherwise a built-in command.
    Command {
        name: String,
        args: String,
    },
    /// The `/name args` just seen as [`Event::Words`] started a skill in a subagent.
    Fork {
        name: String,
        args: String,
        agent_id: String,
    },
    /// Text that the client sent to the model unseen. Right after a skill's call or command it is the skill's text,
    /// which is empty when the skill was already loaded.
    Body {
        call_id: Option<String>,
        directory: Option<PathBuf>,
        text: String,
    },
    /// Opens each of the agent's records. One message can take several.
    Reply {
        message_id: Text<'a>,
        model: Text<'a>,
    },
    Text(Text<'a>),
    Thinking(Text<'a>),
    Call(Call<'a>),
    Outcome(Outcome<'a>),
    /// The person refused the call whose outcome came just before. Any comment follows as [`Event::Words`].
    Refusal,
    /// The person stopped the agent.
    Interrupt,
    /// The client printed the result of a built-in or shell command.
    LocalOutput,
    /// The person ran a shell command in the client.
    Shell,
    /// A file that the agent knew has changed, by whatever means. The lines are the changed parts of the new text.
    FileChanged {
        path: Text<'a>,
        numbered_lines: Text<'a>,
    },
    /// A background task, a hook or another agent sent a message.
    Notice,
    Compaction,
}

/// What a person typed, without anything that the client or an editor added.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words {
    pub text: String,
    /// What the client marked as pasted. Older clients mark nothing, and leave pastes in `text`.
    pub pasted: String,
    pub images: usize,
    pub arrival: Arrival,
}

/// How words reached the agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    /// As a new request.
    #[default]
    Prompt,
    /// While the agent was working.
    Queued,
    /// As a comment on a refused tool call or plan.
    Refusal,
    /// As a comment on an approved tool call.
    Approval,
    /// As a free-text answer to the agent's question.
    Answer,
}

/// What a tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes a file.
    Edit,
    /// Reads a file.
    Read,
    /// Runs a shell command.
    Command,
    /// Loads a skill.
    Skill,
    /// Starts a subagent.
    Delegate,
    /// Asks the person a question.
    Question,
    /// Asks the person to approve a plan.
    Plan,
    Other,
}

/// Which record something came from, and when and where it was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stamp {
    /// Absent for a queued message that an older client recorded only in its queue.
    pub uuid: Option<String>,
    pub timestamp: Timestamp,
    pub session_id: String,
    pub cwd: Option<PathBuf>,
}
