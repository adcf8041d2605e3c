//! The one settings file. Every key has a default, and an error names its key.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;

use crate::layout::Layout;
use crate::{Error, Result, file};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub analyzer: Analyzer,
    pub harvester: Harvester,
    pub curator: Curator,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Analyzer {
    /// How many different runs must show the same fault before it is proposed.
    pub threshold: NonZeroUsize,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self { threshold: NonZeroUsize::new(2).expect("two is not zero") }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Curator {
    /// How many working days without use make an auto skill stale.
    pub stale_days: NonZeroUsize,
    /// How many send it to the archive.
    pub archive_days: NonZeroUsize,
    /// The characters of the skill listing that auto skills may take. By default, what is left.
    pub budget: Option<usize>,
    /// How many snapshots are kept.
    pub snapshots: NonZeroUsize,
}

impl Default for Curator {
    fn default() -> Self {
        let [stale_days, archive_days, snapshots] =
            [30, 90, 20].map(|it| NonZeroUsize::new(it).expect("no default is zero"));
        Self { stale_days, archive_days, budget: None, snapshots }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Harvester {
    /// The client's program. By default it is looked for on `PATH`.
    pub claude: Option<PathBuf>,
    pub model: String,
    /// Lets the client use an API key from the environment, instead of the subscription.
    pub use_api_key: bool,
    /// Calls to the model in one night.
    pub max_calls: usize,
    /// What one night's calls may send together.
    pub max_input_kb: usize,
    /// Skills created in one night.
    pub max_new_skills: usize,
    /// The client ends a call that costs more at API prices, on a subscription too.
    pub max_usd_per_call: f64,
    /// A call that takes longer is killed.
    pub deadline_seconds: u64,
    /// A session is still going on until it has been quiet for this long.
    pub idle_minutes: u32,
    /// Sessions that worked in or under these folders are never sent.
    pub exclude: Vec<PathBuf>,
    /// A folder of conversations in Markdown, read besides the transcripts.
    pub conversations: Option<PathBuf>,
}

impl Default for Harvester {
    fn default() -> Self {
        Self {
            claude: None,
            model: "sonnet".to_owned(),
            use_api_key: false,
            max_calls: 4,
            max_input_kb: 240,
            max_new_skills: 3,
            max_usd_per_call: 1.0,
            deadline_seconds: 600,
            idle_minutes: 30,
            exclude: Vec::new(),
            conversations: None,
        }
    }
}

impl Settings {
    pub fn load(layout: &Layout) -> Result<Self> {
        let path = layout.settings();
        let text = file::read_text(&path)?.unwrap_or_default();
        // The parser's message quotes the offending line, and so names the key.
        toml::from_str(&text).map_err(|error| Error::Settings {
            path,
            message: error.to_string().trim_end().to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Settings> {
        let home = tempfile::tempdir().unwrap();
        let layout = Layout::new(home.path().to_owned(), None);
        file::replace(&layout.settings(), text.as_bytes()).unwrap();
        Settings::load(&layout)
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let settings = load("\u{feff}[analyzer]\r\nthreshold = 3\r\n").unwrap();
        assert_eq!(settings.analyzer.threshold.get(), 3);
    }

    #[test]
    fn the_manual_shows_the_defaults() {
        let manual = include_str!("../../../docs/settings.md");
        let shown = load(manual.split("```").nth(1).unwrap().trim_start_matches("toml")).unwrap();
        assert_eq!(format!("{shown:?}"), format!("{:?}", Settings::default()));
    }

    #[test]
    fn errors_name_the_key() {
        for (line, key) in [("treshold = 3", "treshold"), ("threshold = 0", "threshold")] {
            let error = load(&format!("[analyzer]\n{line}\n")).unwrap_err();
            assert!(error.to_string().contains(key), "{error}");
        }
    }
}
