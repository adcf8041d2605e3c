//! Finds the file of a skill by its scope and name.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::source::{self, Source};
use super::{Skill, is_valid_name, plugins};
use crate::fact::Scope;
use crate::layout::Layout;
use crate::repo;
use crate::skill::FILE_NAME;

/// A name that no folder has is sought in every skill's frontmatter and in git's index. A finder
/// reads those once, so it is for one look at the disk and must not outlive a change to it.
#[derive(Debug, Default)]
pub struct Finder {
    skills: Memory<(PathBuf, String), Vec<Skill>>,
    nested: Memory<PathBuf, String>,
}

impl Finder {
    /// The file of the skill with this scope and name, if it is still there.
    pub fn find(&self, layout: &Layout, scope: &Scope, name: &str) -> Option<PathBuf> {
        let sources = match scope {
            Scope::Project(root) => return self.find_in(root, name),
            Scope::Personal => Source::pair(&layout.config, scope).into(),
            Scope::Auto => Source::auto(layout).into(),
            Scope::Plugin => plugins::installed(layout),
            Scope::Unresolved(_) => return None,
        };
        self.look_up(sources, name)
    }

    /// The file of a project's skill in the working tree at `root`.
    pub fn find_in(&self, root: &Path, name: &str) -> Option<PathBuf> {
        let sources = Source::pair(&root.join(".claude"), &Scope::Project(root.to_owned()));
        self.look_up(sources.into(), name).or_else(|| self.find_nested(root, name))
    }

    fn look_up(&self, sources: Vec<Source>, name: &str) -> Option<PathBuf> {
        let skills = |source: &Source| {
            self.skills.get((source.path.clone(), source.prefix.clone()), || source.skills())
        };
        source::look_up(sources, name, skills).map(|found| found.file)
    }

    /// A tracked skill of one package in a monorepo, unless several packages have that name.
    fn find_nested(&self, root: &Path, name: &str) -> Option<PathBuf> {
        if !is_valid_name(name) || !root.join(".git").exists() {
            return None;
        }
        let listing = self.nested.get(root.to_owned(), || {
            let pathspec = ":(glob)*/**/.claude/skills/*/SKILL.md";
            repo::output(repo::git(root).args(["ls-files", "-z", "--", pathspec]))
                .unwrap_or_default()
        });
        let ending = format!("/{name}/{FILE_NAME}");
        let mut files = listing.split('\0').filter(|file| file.ends_with(&ending));
        files.next().filter(|_| files.next().is_none()).map(|file| root.join(file))
    }
}

#[derive(Debug, Default)]
struct Memory<K, V>(Mutex<FxHashMap<K, Arc<V>>>);

impl<K: Eq + Hash, V> Memory<K, V> {
    fn get(&self, key: K, read: impl FnOnce() -> V) -> Arc<V> {
        let mut known = self.0.lock().expect("no other thread has panicked");
        known.entry(key).or_insert_with(|| Arc::new(read())).clone()
    }
}
