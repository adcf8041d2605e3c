//! Removes secrets and the names of home folders from text.
//!
//! A rule's pattern is compiled the first time that its literal hints occur, so ordinary text
//! costs a few substring searches.

mod home;
mod rules;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::printable;
pub(crate) use home::replace_folder;
use rules::{RULES, Rule};

/// What stands where a secret was.
pub const REDACTED: &str = "[REDACTED]";

/// [`printable`] text with each secret replaced by [`REDACTED`] and each home folder by `~`.
///
/// Invisible characters go first, or a secret that they split would be missed here and joined
/// again later.
pub fn redact(text: &str) -> String {
    let text = printable(text);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in find_secrets(&text) {
        if secret.start >= copied {
            redacted.push_str(&text[copied..secret.start]);
            redacted.push_str(REDACTED);
        }
        copied = copied.max(secret.end);
    }
    redacted.push_str(&text[copied..]);
    home::abbreviate(&redacted)
}

/// Whether `path` is spelled like somebody's home folder, on any system.
pub(crate) fn is_home_folder(path: &str) -> bool {
    home::abbreviate(&format!("{path}/")) == "~/" || home::STOCK_HOMES.contains(&path)
}

/// The places of all secrets, by their start. They may overlap.
fn find_secrets(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

    let mut secrets = Vec::new();
    for (rule, pattern) in applicable_rules(text).map(|index| (&RULES[index], &PATTERNS[index])) {
        let pattern = pattern.get_or_init(|| compile(rule));
        let mut from = 0;
        while let Some(captures) = pattern.captures_at(text, from) {
            let found = captures.iter().flatten().last().expect("a match has group 0");
            let length = rule.value.secret_length(text, found.range());
            secrets.extend(length.map(|length| found.start()..found.start() + length));
            from = found.end();
        }
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

/// The indexes of the rules whose hints occur in `text`.
fn applicable_rules(text: &str) -> impl Iterator<Item = usize> {
    let lowercase = text.to_ascii_lowercase();
    let longest_word = text.split(|c| !value::is_token_char(c)).map(str::len).max().unwrap_or(0);
    (0..RULES.len()).filter(move |&index| RULES[index].may_match(&lowercase, longest_word))
}

fn compile(rule: &Rule) -> Regex {
    // ASCII word boundaries also hold between Japanese text and a token, and compile far faster.
    RegexBuilder::new(rule.pattern).unicode(false).build().expect("every rule is tested")
}
