//! The one listed skill through which Claude finds the auto skills that left the listing.
//!
//! Like the manifest, it is derived: it is written whole, and is no part of any change.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use skilllog_core::auto::{self, AutoSkill, INDEX_SKILL};
use skilllog_core::fact::Scope;
use skilllog_core::file;
use skilllog_core::layout::Layout;
use skilllog_core::skill::{FILE_NAME, catalog, frontmatter};
use skilllog_core::text::{excerpt, inert};
use skilllog_host::failure;

use crate::library::Library;

/// Tells our index from a person's skill of the same name, and fails the ownership test.
const AUTHOR: &str = "skilllog";
const DESCRIPTION: &str = "Finds procedures saved from earlier sessions that are not in this \
    list. Use before a multi-step task or after a puzzling error, when no listed skill fits.";
/// A longer description is cut, since the whole index is sent whenever it is used.
const MAX_DESCRIPTION_CHARS: usize = 300;

/// Brings the index skill and the manifest in step with the library. Hold the editor.
pub(crate) fn sync(library: &Library) -> Result<()> {
    let written = write(library);
    auto::sync_manifest(&library.layout)?;
    written
}

pub(crate) fn is_index(skill: &AutoSkill) -> bool {
    skill.name == INDEX_SKILL && skill.frontmatter.get("author") == Some(AUTHOR)
}

/// The index skill as the listing would have it.
pub(crate) fn described(layout: &Layout) -> catalog::Skill {
    let (name, head) = (format!("{}{INDEX_SKILL}", catalog::AUTO_PREFIX), head());
    let keys = frontmatter::read(head.as_bytes());
    catalog::Skill::parsed(name, Scope::Auto, path(layout), head.as_bytes(), keys)
}

fn write(library: &Library) -> Result<()> {
    let path = path(&library.layout);
    let lines = library.unlisted().map(|skill| {
        let description = excerpt(&skill.description, MAX_DESCRIPTION_CHARS);
        let file = library.layout.abbreviate(&skill.source.file);
        let line = format!("{}: {description} ({file})", skill.name);
        format!("- {}\n", inert::line(&line))
    });
    let lines: String = lines.collect();
    match (library.index_name_is_taken(), lines.is_empty()) {
        (true, true) => Ok(()),
        (true, false) => Err(failure(
            format_args!("{} is in the way of the index of typed-only skills", path.display()),
            "rename that skill's folder",
        )),
        (false, true) => {
            file::remove_temporary(&path);
            file::remove(&path)?;
            // The folder stays if someone keeps other files in it.
            let _ = path.parent().map(fs::remove_dir);
            Ok(())
        }
        (false, false) => Ok(file::update(&path, format!("{}{lines}", head()).as_bytes())?),
    }
}

fn head() -> String {
    format!(
        "---\nname: {INDEX_SKILL}\ndescription: {DESCRIPTION}\nauthor: {AUTHOR}\n---\n\n\
         <!-- Written by skill-curator. Edits are overwritten. -->\n\n\
         The Skill tool cannot call these skills. If one fits the task, read its file and follow \
         it.\nIf none does, carry on without one.\n\n"
    )
}

fn path(layout: &Layout) -> PathBuf {
    layout.auto_skills().join(INDEX_SKILL).join(FILE_NAME)
}
