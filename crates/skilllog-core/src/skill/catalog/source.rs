//! The folders that skills are loaded from, and their order.

use std::fs;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::{AUTO_PREFIX, BUNDLED, Skill, is_valid_name, plugins, short_name};
use crate::fact::Scope;
use crate::layout::Layout;
use crate::repo::{self, Repo};
use crate::skill::{FILE_NAME, file_in};

/// Commands in deeper namespaces are not listed.
const MAX_COMMAND_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// `<name>/SKILL.md`
    Skills,
    /// `<namespace>/<name>.md`
    Commands,
    /// The path is itself one skill's folder or one command's file.
    Single,
}

pub(super) struct Source {
    pub path: PathBuf,
    pub form: Form,
    pub scope: Scope,
    /// Empty, or a plugin's name and a colon.
    pub prefix: String,
}

pub(super) struct Found {
    pub name: String,
    pub scope: Scope,
    pub file: PathBuf,
}

/// Skills hide commands, and among each the personal ones hide the project's. Plugins come last,
/// and their files are read only if the iterator gets that far.
pub(super) fn by_precedence(layout: &Layout, cwd: Option<&Path>) -> impl Iterator<Item = Source> {
    let mut sources = Vec::from(Source::pair(&layout.config, &Scope::Personal));
    for folder in cwd.map(|cwd| project_folders(layout, cwd)).unwrap_or_default() {
        let scope = Scope::Project(repo::project_of(&folder));
        sources.extend(Source::pair(&folder.join(".claude"), &scope));
    }
    sources.sort_by_key(|source| source.form);
    sources.extend(Source::auto(layout));
    sources.into_iter().chain(iter::once_with(move || plugins::enabled(layout, cwd)).flatten())
}

/// The first skill that answers to `name`: by its canonical name, or else without its plugin's
/// name, or else by the `name` in the frontmatter of a source's `skills`.
pub(super) fn look_up(
    sources: impl IntoIterator<Item = Source>,
    name: &str,
    skills: impl Fn(&Source) -> Arc<Vec<Skill>>,
) -> Option<Found> {
    if !is_valid_name(name) {
        return None;
    }
    let mut searched = Vec::new();
    for source in sources {
        if let Some(found) = source.get(name) {
            return Some(found);
        }
        searched.push(source);
    }
    if BUNDLED.contains(&name) {
        return None;
    }
    let unqualified = searched.iter().filter(|source| !source.prefix.is_empty());
    let mut bare = unqualified.filter_map(|source| source.get(&format!("{}{name}", source.prefix)));
    bare.next().or_else(|| searched.iter().find_map(|source| source.get_by_alias(name, &skills)))
}

/// The folders with a `.claude` from `cwd` up to the top of its repository.
fn project_folders(layout: &Layout, cwd: &Path) -> Vec<PathBuf> {
    // The main checkout stands in for a worktree that has been removed.
    let Ok(cwd) = fs::canonicalize(cwd).or_else(|_| fs::canonicalize(repo::project_of(cwd))) else {
        return Vec::new();
    };
    let top = Repo::find(&cwd).map(|repo| repo.root).unwrap_or_default();
    let personal =
        [fs::canonicalize(&layout.config), fs::canonicalize(layout.home.join(".claude"))];
    let is_project = |folder: &&Path| {
        fs::canonicalize(folder.join(".claude"))
            .is_ok_and(|claude| !personal.iter().flatten().any(|config| *config == claude))
    };
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(&top));
    folders.filter(is_project).map(Path::to_owned).collect()
}

impl Source {
    /// The skills and the commands of a `.claude` folder.
    pub(super) fn pair(folder: &Path, scope: &Scope) -> [Self; 2] {
        [("skills", Form::Skills), ("commands", Form::Commands)].map(|(name, form)| Self {
            path: folder.join(name),
            form,
            scope: scope.clone(),
            prefix: String::new(),
        })
    }

    /// The auto folder, and the `skills` folder that it may have as any plugin does.
    pub(super) fn auto(layout: &Layout) -> [Self; 2] {
        [layout.auto_skills(), layout.auto_skills().join("skills")].map(|path| Self {
            path,
            form: Form::Skills,
            scope: Scope::Auto,
            prefix: AUTO_PREFIX.to_owned(),
        })
    }

    /// Its skills, sorted by name.
    pub(super) fn skills(&self) -> Vec<Skill> {
        let found = self.names().into_iter().filter_map(|name| self.get(&name));
        found.map(|found| Skill::load(found.name, found.scope, found.file)).collect()
    }

    fn names(&self) -> Vec<String> {
        let (base, depths) = match self.form {
            Form::Skills => (self.path.as_path(), 1..=1),
            Form::Commands => (self.path.as_path(), 1..=MAX_COMMAND_DEPTH),
            Form::Single => (self.path.parent().unwrap_or(&self.path), 0..=0),
        };
        let walk = WalkDir::new(&self.path).min_depth(*depths.start()).max_depth(*depths.end());
        let entries = walk.follow_links(true).sort_by_file_name().into_iter().flatten();
        let names = entries.filter(|entry| entry.file_name() != FILE_NAME).filter_map(|entry| {
            let relative = entry.path().strip_prefix(base).ok()?.to_str()?;
            let name =
                if entry.file_type().is_dir() { relative } else { relative.strip_suffix(".md")? };
            Some(format!("{}{}", self.prefix, name.replace(std::path::MAIN_SEPARATOR, ":")))
        });
        names.filter(|name| is_valid_name(name)).collect()
    }

    fn get(&self, name: &str) -> Option<Found> {
        let local = name.strip_prefix(&self.prefix)?;
        let file = match self.form {
            // On Windows `c:x` would be a path on another drive.
            Form::Skills if cfg!(windows) && local.contains(':') => None,
            Form::Skills => file_in(&self.path.join(local)),
            Form::Commands => {
                let relative = local.replace(':', "/");
                let file = self.path.join(format!("{relative}.md"));
                if file.is_file() { Some(file) } else { file_in(&self.path.join(relative)) }
            }
            Form::Single if self.path.ends_with(local) => file_in(&self.path),
            Form::Single => {
                Some(self.path.clone()).filter(|it| it.ends_with(format!("{local}.md")))
            }
        };
        Some(Found { name: name.to_owned(), scope: self.scope.clone(), file: file? })
    }

    fn get_by_alias(&self, name: &str, skills: impl Fn(&Self) -> Arc<Vec<Skill>>) -> Option<Found> {
        let alias = short_name(name);
        if self.form == Form::Commands || name.strip_prefix(&self.prefix) != Some(alias) {
            return None;
        }
        let skills = skills(self);
        let skill = skills.iter().find(|it| it.frontmatter.get("name") == Some(alias))?;
        Some(Found {
            name: skill.name.clone(),
            scope: self.scope.clone(),
            file: skill.file.clone(),
        })
    }
}
