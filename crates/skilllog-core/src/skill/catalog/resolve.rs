//! Works out which skill a run in a transcript was.

use std::fs;
use std::path::{Path, PathBuf};

use super::{AUTO_PREFIX, plugins, source};
use crate::fact::Scope;
use crate::layout::Layout;
use crate::repo::project_of;
use crate::skill::{FILE_NAME, file_in};
use crate::text::is_home_folder;

#[derive(Clone, Debug, PartialEq)]
pub struct Resolved {
    /// The canonical name.
    pub name: String,
    pub scope: Scope,
    /// Where the skill was loaded from. It need not exist any more.
    pub file: Option<PathBuf>,
}

/// The skill that ran as `name` in `cwd`.
///
/// `directory` is the "Base directory" that the client reported. It is judged by its spelling, so
/// it may be gone or from another system. Without it the disk decides, as it is today.
pub fn resolve(layout: &Layout, name: &str, directory: Option<&Path>, cwd: &Path) -> Resolved {
    let name = name.trim().trim_start_matches('/');
    let unresolved = || (name.to_owned(), Scope::Unresolved(project_of(cwd)));
    let on_disk =
        || source::look_up(source::by_precedence(layout, Some(cwd)), name, |it| it.skills().into());

    let Some(directory) = directory else {
        if let Some(found) = on_disk() {
            return Resolved { name: found.name, scope: found.scope, file: Some(found.file) };
        }
        let (name, scope) = by_prefix(layout, name).unwrap_or_else(unresolved);
        return Resolved { name, scope, file: None };
    };
    let file = file_in(directory).unwrap_or_else(|| directory.join(FILE_NAME));
    let (name, scope) = by_directory(layout, name, &directory.to_string_lossy())
        .or_else(|| {
            // The directory may be where a link among the skills leads.
            let real = fs::canonicalize(&file).ok()?;
            let found =
                on_disk().filter(|it| fs::canonicalize(&it.file).is_ok_and(|it| it == real))?;
            Some((found.name, found.scope))
        })
        .unwrap_or_else(unresolved);
    Resolved { name, scope, file: Some(file) }
}

fn by_directory(layout: &Layout, name: &str, directory: &str) -> Option<(String, Scope)> {
    let slashed = directory.replace('\\', "/");
    let (parent, folder) = slashed.trim_end_matches('/').rsplit_once('/')?;
    let is_config = |path: &str| {
        Path::new(path) == layout.config
            || path
                .strip_suffix("/.claude")
                .is_some_and(|home| Path::new(home) == layout.home || is_home_folder(home))
    };

    if parent.trim_end_matches("/skills").strip_suffix("/skills/auto").is_some_and(is_config) {
        return Some((format!("{AUTO_PREFIX}{folder}"), Scope::Auto));
    }
    let (owner, name_there) = match parent.strip_suffix("/skills") {
        Some(owner) => (Some(owner), folder),
        None => (parent.rsplit_once("/commands").map(|(owner, _)| owner), name),
    };
    if owner.is_some_and(is_config) {
        return Some((name_there.to_owned(), Scope::Personal));
    }
    let cached = parent.split_once("/plugins/cache/").map(|(_, cached)| cached);
    if let Some(root) =
        owner.and_then(|it| it.strip_suffix("/.claude")).filter(|_| cached.is_none())
    {
        // In the transcript's own spelling, so that it equals the session's `cwd`.
        let project = project_of(Path::new(&directory[..root.len()]));
        return Some((name_there.to_owned(), Scope::Project(project)));
    }
    let plugin = (name.split_once(':').map(|(plugin, _)| plugin.to_owned()))
        .or_else(|| plugins::declared_name(Path::new(owner?)))
        .or_else(|| cached_plugin(cached?).map(str::to_owned))?;
    let local = name_there.strip_prefix(&format!("{plugin}:")).unwrap_or(name_there);
    Some((format!("{plugin}:{local}"), Scope::Plugin))
}

/// The plugin in `marketplace/plugin/version/…`. Early clients left out the marketplace.
fn cached_plugin(path: &str) -> Option<&str> {
    let parts: Vec<&str> = path.split('/').take_while(|part| *part != "skills").collect();
    parts.get(usize::from(parts.len() > 2)).copied()
}

/// For a skill that is gone, whose plugin is not. Any other prefix could be a command's namespace.
fn by_prefix(layout: &Layout, name: &str) -> Option<(String, Scope)> {
    let prefix = &name[..=name.find(':')?];
    if prefix == AUTO_PREFIX {
        return Some((name.to_owned(), Scope::Auto));
    }
    let is_plugin = plugins::installed(layout).iter().any(|source| source.prefix == prefix);
    is_plugin.then(|| (name.to_owned(), Scope::Plugin))
}
