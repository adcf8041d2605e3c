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
    /// Where `home` leads if it is a link. Working directories are spelled this way.
    real_home: Option<PathBuf>,
}

impl Layout {
    /// `config` is the value of `CLAUDE_CONFIG_DIR`, if that is set.
    pub fn new(home: PathBuf, config: Option<PathBuf>) -> Self {
        let client_state = config.as_ref().unwrap_or(&home).join(".claude.json");
        let config = config.unwrap_or_else(|| home.join(".claude"));
        let real_home = home.canonicalize().ok().filter(|it| *it != home);
        Self { home, config, client_state, real_home }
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
        match self.homes().find_map(|home| path.strip_prefix(home).ok()) {
            Some(rest) => Path::new("~").join(rest).display().to_string(),
            None => path.display().to_string(),
        }
    }

    /// `text` with `~` for this user's home folder, which may be anywhere.
    /// [`redact`](crate::text::redact) knows only the usual places.
    pub fn without_home(&self, text: &str) -> String {
        let homes = self.homes().filter_map(|home| home.parent().and(home.to_str()));
        homes.fold(text.to_owned(), |text, home| {
            replace_folder(&text, home.trim_end_matches('/'), "~")
        })
    }

    fn homes(&self) -> impl Iterator<Item = &PathBuf> {
        self.real_home.iter().chain([&self.home])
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

    #[cfg(unix)]
    #[test]
    fn a_linked_home_is_known_by_both_names() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().canonicalize().unwrap(), folder.path().join("link"));
        let real = real.join("real");
        std::fs::create_dir(&real).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        let layout = Layout::new(link.clone(), None);
        let text = format!("{}/a and {}/b", real.display(), link.display());
        assert_eq!(layout.without_home(&text), "~/a and ~/b");
        assert_eq!(layout.abbreviate(&real.join("a")), "~/a");
    }
}
