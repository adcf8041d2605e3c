//! Keeps the plugin manifest that makes Claude Code load the auto folder.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::skill_files;
use crate::layout::Layout;
use crate::{Error, Result, file};

pub fn manifest_path(layout: &Layout) -> PathBuf {
    layout.auto_skills().join(".claude-plugin/plugin.json")
}

/// Makes the manifest name every skill in the folder, whoever put it there, and nothing that is
/// gone. Returns whether it had to change. Hold the editor while calling this.
pub fn sync_manifest(layout: &Layout) -> Result<bool> {
    let Some(manifest) = updated(layout)? else { return Ok(false) };
    file::replace(&manifest_path(layout), format!("{manifest:#}\n").as_bytes())?;
    Ok(true)
}

/// Whether [`sync_manifest`] would change nothing.
pub fn manifest_is_current(layout: &Layout) -> Result<bool> {
    Ok(updated(layout)?.is_none())
}

/// The manifest as it should be, unless it is so already. Keys that someone added stay.
fn updated(layout: &Layout) -> Result<Option<Value>> {
    let (folder, path) = (layout.auto_skills(), manifest_path(layout));
    let mut skills: Vec<Value> =
        skill_files(&folder)?.iter().map(|(name, _)| format!("./{name}").into()).collect();
    let current: Map<String, Value> = match file::read_text(&path)? {
        Some(text) if !text.trim().is_empty() => serde_json::from_str(&text)
            .map_err(|source| Error::Manifest { path: path.clone(), source })?,
        _ if skills.is_empty() => return Ok(None),
        _ => Map::new(),
    };

    let is_deeper = |entry: &&Value| {
        let relative = entry.as_str().unwrap_or("").trim_start_matches("./").trim_end_matches('/');
        relative.contains('/') && !relative.starts_with('.') && folder.join(relative).exists()
    };
    let listed = current.get("skills").and_then(Value::as_array);
    skills.extend(listed.into_iter().flatten().filter(is_deeper).cloned());

    let mut manifest = current.clone();
    manifest.insert("name".into(), "auto".into());
    manifest.insert("skills".into(), skills.into());
    Ok((manifest != current).then(|| manifest.into()))
}
