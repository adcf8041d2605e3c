//! Carries a skill's lessons into its fork when the model calls a `context: fork` skill.
//!
//! The hook before the call knows the skill but cannot reach the fork, and the hook at the fork's
//! start can reach it but is not told the skill. A note in the cache joins the two.

use std::path::{Path, PathBuf};

use anyhow::Result;
use skilllog_core::skill::catalog::{self, Skill};
use skilllog_core::store::Store;
use skilllog_core::{file, handover, id};

/// Leaves a note for the next subagent of `turn`, if the skill forks and has lessons.
pub fn expect(store: &Store, turn: &str, name: &str, cwd: &Path) -> Result<()> {
    if handover::text(store, name, cwd)?.is_none() {
        return Ok(());
    }
    let found = catalog::resolve(store.layout(), name, None, cwd);
    let skill = found.file.map(|file| Skill::load(found.name, found.scope, file));
    if skill.is_some_and(|it| it.frontmatter.get("context") == Some("fork")) {
        file::replace_unsynced(&note(store, turn), name.as_bytes())?;
    }
    Ok(())
}

/// The skill that a starting subagent runs, if it is an expected fork.
pub fn take(store: &Store, turn: &str) -> Result<Option<String>> {
    let note = note(store, turn);
    let name = file::read_text(&note)?;
    if name.is_some() {
        file::remove(&note)?;
    }
    Ok(name)
}

fn note(store: &Store, turn: &str) -> PathBuf {
    store.layout().cache().join("forks").join(id::of(&[turn]))
}
