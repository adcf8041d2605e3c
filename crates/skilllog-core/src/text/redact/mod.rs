//! Removes secrets and the names of home folders from text.
//!
//! A rule's pattern is compiled the first time that its literal hints occur, so ordinary text
//! costs one pass.

mod hints;
mod home;
mod rules;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::printable;
use hints::applicable_rules;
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
    for index in applicable_rules(text) {
        let pattern = PATTERNS[index].get_or_init(|| compile(&RULES[index]));
        secrets.extend(secrets_by(&RULES[index], pattern, text));
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

fn secrets_by(rule: &Rule, pattern: &Regex, text: &str) -> Vec<Range<usize>> {
    let (mut input, mut captures) = (Input::new(text), pattern.create_captures());
    let mut secrets = Vec::new();
    loop {
        pattern.search_captures(&input, &mut captures);
        let Some(found) = captures.iter().flatten().last() else { return secrets };
        let length = rule.value.secret_length(text, found.range());
        secrets.extend(length.map(|length| found.start..found.start + length));
        input.set_start(found.end);
    }
}

fn compile(rule: &Rule) -> Regex {
    // A hook runs a pattern on one short text, so working out its literals would never pay.
    Regex::builder()
        .configure(Regex::config().auto_prefilter(false).utf8_empty(false))
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .build(rule.pattern)
        .expect("every rule is tested")
}
