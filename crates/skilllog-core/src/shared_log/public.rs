//! Takes out of a person's words what a repository must not learn about their machine.

use std::path::PathBuf;

use crate::fact::{Evidence, Scope};
use crate::layout::Layout;
use crate::repo::Repo;
use crate::skill::catalog::{self, AUTO_PREFIX};
use crate::text::{excerpt, printable, redact, replace_folder};

/// Longer text is cut, in the log and on reading it.
pub(super) const MAX_FIELD_CHARS: usize = 2000;

/// What stands where a personal or auto skill was named.
const PRIVATE_SKILL: &str = "(private)";

/// Prepares text for everyone who can read one repository.
pub struct Publisher<'a> {
    layout: &'a Layout,
    repo: &'a Repo,
    finder: catalog::Finder,
}

impl<'a> Publisher<'a> {
    pub fn new(layout: &'a Layout, repo: &'a Repo) -> Self {
        Self { layout, repo, finder: catalog::Finder::default() }
    }

    /// `text` without secrets, this machine's folders, and private skills' commands and paths.
    pub fn text(&self, text: &str) -> String {
        let mut text = self.layout.without_home(&printable(text));
        let mut folders =
            [(&self.repo.root, "."), (&self.repo.main, "."), (&self.layout.config, "~/.claude")]
                .map(|(folder, short)| (self.layout.abbreviate(folder), short));
        folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        // A repository may be the whole home, or the root.
        for (folder, short) in folders.iter().filter(|(it, _)| !["~/", "/"].contains(&&**it)) {
            text = replace_folder(&text, folder, short);
        }
        self.without_private_skills(&redact(&text))
    }

    /// The entry as the repository sees it.
    pub fn entry(&self, entry: &Evidence) -> Evidence {
        let field = |text: &str| excerpt(&self.text(text), MAX_FIELD_CHARS);
        Evidence {
            task: field(&entry.task),
            issue: field(&entry.issue),
            correction: field(&entry.correction),
            rule: entry.rule.as_deref().map(field),
            scope: Scope::default(),
            project: PathBuf::new(),
            diff: None,
            ..entry.clone()
        }
    }

    /// Masks `/name`, `auto:name` and `~/.claude/skills/name`. A bare name stays, since skills
    /// are named with ordinary words.
    fn without_private_skills(&self, text: &str) -> String {
        let is_name_char = |c: char| c.is_ascii_alphanumeric() || "-_:".contains(c);
        let mut public = String::with_capacity(text.len());
        for piece in text.split_inclusive(|c| !is_name_char(c)) {
            let name = piece.trim_end_matches(|c| !is_name_char(c) || c == ':');
            let in_config = ["skills/", "skills/auto/", "commands/"]
                .iter()
                .any(|it| public.strip_suffix(it).is_some_and(|it| it.ends_with("~/.claude/")));
            let is_command = public
                .strip_suffix('/')
                .is_some_and(|it| !it.ends_with(|c| is_name_char(c) || "./~".contains(c)));
            let is_private = !name.is_empty()
                && ((in_config && name != "auto")
                    || (is_command && self.is_private(&Scope::Personal, name))
                    || (is_command && self.is_private(&Scope::Auto, name))
                    || (name.starts_with(AUTO_PREFIX) && self.is_private(&Scope::Auto, name)));
            public.push_str(if is_private { PRIVATE_SKILL } else { name });
            public.push_str(&piece[name.len()..]);
        }
        public
    }

    fn is_private(&self, scope: &Scope, name: &str) -> bool {
        self.finder.find(self.layout, scope, name).is_some()
            && self.finder.find_in(&self.repo.root, name).is_none()
    }
}
