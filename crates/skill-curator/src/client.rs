//! What Claude Code's own files say: which skills were used, and how long the listing may be.

use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;
use skilllog_core::file;
use skilllog_core::layout::Layout;
use skilllog_core::timestamp::Timestamp;

/// The client's setting that raises the cap on the listing.
const CAP_SETTING: &str = "skillListingBudgetFraction";
const DEFAULT_FRACTION: f64 = 0.01;
/// Sets the cap outright. Only its value in settings.json counts, as a job has no other.
const CAP_VARIABLE: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";
/// The client cuts a longer description, unless `skillListingMaxDescChars` says otherwise.
const MAX_DESCRIPTION_CHARS: usize = 1536;
/// Models from this version on have a context of a million tokens without asking for it.
const FIRST_LARGE_VERSION: (u32, u32) = (4, 7);
const LARGE_SUFFIX: &str = "[1m]";

#[derive(Debug, Default)]
pub struct Client {
    usage: FxHashMap<String, Usage>,
    settings: Value,
    /// Why a file was left out.
    pub warnings: Vec<String>,
}

/// The client's count of one skill's uses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Usage {
    pub count: usize,
    pub last: Timestamp,
}

/// How long the listing may be.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cap {
    pub characters: usize,
    /// The model that it holds for; `None` stands for the client's default.
    pub model: Option<String>,
    /// What the model would get without any setting.
    #[serde(skip)]
    default: usize,
    #[serde(skip)]
    is_from_variable: bool,
}

impl Client {
    pub fn read(layout: &Layout) -> Self {
        let mut warnings = Vec::new();
        let mut read = |path: &Path| {
            let warn = |error| warnings.push(format!("{error:#}; going on without it"));
            read_json(path).map_err(warn).unwrap_or_default()
        };
        let state = read(&layout.client_state);
        let settings = read(&layout.config.join("settings.json"));
        let usage = state["skillUsage"].as_object().into_iter().flatten().map(|(name, it)| {
            let count = it["usageCount"].as_f64().unwrap_or_default() as usize;
            let last = Timestamp::from_millis(it["lastUsedAt"].as_f64().unwrap_or_default() as i64);
            (name.clone(), Usage { count, last })
        });
        Self { usage: usage.collect(), settings, warnings }
    }

    pub fn usage(&self, skill: &str) -> Option<Usage> {
        self.usage.get(skill).copied()
    }

    /// When each skill was last used.
    pub fn last_uses(&self) -> impl Iterator<Item = Timestamp> {
        self.usage.values().map(|usage| usage.last)
    }

    /// `off`, `name-only` or the like, if the user chose that for a skill.
    pub fn skill_override(&self, skill: &str) -> Option<&str> {
        self.settings["skillOverrides"][skill].as_str()
    }

    pub fn max_description_chars(&self) -> usize {
        let chosen = self.settings["skillListingMaxDescChars"].as_u64();
        chosen.map_or(MAX_DESCRIPTION_CHARS, |chars| chars as usize)
    }

    /// The cap for the model in the settings. Where they have an alias or nothing, `seen`, the
    /// model of most recent work, tells more.
    pub fn cap(&self, seen: Option<&str>) -> Cap {
        let variables = &self.settings["env"];
        let chosen = variables["ANTHROPIC_MODEL"].as_str().or(self.settings["model"].as_str());
        let model = match (chosen, seen) {
            (Some(chosen), _) if chosen.contains("claude-") => Some(chosen.to_owned()),
            (Some(alias), Some(seen)) if alias.ends_with(LARGE_SUFFIX) => {
                Some(format!("{seen}{LARGE_SUFFIX}"))
            }
            _ => seen.or(chosen).map(str::to_owned),
        };
        let default = default_cap(model.as_deref().unwrap_or_default());
        let fraction = self.settings[CAP_SETTING].as_f64().unwrap_or(DEFAULT_FRACTION);
        let fixed = variables[CAP_VARIABLE].to_string().trim_matches('"').parse().ok();
        let scaled = (default as f64 * fraction / DEFAULT_FRACTION).round() as usize;
        Cap {
            characters: fixed.unwrap_or(scaled),
            model,
            default,
            is_from_variable: fixed.is_some(),
        }
    }
}

impl Cap {
    /// The line of settings.json that makes room for `characters`.
    pub fn setting_for(&self, characters: usize) -> String {
        if self.is_from_variable {
            return format!("\"{CAP_VARIABLE}\": \"{}\"", characters.next_multiple_of(1000));
        }
        let thousandths = (characters * 10).div_ceil(self.default);
        format!("\"{CAP_SETTING}\": {}", thousandths as f64 / 1000.0)
    }
}

/// One percent of the context, at four characters a token for older models and three for newer.
fn default_cap(model: &str) -> usize {
    // Longer numbers are release dates.
    let numbers = model.split(['-', '[', '@']).filter(|part| part.len() <= 2);
    let mut numbers = numbers.filter_map(|part| part.parse().ok());
    let version = numbers.next().map(|major| (major, numbers.next().unwrap_or(0)));
    match version.filter(|_| model.contains("claude-")) {
        Some(version) if version < FIRST_LARGE_VERSION && model.ends_with(LARGE_SUFFIX) => 40_000,
        Some(version) if version < FIRST_LARGE_VERSION => 8_000,
        _ => 30_000,
    }
}

fn read_json(path: &Path) -> Result<Value> {
    let Some(text) = file::read_text(path)? else { return Ok(Value::Null) };
    serde_json::from_str(&text).with_context(|| format!("{} is not valid JSON", path.display()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cap(settings: Value, seen: Option<&str>) -> Cap {
        Client { settings, ..Client::default() }.cap(seen)
    }

    #[test]
    fn the_cap_follows_the_model() {
        for (chosen, seen, expected) in [
            (None, None, 30_000),
            (Some("opus"), None, 30_000),
            (Some("opus"), Some("claude-opus-4-5-20251101"), 8_000),
            (Some("sonnet[1m]"), Some("claude-sonnet-4-5"), 40_000),
            (Some("claude-sonnet-4-20250514"), Some("claude-opus-5"), 8_000),
            (Some("us.anthropic.claude-3-7-sonnet-20250219-v1:0"), None, 8_000),
            (None, Some("claude-opus-4-7"), 30_000),
        ] {
            let found = cap(json!({ "model": chosen }), seen);
            assert_eq!(found.characters, expected, "{chosen:?} {seen:?}");
        }
    }

    #[test]
    fn the_advice_names_the_setting_that_is_in_force() {
        let scaled = cap(json!({ CAP_SETTING: 0.02 }), Some("claude-haiku-4-5"));
        assert_eq!(scaled.characters, 16_000);
        assert_eq!(scaled.setting_for(16_001), r#""skillListingBudgetFraction": 0.021"#);
        let fixed = cap(json!({ CAP_SETTING: 0.02, "env": { CAP_VARIABLE: "12000" } }), None);
        assert_eq!(fixed.characters, 12_000);
        assert_eq!(fixed.setting_for(12_001), r#""SLASH_COMMAND_TOOL_CHAR_BUDGET": "13000""#);
    }
}
