//! Tells what a person typed from the many things that the client writes in the person's name.

use std::borrow::Cow;

use super::json::Json;
use super::record::{Block, Record};
use crate::transcript::{Arrival, Event, Words};

/// Openings of messages from background tasks, other agents and hooks. Older clients mark them in no other way.
const NOTICES: &[&str] = &[
    "<task-notification",
    "<bash-notification",
    "<agent-notification",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<channel ",
    "<scheduled-task",
    "<tick>",
    r#"{"task_id":"#,
    "<user-prompt-submit-hook",
    "Another Claude session sent a message",
    "Operation stopped by hook:",
    "Stop hook feedback:",
];

/// Openings of what the client prints for itself.
const LOCAL_OUTPUT: &[&str] = &[
    "<local-command-",
    "<bash-stdout",
    "<bash-stderr",
    "<user-memory-input",
    "Caveat: The messages below",
];

/// Elements that the client, an editor or a wrapping application adds to a prompt.
const INJECTED: &[(&str, &str)] = &[
    ("<system-reminder>", "</system-reminder>"),
    ("<system_instruction>", "</system_instruction>"),
    ("<system-instruction>", "</system-instruction>"),
    ("<ide_opened_file>", "</ide_opened_file>"),
    ("<ide_selection>", "</ide_selection>"),
    ("<ide_diagnostics>", "</ide_diagnostics>"),
];

const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";

/// What a message in the person's role stands for, judged by its fields and then by its text.
pub fn message<'a>(
    record: &Record<'a>,
    blocks: &[Block<'a>],
    origin: Json,
    arrival: Arrival,
) -> Option<Event<'a>> {
    let envelope = record.envelope();
    let text = joined_text(blocks);
    let text = text.trim();
    let opens = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let origin = origin.get("kind").name();
    let source = envelope.prompt_source.name();

    if envelope.is_summary
        || opens(&["This session is being continued from a previous conversation"])
    {
        return Some(Event::Compaction);
    }
    if opens(&["[Request interrupted by user"]) {
        return Some(Event::Interrupt);
    }
    if opens(LOCAL_OUTPUT) {
        return Some(Event::LocalOutput);
    }
    if opens(&["<bash-input>"]) {
        return Some(Event::Shell);
    }
    if opens(&["<command-message>", "<command-name>"]) {
        let name = between(text, "<command-name>", "</command-name>")?
            .trim()
            .trim_start_matches('/')
            .to_owned();
        let args = between(text, "<command-args>", "</command-args>")
            .unwrap_or_default()
            .trim()
            .to_owned();
        return Some(Event::Command { name, args });
    }
    if !matches!(origin, b"" | b"human") || source == b"system" || opens(NOTICES) {
        return Some(Event::Notice);
    }
    let scripted = origin.is_empty()
        && source == b"sdk"
        && matches!(envelope.entrypoint.name(), b"" | b"sdk-cli");
    if scripted || envelope.is_sidechain || opens(&["Implement the following plan:"]) {
        return Some(Event::Brief(text.to_owned()));
    }
    let images = blocks.iter().filter(|block| block.kind == b"image").count();
    words(text, arrival).map(|words| Event::Words(Words { images, ..words }))
}

/// A skill's text, or a note that stands in for it.
pub fn hidden_message<'a>(record: &Record<'a>) -> Option<Event<'a>> {
    let text = joined_text(&record.message.blocks);
    if LOCAL_OUTPUT.iter().any(|opening| text.starts_with(opening)) {
        return Some(Event::LocalOutput);
    }
    let (directory, body) = match text.strip_prefix("Base directory for this skill: ") {
        Some(rest) => rest
            .split_once('\n')
            .map_or((Some(rest), ""), |(directory, body)| (Some(directory), body)),
        None => (None, &*text),
    };
    let is_note = body.starts_with("(Re-invocation of /") || body.starts_with("Skill /");
    Some(Event::Body {
        call_id: record.envelope().source_call.some_text(),
        directory: directory.map(|directory| directory.trim().into()),
        text: if is_note { String::new() } else { body.trim().to_owned() },
    })
}

/// Whether the person, and not a rule or a hook, refused the call.
pub fn is_refusal(result: &Block) -> bool {
    result.is_error && result.content.name().starts_with(REFUSAL.as_bytes())
}

/// What the person typed while refusing a call.
pub fn refusal_comment(record: &Record, result: &Block) -> Option<Words> {
    let text = result.content.text();
    let feedback = record.envelope().feedback.some_text();
    let comment = feedback.as_deref().or_else(|| Some(text.split_once("the user said:")?.1))?;
    let comment = comment.split("\n\nNote: The user's next message may").next()?.trim();
    // The client words this one itself, when the person picks "chat about this".
    if comment.starts_with("The user wants to clarify these questions") {
        return None;
    }
    words(comment, Arrival::Refusal)
}

/// What the person typed while approving a call.
pub fn approval_comment(record: &Record) -> Option<Words> {
    let text = joined_text(&record.message.blocks);
    let is_client_note = text == "Tool loaded." || text.starts_with("[Request interrupted by user");
    words(&text, Arrival::Approval).filter(|_| !is_client_note && !record.envelope().is_meta)
}

/// The answers to the agent's questions that match none of the options offered.
pub fn free_answers(record: &Record) -> Option<Words> {
    let result = record.envelope().tool_result;
    let options =
        result.get("questions").items().flat_map(|question| question.get("options").items());
    let labels: Vec<_> = options.map(|option| option.get("label").text()).collect();
    let answers = result.get("answers").fields().map(|(_, answer)| answer.text());
    let notes =
        result.get("annotations").fields().map(|(_, annotation)| annotation.get("notes").text());
    let mut typed: Vec<String> =
        answers.chain(notes).map(|answer| without_labels(&answer, &labels).into()).collect();
    typed.retain(|answer| !answer.is_empty());
    // Notes can repeat an answer, and the order of an object's keys must not matter.
    typed.sort();
    typed.dedup();
    words(&typed.join("\n"), Arrival::Answer)
}

/// Several chosen options are joined by commas, and anything typed comes last.
fn without_labels<'a>(mut answer: &'a str, labels: &[Cow<str>]) -> &'a str {
    while !labels.iter().any(|label| label == answer) {
        match labels.iter().find_map(|label| answer.strip_prefix(&**label)?.strip_prefix(", ")) {
            Some(rest) => answer = rest,
            None => return answer,
        }
    }
    ""
}

/// Splits `/name args`.
pub fn split_command(command: &str) -> (String, String) {
    let command = command.trim().trim_start_matches('/');
    let (name, args) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    (name.to_owned(), args.trim().to_owned())
}

pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

fn joined_text<'a>(blocks: &[Block<'a>]) -> Cow<'a, str> {
    let texts =
        blocks.iter().filter(|block| block.kind == b"text").map(|block| block.content.text());
    texts.reduce(|joined, text| (joined.into_owned() + "\n" + &text).into()).unwrap_or_default()
}

fn words(text: &str, arrival: Arrival) -> Option<Words> {
    let (mut own, mut pasted, mut rest) = (String::new(), String::new(), text);
    while let Some(at) = rest.find('<') {
        own.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some((_, close)) = INJECTED.iter().find(|(open, _)| rest.starts_with(open)) {
            let Some((_, after)) = rest.split_once(close) else { break };
            rest = after;
        } else if rest.starts_with("<pasted_content") {
            let Some((inner, after)) = split_paste(rest) else { break };
            pasted.extend([inner.trim(), "\n"]);
            rest = after;
        } else {
            own.push('<');
            rest = &rest[1..];
        }
    }
    own.push_str(rest);
    let (text, pasted) = (own.trim().to_owned(), pasted.trim().to_owned());
    (!text.is_empty() || !pasted.is_empty()).then_some(Words { text, pasted, images: 0, arrival })
}

/// The closing tag repeats the opening tag's id, so a paste that itself holds a paste stays whole.
fn split_paste(text: &str) -> Option<(&str, &str)> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    rest.split_once(&format!("</{tag}>"))
}
