//! Finds the skills that Claude Code would load, by its rules.
//!
//! Folders that cannot be read count as empty, as they do for the client.

mod access;
mod finder;
mod plugins;
mod resolve;
mod source;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::frontmatter::{self, Frontmatter};
use crate::fact::Scope;
use crate::layout::Layout;
use crate::text::one_line;
pub use access::{Access, access};
pub use finder::Finder;
pub use resolve::{Resolved, resolve};
use source::Source;

/// What the canonical name of every auto skill begins with.
pub const AUTO_PREFIX: &str = "auto:";

/// A longer name is no skill's: file systems stop at 255 bytes.
const MAX_NAME_BYTES: usize = 255;

/// The skills that come with the client. A personal skill of the same name would hide one.
pub const BUNDLED: [&str; 18] = [
    "batch",
    "claude-api",
    "code-review",
    "dataviz",
    "debug",
    "deep-research",
    "fewer-permission-prompts",
    "init",
    "keybindings-help",
    "loop",
    "plugin-authoring",
    "run",
    "run-skill-generator",
    "security-review",
    "simplify",
    "update-config",
    "verify",
    "workflow-authoring",
];

/// A skill or legacy command on the disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    /// The canonical name: the folder's or file's, after any plugin and namespaces.
    pub name: String,
    pub scope: Scope,
    pub file: PathBuf,
    /// What the client lists, on one line: with `when_to_use`, or else the body's first line.
    pub description: String,
    pub frontmatter: Frontmatter,
}

impl Skill {
    /// Reads the file. One that cannot be read has no description and no keys.
    pub fn load(name: String, scope: Scope, file: PathBuf) -> Self {
        let bytes = super::read(&file).unwrap_or_default();
        Self::parsed(name, scope, file, &bytes, frontmatter::read(&bytes))
    }

    /// As [`Skill::load`], for a file that has been read already.
    pub fn parsed(
        name: String,
        scope: Scope,
        file: PathBuf,
        bytes: &[u8],
        frontmatter: Frontmatter,
    ) -> Self {
        let description = match (frontmatter.get("description"), frontmatter.get("when_to_use")) {
            (Some(what), Some(when)) => format!("{what} - {when}"),
            (Some(what), None) => what.to_owned(),
            (None, _) => {
                let body = String::from_utf8_lossy(frontmatter::body(bytes));
                body.trim_start().lines().next().unwrap_or("").trim_start_matches('#').to_owned()
            }
        };
        Self { name, scope, file, description: one_line(&description), frontmatter }
    }

    /// Whether the model is told about it. If not, it can still be typed.
    pub fn is_listed(&self) -> bool {
        !self.frontmatter.is_true("disable-model-invocation")
    }

    /// The name without its plugin and namespaces.
    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }
}

/// Every skill of a session that starts in `cwd`, or outside any project, apart from bundled
/// ones and those that another hides.
pub fn all(layout: &Layout, cwd: Option<&Path>) -> Vec<Skill> {
    unhidden(source::by_precedence(layout, cwd))
}

/// As [`all`], without the skills that [`auto::list`](crate::auto::list) reads.
pub fn besides_auto(layout: &Layout, cwd: Option<&Path>) -> Vec<Skill> {
    unhidden(source::by_precedence(layout, cwd).filter(|it| it.path != layout.auto_skills()))
}

fn unhidden(sources: impl Iterator<Item = Source>) -> Vec<Skill> {
    let mut names = FxHashSet::default();
    let skills = sources.flat_map(|source| source.skills());
    skills.filter(|skill| names.insert(skill.name.clone())).collect()
}

/// The skills of the project around `cwd` alone, whether or not a personal one hides them.
pub fn of_project(layout: &Layout, cwd: &Path) -> Vec<Skill> {
    let sources = source::by_precedence(layout, Some(cwd)).take_while(|it| it.prefix.is_empty());
    sources.filter(|it| it.scope.project().is_some()).flat_map(|it| it.skills()).collect()
}

/// As [`Finder::find`], for one name.
pub fn find(layout: &Layout, scope: &Scope, name: &str) -> Option<PathBuf> {
    Finder::default().find(layout, scope, name)
}

/// As [`Finder::find_in`], for one name.
pub fn find_in(root: &Path, name: &str) -> Option<PathBuf> {
    Finder::default().find_in(root, name)
}

/// Whether `name` could be a canonical name. None has a path in it, so none leads out of a folder.
pub fn is_valid_name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && !name.contains(|c: char| c.is_control() || c == '/' || c == '\\')
        && name.split(':').all(|part| !matches!(part.trim(), "" | "." | ".."))
}

pub(super) fn short_name(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}
