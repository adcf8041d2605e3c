//! A skill's name as a person types it.

use std::collections::BTreeSet;

use skilllog_core::facts::Facts;
use skilllog_core::text::one_line;
use skilllog_host::Host;

/// Reads an argument, which may have the slash that the skill is called with.
pub fn parse(typed: &str) -> Result<String, &'static str> {
    match typed.trim().trim_start_matches('/') {
        "" => Err("give the name of a skill"),
        name => Ok(name.to_owned()),
    }
}

/// Whether `typed` is `name`, but for letter case and a plugin's prefix.
pub fn may_mean(typed: &str, name: &str) -> bool {
    [name, name.rsplit(':').next().unwrap_or(name)].iter().any(|it| it.eq_ignore_ascii_case(typed))
}

/// Keeps a mistyped name from passing for a skill with nothing to show.
pub fn warn_if_unknown(typed: &str, facts: &Facts, host: &Host) {
    let runs = facts.runs.iter().map(|it| &*it.skill);
    let names = runs.chain(facts.evidence.iter().map(|it| &*it.skill));
    let near: BTreeSet<&str> = names.filter(|name| may_mean(typed, name)).collect();
    if near.contains(typed) {
        return;
    }
    let remedy = match near.is_empty() {
        true => "`skilllog --all` shows the names".to_owned(),
        false => format!("did you mean {}?", one_line(&Vec::from_iter(near).join(" or "))),
    };
    host.printer.warn(format_args!("no run or entry is about a skill named {typed:?}; {remedy}"));
}
