//! The one way in which users' text gets into the report: redacted, then cut to length.

use serde::Serialize;
use skilllog_core::fact::Scope;
use skilllog_core::layout::Layout;
use skilllog_core::text::{excerpt, is_japanese, redact};
use skilllog_core::timestamp::Timestamp;
use skilllog_host::Host;
use time::UtcOffset;

/// Longer names, lines and diffs are cut, which bounds the size of the page.
const NAME_CHARS: usize = 80;
const LINE_CHARS: usize = 600;
const DIFF_LINES: usize = 40;
const DIFF_LINE_CHARS: usize = 200;

/// Text without secrets, home folders or control characters. The templates escape it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Text(String);

/// A skill's name, and its project or kind.
#[derive(Clone, Serialize)]
pub struct SkillName {
    pub skill: Text,
    pub place: Text,
}

pub struct Scribe {
    layout: Layout,
    pub offset: UtcOffset,
    pub now: Timestamp,
}

impl Scribe {
    pub fn new(host: &Host) -> Self {
        Self { layout: host.layout.clone(), offset: host.offset, now: host.now }
    }

    pub fn name(&self, text: &str) -> Text {
        Text(excerpt(&self.redact(text), NAME_CHARS))
    }

    pub fn line(&self, text: &str) -> Text {
        Text(excerpt(&self.redact(text), LINE_CHARS))
    }

    pub fn optional(&self, text: &str) -> Option<Text> {
        Some(self.line(text)).filter(|it| !it.0.is_empty())
    }

    /// Keeps the indentation. It is redacted whole, because a key may span lines.
    pub fn diff(&self, text: &str) -> Vec<Text> {
        let text = self.redact(text);
        let cut = |line: &str| match line.char_indices().nth(DIFF_LINE_CHARS) {
            Some((end, _)) => Text(format!("{}…", &line[..end])),
            None => Text(line.to_owned()),
        };
        let more = text.lines().nth(DIFF_LINES).map(|_| "…");
        text.lines().take(DIFF_LINES).chain(more).map(cut).collect()
    }

    pub fn skill(&self, name: &str, scope: &Scope) -> SkillName {
        // The last part of a home folder's path is the user's name, so the whole is redacted first.
        let place = match scope.project() {
            Some(path) if path.file_name().is_some() => {
                Scope::Project(self.redact(&path.to_string_lossy()).into()).place()
            }
            _ => scope.place(),
        };
        SkillName { skill: self.name(name), place: self.name(&place) }
    }

    /// As `YYYY-MM-DD`.
    pub fn date(&self, moment: Timestamp) -> Option<String> {
        (!moment.is_unknown()).then(|| moment.date(self.offset).to_string())
    }

    fn redact(&self, text: &str) -> String {
        self.layout.without_home(&redact(text))
    }
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The pieces between backticks, and whether each is code. Unpaired backticks are just text.
    pub fn pieces(&self) -> Vec<(bool, &str)> {
        if self.0.matches('`').count() % 2 == 1 || self.0.contains("``") {
            return vec![(false, &self.0)];
        }
        [false, true].into_iter().cycle().zip(self.0.split('`')).collect()
    }

    /// For the `lang` attribute, which picks the glyphs and the screen reader's voice.
    pub fn language(&self) -> &'static str {
        if is_japanese(&self.0) { "ja" } else { "en" }
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scribe() -> Scribe {
        Scribe {
            layout: Layout::new("/data/kim".into(), None),
            offset: UtcOffset::UTC,
            now: Timestamp::default(),
        }
    }

    #[test]
    fn a_home_in_an_unusual_place_is_hidden() {
        let text = scribe().line("/data/kim/a, /data/kimono and /home/lee/b");
        assert_eq!(text.as_str(), "~/a, /data/kimono and ~/b");
    }

    #[test]
    fn a_project_that_is_a_home_does_not_name_its_owner() {
        let place = |path: &str| scribe().skill("x", &Scope::Project(path.into())).place.0;
        assert_eq!(["/data/kim", "/home/lee", "/home/lee/shop"].map(place), ["~", "~", "shop"]);
    }

    #[test]
    fn only_paired_backticks_mark_code() {
        assert_eq!(
            scribe().line("Run `a` now").pieces(),
            [(false, "Run "), (true, "a"), (false, " now")]
        );
        assert_eq!(scribe().line("It`s").pieces(), [(false, "It`s")]);
    }

    #[test]
    fn a_long_diff_is_cut_both_ways() {
        let diff = scribe().diff(&format!("+  {}\n", "あ".repeat(999)).repeat(999));
        assert_eq!((diff.len(), diff[DIFF_LINES].as_str()), (DIFF_LINES + 1, "…"));
        assert!(diff[0].0.starts_with("+  あ") && diff[0].0.chars().count() == DIFF_LINE_CHARS + 1);
    }
}
