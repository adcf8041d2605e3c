//! Where Claude Code's files and ours are.

use std::path::{Path, PathBuf};

use crate::text::replace_folder;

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

    /// `text` with `~` for this user's home folder, which may be anywhere.
    /// [`redact`](crate::text::redact) knows only the usual places.
    pub fn without_home(&self, text: &str) -> String {
        match self.home.parent().and(self.home.to_str()) {
            Some(home) => replace_folder(text, home.trim_end_matches('/'), "~"),
            None => text.to_owned(),
        }
    }

    /// The path that a person means by `path`, which may begin with `~`.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_is_hidden_only_where_it_begins_a_path() {
        let hide = |home: &str, text| Layout::new(home.into(), None).without_home(text);
        assert_eq!(hide("/data/kim/", "cd /data/kim; cc -I/data/kim/a"), "cd ~; cc -I~/a");
        assert_eq!(hide("/root", "src/root/a /rooted"), "src/root/a /rooted");
        assert_eq!(hide("/", "/a/b"), "/a/b");
    }
}
