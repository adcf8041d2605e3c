//! One record of a transcript. Its head is read at once, and its other fields only when someone asks.

use std::cell::OnceCell;

use tinyvec::TinyVec;

use super::json::{Cursor, Json};
use crate::timestamp::Timestamp;
use crate::transcript::Stamp;

/// The record that an event came from.
pub struct Record<'a> {
    pub(super) line: &'a [u8],
    pub(super) kind: Kind,
    pub(super) message: Message<'a>,
    /// The line from the attachment on, if that told the record's kind.
    attachment: Option<Json<'a>>,
    envelope: OnceCell<Box<Envelope<'a>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    User,
    Assistant,
    Attachment,
    System,
    Queue,
    Other,
}

#[derive(Default)]
pub(super) struct Message<'a> {
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub blocks: Blocks<'a>,
}

/// The client gives nearly every block a record of its own.
pub(super) type Blocks<'a> = TinyVec<[Block<'a>; 1]>;

/// A part of a message. Content that is a plain string becomes one text block.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub kind: &'a [u8],
    /// The text, the thought or the tool's output.
    pub content: Json<'a>,
    /// The id of the tool call, in the call and in its result.
    pub id: Json<'a>,
    pub tool: Json<'a>,
    pub input: Json<'a>,
    pub is_error: bool,
}

/// The fields beside the message. Reaching them means stepping over the whole line.
#[derive(Default)]
pub(super) struct Envelope<'a> {
    pub uuid: Json<'a>,
    pub parent: Json<'a>,
    pub timestamp: Json<'a>,
    pub session_id: Json<'a>,
    pub cwd: Json<'a>,
    pub entrypoint: Json<'a>,
    pub origin: Json<'a>,
    pub prompt_source: Json<'a>,
    pub attribution: Json<'a>,
    pub source_call: Json<'a>,
    pub feedback: Json<'a>,
    pub tool_result: Json<'a>,
    pub operation: Json<'a>,
    pub content: Json<'a>,
    pub is_meta: bool,
    pub is_sidechain: bool,
    pub is_summary: bool,
    /// The record has its closing brace, so no field is missing.
    pub is_whole: bool,
}

impl<'a> Record<'a> {
    /// Reads as far as it takes to tell the record's kind and find its message. `None` means a malformed line.
    ///
    /// `preamble` has the last record's fields between its first one and the first that mattered.
    /// They name the session, its folder and its branch, so most records repeat them exactly.
    pub(super) fn new(line: &'a [u8], preamble: &mut Vec<u8>) -> Option<Self> {
        let mut record = Self {
            line,
            kind: Kind::Other,
            message: Message::default(),
            attachment: None,
            envelope: OnceCell::new(),
        };
        let mut cursor = Cursor::new(line);
        cursor.enter(b'{');
        skip_preamble(&mut cursor, preamble);
        let mut has_message = false;
        while let Some(key) = cursor.key() {
            match key {
                b"type" => {
                    record.kind = Kind::new(cursor.value()?);
                    if has_message || !matches!(record.kind, Kind::User | Kind::Assistant) {
                        return Some(record);
                    }
                }
                // Some are long, and few are needed. Their own `type` comes first.
                b"attachment" if !has_message => {
                    record.kind = Kind::Attachment;
                    record.attachment = Some(Json::new(cursor.rest()));
                    return Some(record);
                }
                b"message" if cursor.enter(b'{') => {
                    has_message = true;
                    if record.read_message(&mut cursor)? {
                        return Some(record);
                    }
                }
                _ => drop(cursor.value()?),
            }
        }
        serde_json::from_slice::<serde::de::IgnoredAny>(line).ok().map(|_| record)
    }

    /// Returns true as soon as the rest of the line is not needed. The client puts `type` after an agent's message and
    /// its long usage report, so the message's role stands in for it.
    #[inline(always)]
    fn read_message(&mut self, cursor: &mut Cursor<'a>) -> Option<bool> {
        let (mut is_agent, mut has_content) = (self.kind == Kind::Assistant, false);
        while let Some(key) = cursor.key() {
            match key {
                b"id" => self.message.id = cursor.value()?,
                b"model" => self.message.model = cursor.value()?,
                b"role" => is_agent |= cursor.value()?.name() == b"assistant",
                b"content" => {
                    read_blocks(cursor, &mut self.message.blocks)?;
                    has_content = true;
                }
                _ => drop(cursor.value()?),
            }
            if is_agent
                && has_content
                && self.message.id.is_string()
                && self.message.model.is_string()
            {
                self.kind = Kind::Assistant;
                return Some(true);
            }
        }
        Some(self.kind != Kind::Other)
    }

    /// Which record this is, and when and where it was written.
    pub fn stamp(&self) -> Stamp {
        let envelope = self.envelope();
        Stamp {
            uuid: envelope.uuid.some_text(),
            timestamp: self.timestamp(),
            session_id: envelope.session_id.text().into_owned(),
            cwd: envelope.cwd.some_text().map(Into::into),
        }
    }

    pub fn timestamp(&self) -> Timestamp {
        self.envelope().timestamp.text().parse().unwrap_or_default()
    }

    /// Whether a program started the client, as `claude -p` and the SDKs do. A person may still be typing into it.
    pub fn is_headless(&self) -> bool {
        self.envelope().entrypoint.name().starts_with(b"sdk")
    }

    /// The canonical name of the skill that the agent was following. Older clients do not record it.
    pub fn attribution(&self) -> Option<String> {
        self.envelope().attribution.some_text()
    }

    /// The uuid of the record that this one continues.
    pub fn parent(&self) -> Option<String> {
        self.envelope().parent.some_text()
    }

    pub(super) fn attachment(&self) -> Json<'a> {
        self.attachment.unwrap_or_else(|| Json::new(self.line).get("attachment"))
    }

    pub(super) fn envelope(&self) -> &Envelope<'a> {
        self.envelope.get_or_init(|| Box::new(Envelope::new(self.line)))
    }
}

/// Steps over the fields before the first that tells what the record is.
#[inline(always)]
fn skip_preamble(cursor: &mut Cursor, preamble: &mut Vec<u8>) {
    if !skip_plain_field(cursor) {
        return;
    }
    let start = cursor.rest();
    let mut ahead = *cursor;
    if ahead.skip(preamble) && ahead.rest().starts_with(b",") {
        *cursor = ahead;
    }
    while skip_plain_field(cursor) {}
    start[..start.len() - cursor.rest().len()].clone_into(preamble);
}

#[inline(always)]
fn skip_plain_field(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    let is_plain =
        ahead.key().is_some_and(|key| !matches!(key, b"type" | b"attachment" | b"message"))
            && ahead.value().is_some();
    if is_plain {
        *cursor = ahead;
    }
    is_plain
}

impl Kind {
    fn new(name: Json) -> Self {
        match name.name() {
            b"user" => Self::User,
            b"assistant" => Self::Assistant,
            b"attachment" => Self::Attachment,
            b"system" => Self::System,
            b"queue-operation" => Self::Queue,
            _ => Self::Other,
        }
    }
}

#[inline(always)]
pub(super) fn read_blocks<'a>(cursor: &mut Cursor<'a>, blocks: &mut Blocks<'a>) -> Option<()> {
    blocks.clear();
    if !cursor.enter(b'[') {
        blocks.push(Block { kind: b"text", content: cursor.value()?, ..Block::default() });
        return Some(());
    }
    while cursor.has_item() {
        if !cursor.enter(b'{') {
            cursor.value()?;
            continue;
        }
        let mut block = Block::default();
        while let Some(key) = cursor.key() {
            let value = cursor.value()?;
            match key {
                b"type" => block.kind = value.name(),
                b"text" | b"thinking" | b"content" => block.content = value,
                b"id" | b"tool_use_id" => block.id = value,
                b"name" => block.tool = value,
                b"input" => block.input = value,
                b"is_error" => block.is_error = value.is_true(),
                _ => {}
            }
        }
        if !block.kind.is_empty() {
            blocks.push(block);
        }
    }
    Some(())
}

impl<'a> Envelope<'a> {
    fn new(line: &'a [u8]) -> Self {
        let mut envelope = Self::default();
        let mut cursor = Cursor::new(line);
        cursor.enter(b'{');
        while let Some((key, value)) = cursor.field() {
            envelope.is_whole = cursor.peek() == Some(b'}');
            match key {
                b"uuid" => envelope.uuid = value,
                b"parentUuid" => envelope.parent = value,
                b"timestamp" => envelope.timestamp = value,
                b"sessionId" => envelope.session_id = value,
                b"cwd" => envelope.cwd = value,
                b"entrypoint" => envelope.entrypoint = value,
                b"origin" => envelope.origin = value,
                b"promptSource" => envelope.prompt_source = value,
                b"attributionSkill" => envelope.attribution = value,
                b"sourceToolUseID" => envelope.source_call = value,
                b"userFeedback" => envelope.feedback = value,
                b"toolUseResult" => envelope.tool_result = value,
                b"operation" => envelope.operation = value,
                b"content" => envelope.content = value,
                b"isMeta" => envelope.is_meta = value.is_true(),
                b"isSidechain" => envelope.is_sidechain = value.is_true(),
                b"isCompactSummary" => envelope.is_summary = value.is_true(),
                _ => {}
            }
        }
        envelope
    }
}
