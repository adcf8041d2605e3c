//! The JSON that Claude Code sends to a hook, and takes back from one.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Payload {
    hook_event_name: String,
    pub cwd: Option<PathBuf>,
    source: Option<String>,
    command_name: Option<String>,
    tool_input: Option<Value>,
}

pub enum Event {
    /// A person is about to work.
    SessionStart,
    /// The skill of this name is being loaded.
    SkillRun(String),
    Other,
}

impl Payload {
    pub fn event(&self) -> Event {
        let is_attended =
            std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|it| it != "0");
        let skill = match self.hook_event_name.as_str() {
            "SessionStart" if is_attended && self.source.as_deref() != Some("compact") => {
                return Event::SessionStart;
            }
            "UserPromptExpansion" => self.command_name.as_deref(),
            "PostToolUse" => self.tool_input.as_ref().and_then(|input| input["skill"].as_str()),
            _ => None,
        };
        skill.map_or(Event::Other, |name| Event::SkillRun(name.to_owned()))
    }

    /// Sent to the model, and not shown.
    pub fn for_model(&self, text: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.hook_event_name, "additionalContext": text}})
    }
}

/// Shown, and not sent to the model.
pub fn for_person(text: &str) -> Value {
    json!({"systemMessage": text})
}
