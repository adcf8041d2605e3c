//! Reads which plugins are installed and switched on, and where their skills are.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::source::{Form, Source};
use crate::fact::Scope;
use crate::layout::Layout;
use crate::repo::Repo;
use crate::skill::file_in;

struct Install {
    /// `name@marketplace`
    id: String,
    root: PathBuf,
    /// The one project that it was installed for.
    project: Option<PathBuf>,
}

/// The sources of every installed plugin, switched on or not.
pub(super) fn installed(layout: &Layout) -> Vec<Source> {
    installs(layout).iter().flat_map(sources).collect()
}

/// The sources of the plugins that a session in `cwd` loads.
pub(super) fn enabled(layout: &Layout, cwd: Option<&Path>) -> Vec<Source> {
    let root = cwd.map(|cwd| Repo::find(cwd).map_or_else(|| cwd.to_owned(), |repo| repo.root));
    let project_settings = root.iter().flat_map(|root| {
        ["settings.local.json", "settings.json"].map(|name| root.join(".claude").join(name))
    });
    let settings: Vec<Value> =
        project_settings.chain([layout.config.join("settings.json")]).map(read_json).collect();
    let is_enabled = |install: &&Install| {
        let switch = settings.iter().find_map(|it| it["enabledPlugins"][&install.id].as_bool());
        let is_here = |project: &PathBuf| cwd.is_some_and(|cwd| cwd.starts_with(project));
        switch.unwrap_or_else(|| install.project.as_ref().is_none_or(is_here))
    };
    installs(layout).iter().filter(is_enabled).flat_map(sources).collect()
}

/// The name that the manifest of the plugin at `root` gives it.
pub(super) fn declared_name(root: &Path) -> Option<String> {
    manifest(root)["name"].as_str().map(str::to_owned)
}

fn installs(layout: &Layout) -> Vec<Install> {
    let registry = read_json(layout.config.join("plugins/installed_plugins.json"));
    let mut installs = Vec::new();
    for (id, entries) in registry["plugins"].as_object().into_iter().flatten() {
        installs.extend(one_or_many(entries).iter().filter_map(|entry| {
            let project = entry["projectPath"].as_str().map(PathBuf::from);
            Some(Install { id: id.clone(), root: entry["installPath"].as_str()?.into(), project })
        }));
    }
    // A folder among the personal skills that has a manifest is a plugin without any installing.
    let folders = fs::read_dir(layout.skills()).into_iter().flatten().flatten();
    for root in folders.map(|entry| entry.path()).filter(|root| *root != layout.auto_skills()) {
        if let Some(name) = declared_name(&root) {
            installs.push(Install { id: format!("{name}@skills-dir"), root, project: None });
        }
    }
    installs.sort_by(|a, b| (&a.id, &a.project).cmp(&(&b.id, &b.project)));
    installs
}

fn sources(install: &Install) -> Vec<Source> {
    let manifest = manifest(&install.root);
    let name = manifest["name"].as_str().or(install.id.split('@').next()).unwrap_or_default();
    let mut sources = Vec::new();
    for (key, form) in [("skills", Form::Skills), ("commands", Form::Commands)] {
        let declared = one_or_many(&manifest[key]).iter().filter_map(Value::as_str);
        for relative in [key].into_iter().chain(declared) {
            let path: PathBuf = install.root.join(relative).components().collect();
            let form = if path.is_file() || file_in(&path).is_some() { Form::Single } else { form };
            sources.push(Source { path, form, scope: Scope::Plugin, prefix: format!("{name}:") });
        }
    }
    sources
}

fn manifest(root: &Path) -> Value {
    read_json(root.join(".claude-plugin/plugin.json"))
}

/// `null`, in which every key is missing, unless the file holds JSON.
pub(super) fn read_json(path: PathBuf) -> Value {
    let text = crate::file::read_text(&path).ok().flatten();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
