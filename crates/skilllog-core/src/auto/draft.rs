//! A skill as a model wrote it: checks its shape, and builds the file that we would save.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use time::Date;

use super::Refusal;
use crate::layout::Layout;
use crate::skill::frontmatter;
use crate::text::{inert, redact};

/// The limit of the Agent Skills format.
pub(super) const MAX_NAME_CHARS: usize = 64;
/// A longer description is refused: all of them share a listing of a few thousand characters.
pub(super) const MAX_DESCRIPTION_CHARS: usize = 400;
/// A longer body is refused. A procedure takes one or two kilobytes.
pub(super) const MAX_BODY_BYTES: usize = 16 << 10;
/// A shorter description is refused. In bytes, since a Japanese character says more than a letter.
const MIN_DESCRIPTION_BYTES: usize = 20;

/// Each section that a body needs, and the words by which its heading is known.
const SECTIONS: [(&str, &[&str]); 3] = [
    ("Procedure", &["procedure", "steps", "手順"]),
    ("Pitfalls", &["pitfall", "注意", "落とし穴"]),
    ("Verification", &["verif", "検証", "確認"]),
];

/// Untrusted text. Nothing else is taken from a model, so it cannot grant itself tools or hooks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub name: String,
    pub description: String,
    /// Markdown with the sections Procedure, Pitfalls and Verification.
    pub body: String,
}

impl Draft {
    /// Takes `name`, `description` and the body from the text of a SKILL.md.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let bytes = text.trim_start_matches('\u{feff}').trim_start().as_bytes();
        let faults = frontmatter::faults(bytes);
        // We quote the values ourselves, which mends every fault but those that lose text.
        let loses_text = [frontmatter::Fault::Unclosed, frontmatter::Fault::CutByComment];
        if let Some(fault) = faults.into_iter().find(|fault| loses_text.contains(fault)) {
            return Err(Refusal::Frontmatter(fault));
        }
        let keys = frontmatter::read(bytes);
        let value = |key| keys.get(key).map(str::to_owned).ok_or(Refusal::MissingKey(key));
        let body = String::from_utf8_lossy(frontmatter::body(bytes)).into_owned();
        Ok(Self { name: value("name")?, description: value("description")?, body })
    }

    /// The draft redacted and inert, if its shape is right.
    pub(super) fn cleaned(&self, layout: &Layout) -> Result<Self, Refusal> {
        if !is_kebab_case(&self.name) || redact(&self.name) != self.name {
            return Err(Refusal::InvalidName);
        }
        let description = inert::line(&layout.without_home(&redact(&self.description)));
        if description.len() < MIN_DESCRIPTION_BYTES {
            return Err(Refusal::DescriptionTooShort);
        }
        let length = description.chars().count();
        if length > MAX_DESCRIPTION_CHARS {
            return Err(Refusal::DescriptionTooLong(length));
        }
        if self.body.len() > MAX_BODY_BYTES {
            return Err(Refusal::BodyTooLong);
        }
        let mut body = layout.without_home(&redact(&self.body));
        // A shell expands no `~` in quotes. One that the author put there means something else.
        if !self.body.contains("\"~/") {
            body = body.replace("\"~/", "\"$HOME/");
        }
        // Our markers stand for lessons that a person accepted, so a draft may not bring its own.
        let body = inert::body(body.trim()).replace("<!-- skilllog:", "<!-- ");
        let missing = missing_sections(&body);
        if !missing.is_empty() {
            return Err(Refusal::MissingSections(missing));
        }
        Ok(Self { name: self.name.clone(), description, body })
    }

    /// The SKILL.md of a cleaned draft.
    pub(super) fn to_file(&self, created: Date) -> String {
        // YAML would read a name such as `true` or `404` as something other than text.
        let is_plain = self.name.contains('-') && self.name.starts_with(char::is_alphabetic);
        let name = if is_plain { self.name.clone() } else { frontmatter::quote(&self.name) };
        format!(
            "---\nname: {name}\ndescription: {}\nauthor: auto\ncreated: {created}\n\
             version: 1.0.0\nstatus: active\n---\n\n{}\n",
            frontmatter::quote(&self.description),
            self.body
        )
    }
}

fn is_kebab_case(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    name.len() <= MAX_NAME_CHARS && name.split('-').all(is_word)
}

fn missing_sections(body: &str) -> Vec<&'static str> {
    // The headings above the current place, outermost first, and all that had text under them.
    let mut open: Vec<(HeadingLevel, String)> = Vec::new();
    let mut filled = String::new();
    let mut is_in_heading = false;
    for event in Parser::new(body) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                open.retain(|(outer, _)| *outer < level);
                open.push((level, String::new()));
                is_in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => is_in_heading = false,
            Event::Text(text) | Event::Code(text) => match open.last_mut() {
                Some((_, title)) if is_in_heading => title.push_str(&text.to_lowercase()),
                _ => filled.extend(open.drain(..).map(|(_, title)| title + "\n")),
            },
            _ => {}
        }
    }
    let missing = SECTIONS.iter().filter(|(_, words)| !words.iter().any(|it| filled.contains(it)));
    missing.map(|(section, _)| *section).collect()
}
