//! Where Claude Code's files and ours are.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Layout {
    pub home: PathBuf,
    /// Claude Code's config folder.
    pub config: PathBuf,
    /// Claude Code's `.claude.json`, which holds `skillUsage`.
    pub client_state: PathBuf,
}

impl Layout {
    /// `config` is the value of `CLAUDE_CONFIG_DIR`, if that is set.
    pub fn new(home: PathBuf, config: Option<PathBuf>) -> Self {
        let client_state = config.as_ref().unwrap_or(&home).join(".claude.json");
        let config = config.unwrap_or_else(|| home.join(".claude"));
        Self { home, config, client_state }
    }

    /// The client's transcripts.
    pub fn projects(&self) -> PathBuf {
        self.config.join("projects")
    }

    pub fn skills(&self) -> PathBuf {
        self.config.join("skills")
    }

    pub fn auto_skills(&self) -> PathBuf {
        self.skills().join("auto")
    }

    /// Everything private: the store, settings, undo images and the cache.
    pub fn private(&self) -> PathBuf {
        self.config.join("skilllog")
    }

    pub fn settings(&self) -> PathBuf {
        self.private().join("settings.toml")
    }

    /// Where the report goes unless the user names a file.
    pub fn report(&self) -> PathBuf {
        self.private().join("report.html")
    }

    /// What may be deleted at any time without changing a result.
    pub fn cache(&self) -> PathBuf {
        self.private().join("cache")
    }

    /// `path` as people write it, with `~` for the home folder.
    pub fn abbreviate(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) => Path::new("~").join(rest).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }

    /// The path that a person means by `path`, which may begin with `~`.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }
}
