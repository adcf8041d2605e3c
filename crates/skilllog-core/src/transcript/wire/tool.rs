//! Tool calls, their results and the agent's texts, decoded only when asked.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use rustc_hash::FxBuildHasher;

use super::json::{Cursor, Json};
use super::record::{Block, Record};
use crate::transcript::{Effect, head};

/// A larger edit is not kept, so it gives no diff and later changes to its file go unnoticed.
const MAX_SAVED_EDIT_BYTES: usize = 256 << 10;

/// A text that is decoded when someone reads it.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a>(pub(super) Json<'a>);

impl<'a> Text<'a> {
    pub fn decode(self) -> Cow<'a, str> {
        self.0.text()
    }

    /// At most `bytes` from the start, cut between characters. The rest is not decoded.
    pub fn head(self, bytes: usize) -> Cow<'a, str> {
        self.0.head(bytes)
    }
}

/// A copy of a [`Text`] that outlives its record, still undecoded.
#[derive(Default)]
pub struct SavedText(Vec<u8>);

impl SavedText {
    pub fn set(&mut self, text: Text) {
        text.0.bytes().clone_into(&mut self.0);
    }

    pub fn get(&self) -> Text<'_> {
        Text(Json::new(&self.0))
    }

    /// Whether `text` is not empty, and spelled as this one is.
    pub fn repeats(&self, text: Text) -> bool {
        !text.0.name().is_empty() && self.0 == text.0.bytes()
    }

    pub fn take(&mut self) -> String {
        let text = self.get().decode().into_owned();
        self.0.clear();
        text
    }
}

/// The agent's call to a tool.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    block: &'a Block<'a>,
    effect: Effect,
    target: Json<'a>,
}

impl<'a> Call<'a> {
    pub(super) fn new(block: &'a Block<'a>) -> Self {
        let (effect, target_key) = match block.tool.name() {
            b"Edit" | b"MultiEdit" | b"Write" => (Effect::Edit, Some("file_path")),
            b"NotebookEdit" => (Effect::Edit, Some("notebook_path")),
            b"Read" => (Effect::Read, Some("file_path")),
            b"Bash" | b"PowerShell" => (Effect::Command, Some("command")),
            b"Skill" | b"SlashCommand" => (Effect::Skill, None),
            b"Agent" | b"Task" => (Effect::Delegate, Some("description")),
            b"AskUserQuestion" => (Effect::Question, None),
            b"ExitPlanMode" => (Effect::Plan, None),
            b"Grep" | b"Glob" => (Effect::Other, Some("pattern")),
            b"WebFetch" => (Effect::Other, Some("url")),
            b"WebSearch" => (Effect::Other, Some("query")),
            _ => (Effect::Other, None),
        };
        Self {
            block,
            effect,
            target: target_key.map(|key| block.input.get(key)).unwrap_or_default(),
        }
    }

    pub fn id(self) -> Cow<'a, str> {
        self.block.id.text()
    }

    /// Stands for the id, and matches [`Outcome::call_key`].
    pub fn key(self) -> u64 {
        key(self.block)
    }

    /// Whether it runs a shell command with this `start`, which needs no escapes.
    pub fn is_command(self, start: &str) -> bool {
        self.effect == Effect::Command && self.target.name().starts_with(start.as_bytes())
    }

    /// Whether it writes a file as a whole.
    pub fn is_write(self) -> bool {
        self.block.tool.name() == b"Write"
    }

    pub fn tool(self) -> Cow<'a, str> {
        self.block.tool.text()
    }

    pub fn effect(self) -> Effect {
        self.effect
    }

    /// What the call is about: a file, a command, a skill, a search or a subagent's job. Empty for unknown tools.
    pub fn target(self) -> Cow<'a, str> {
        self.target_head(usize::MAX)
    }

    /// As [`Self::target`], with no more than `bytes` of it decoded.
    pub fn target_head(self, bytes: usize) -> Cow<'a, str> {
        match self.effect {
            Effect::Skill => head(&self.skill().0, bytes).to_owned().into(),
            _ => self.target.head(bytes),
        }
    }

    /// The whole input, as JSON text.
    pub fn input(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.block.input.bytes())
    }

    /// Keeps the input of a call whose effect is [`Effect::Edit`].
    pub fn save(self) -> Option<SavedCall> {
        let input = self.block.input.bytes();
        (input.len() <= MAX_SAVED_EDIT_BYTES).then(|| SavedCall(input.into()))
    }

    /// The name and the arguments in a call whose effect is [`Effect::Skill`].
    pub fn skill(self) -> (String, String) {
        let input = self.block.input;
        match input.get("skill").some_text() {
            Some(name) => (
                name.trim().trim_start_matches('/').to_owned(),
                input.get("args").text().into_owned(),
            ),
            None => super::speech::split_command(&input.get("command").text()),
        }
    }
}

fn key(block: &Block) -> u64 {
    FxBuildHasher.hash_one(block.id.name())
}

/// The input of an edit, still undecoded.
pub struct SavedCall(Box<[u8]>);

/// How a tool call ended.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub(super) record: &'a Record<'a>,
    pub(super) block: &'a Block<'a>,
}

impl<'a> Outcome<'a> {
    pub fn call_id(self) -> Cow<'a, str> {
        self.block.id.text()
    }

    pub fn call_key(self) -> u64 {
        key(self.block)
    }

    pub fn is_error(self) -> bool {
        self.block.is_error
    }

    /// The output or the error message. It can have megabytes.
    pub fn text(self) -> Cow<'a, str> {
        let content = self.block.content;
        if content.is_string() {
            return content.text();
        }
        content
            .items()
            .filter_map(|part| part.get("text").some_text())
            .collect::<Vec<_>>()
            .join("\n")
            .into()
    }

    /// Whether the skill that was called runs in a subagent.
    pub fn is_forked(self) -> bool {
        self.record.envelope().tool_result.get("status").name() == b"forked"
    }

    /// Keeps the result of a call whose effect is [`Effect::Edit`].
    pub fn save_edit(self) -> Option<SavedEdit> {
        (self.record.line.len() <= MAX_SAVED_EDIT_BYTES).then(|| SavedEdit(self.record.line.into()))
    }
}

/// The result of an edit, still undecoded, since few are ever looked at.
#[derive(Clone)]
pub struct SavedEdit(Arc<[u8]>);

impl SavedEdit {
    pub fn path(&self) -> String {
        self.result().get("filePath").text().into_owned()
    }

    /// The changed lines with their context, each opening with `+`, `-` or a space.
    pub fn diff(&self) -> String {
        let result = self.result();
        if result.get("type").name() == b"create" {
            return result
                .get("content")
                .text()
                .lines()
                .flat_map(|line| ["+", line, "\n"])
                .collect();
        }
        let lines =
            result.get("structuredPatch").items().flat_map(|hunk| hunk.get("lines").items());
        lines.map(|line| line.text().into_owned() + "\n").collect()
    }

    /// The whole file as the edit left it, where the client recorded enough to tell.
    pub fn content(&self) -> Option<String> {
        self.applied(self.result(), ["oldString", "newString", "replaceAll"])
    }

    /// The whole file as `call` would have left it, had the person not changed the edit.
    pub fn proposed_content(&self, call: &SavedCall) -> Option<String> {
        self.applied(Json::new(&call.0), ["old_string", "new_string", "replace_all"])
    }

    /// Whether the person changed the edit before accepting it.
    pub fn is_modified_by_person(&self) -> bool {
        // Searching for the key is far quicker than stepping over the copy of the file before it.
        static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#""userModified""#));
        KEY.find_iter(&self.0)
            .any(|at| Cursor::new(&self.0[at..]).field().is_some_and(|(_, value)| value.is_true()))
    }

    fn applied(&self, edit: Json, [old, new, everywhere]: [&str; 3]) -> Option<String> {
        if let Some(content) = edit.get("content").some_text() {
            return Some(content);
        }
        let original = self.result().get("originalFile").some_text()?;
        let old = edit.get(old).some_text()?;
        let new = edit.get(new).text();
        let limit = if edit.get(everywhere).is_true() { usize::MAX } else { 1 };
        let count = original.matches(&old).take(limit).count();
        let is_kept = count > 0 && count.saturating_mul(new.len()) <= MAX_SAVED_EDIT_BYTES;
        is_kept.then(|| original.replacen(&old, &new, count))
    }

    fn result(&self) -> Json<'_> {
        Json::new(&self.0).get("toolUseResult")
    }
}

impl PartialEq for SavedEdit {
    fn eq(&self, other: &Self) -> bool {
        (self.path(), self.diff()) == (other.path(), other.diff())
    }
}

impl std::fmt::Debug for SavedEdit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("SavedEdit").field(&self.path()).field(&self.diff()).finish()
    }
}
