//! Reads what `claude -p` prints, and tells each way of failing from the others.

use serde::Deserialize;
use serde_json::Value;
use skilllog_core::text::{excerpt, redact};
use skilllog_host::failure;

use super::process::Exit;
use crate::answer::Answer;

pub const UPDATE_HINT: &str = "run `claude update`, then `skilllog doctor`";
const WAIT_HINT: &str = "nothing is lost; the next run tries again";
const RETRY_HINT: &str = "nothing is lost; these sessions are tried again in smaller calls";

/// The tool through which the client has the model answer.
const ANSWER_TOOL: &str = "StructuredOutput";

/// The client's own account of a failure is cut here.
const MESSAGE_CHARS: usize = 240;

/// A call that gave no valid answer.
#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    pub error: anyhow::Error,
}

/// What a failure is due to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The client, the account or the API. Any other call would fail too.
    Service,
    /// What was sent. Another call may succeed.
    Input,
    /// Either.
    Unknown,
}

/// `subtype` is "success" on API errors too, and some failures exit with 0.
#[derive(Deserialize)]
struct Reply {
    is_error: bool,
    structured_output: Option<Value>,
    subtype: Option<String>,
    terminal_reason: Option<String>,
    api_error: Option<String>,
    api_error_status: Option<u16>,
    result: Option<String>,
    #[serde(default)]
    errors: Vec<String>,
}

pub fn read(exit: &Exit, login_hint: &str) -> Result<Answer, Failure> {
    let output = serde_json::from_slice(&exit.stdout).unwrap_or_default();
    let Some(reply) = result(&output) else {
        let stderr = String::from_utf8_lossy(&exit.stderr);
        let message = format!("claude gave no result ({})", exit.status);
        return Err(failed(Fault::Service, &message, &stderr, UPDATE_HINT));
    };
    let failure = if reply.is_error || !exit.status.success() {
        let (fault, message, hint) = reply.diagnose(login_hint);
        let detail = reply.result.unwrap_or_else(|| reply.errors.join("; "));
        failed(fault, message, &detail, hint)
    } else {
        // Prose is not shown, since it may quote a session.
        let message = match reply.structured_output.as_ref().map(Answer::read) {
            Some(Some(answer)) => return Ok(answer),
            Some(None) => "the model's answer does not fit the schema",
            None => "the model answered in prose",
        };
        failed(Fault::Input, message, "", RETRY_HINT)
    };
    last_attempt(&output).ok_or(failure)
}

/// The client prints a list of messages with the result last or, unless it is verbose, only that.
fn result(output: &Value) -> Option<Reply> {
    let result = match output {
        Value::Array(messages) => messages.iter().rfind(|it| it["type"] == "result")?,
        result => result,
    };
    Reply::deserialize(result).ok()
}

/// The client turns a whole answer down for one item outside the schema, and fails if the model
/// does not mend it. The other items are still in the model's message.
fn last_attempt(output: &Value) -> Option<Answer> {
    let messages = output.as_array()?.iter().filter(|it| it["type"] == "assistant");
    let blocks = messages.filter_map(|it| it["message"]["content"].as_array()).flatten();
    let attempts = blocks.filter(|it| it["type"] == "tool_use" && it["name"] == ANSWER_TOOL);
    attempts.rev().find_map(|it| Answer::read(&it["input"]))
}

impl Reply {
    fn diagnose<'a>(&self, login_hint: &'a str) -> (Fault, &'static str, &'a str) {
        let says = |word: &str| {
            [&self.api_error, &self.terminal_reason, &self.subtype]
                .iter()
                .any(|field| field.as_deref() == Some(word))
        };
        match self.api_error_status {
            _ if says("no_credential") => (Fault::Service, "claude is not logged in", login_hint),
            _ if says("usage_limit_reached") => (
                Fault::Service,
                "the plan's usage limit is reached",
                "the next run tries again; to use less, lower `max_calls` under [harvester]",
            ),
            _ if says("prompt_too_long") => (Fault::Input, "the prompt was too long", RETRY_HINT),
            _ if says("error_max_structured_output_retries") || says("error_max_turns") => {
                (Fault::Input, "the model gave no valid answer", RETRY_HINT)
            }
            _ if says("error_max_budget_usd") => (
                Fault::Unknown,
                "the call passed its spending cap",
                "raise `max_usd_per_call` under [harvester], or choose a cheaper `model`",
            ),
            _ if says("request_timeout") => (Fault::Unknown, "the API timed out", WAIT_HINT),
            Some(401 | 403) => (Fault::Service, "the API refused the login", login_hint),
            Some(404) => {
                (Fault::Service, "the API knows no such model", "check `model` under [harvester]")
            }
            Some(429) => (Fault::Service, "the API is limiting requests", WAIT_HINT),
            Some(500..) => (Fault::Service, "the API is overloaded or down", WAIT_HINT),
            Some(_) => (Fault::Unknown, "the API refused the request", WAIT_HINT),
            // No network, most often: a scheduler can start us before it is up.
            None => (Fault::Service, "the call failed", WAIT_HINT),
        }
    }
}

fn failed(fault: Fault, message: &str, detail: &str, hint: &str) -> Failure {
    let error = match excerpt(&redact(detail), MESSAGE_CHARS) {
        detail if detail.is_empty() => failure(message, hint),
        detail => failure(format!("{message}: {detail}"), hint),
    };
    Failure { fault, error }
}
