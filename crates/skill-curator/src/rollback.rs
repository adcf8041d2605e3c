//! Puts the skills of a snapshot back as they were, and loses nothing that came later.
//!
//! A skill made since the snapshot stays. One that was edited since goes to the archive whole
//! before the snapshot's version takes its place.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashMap;
use skilllog_core::At;
use skilllog_core::auto::{self, INDEX_SKILL, UNLISTED_KEY};
use skilllog_core::change::{Edit, Plan};
use skilllog_core::layout::Layout;
use skilllog_core::skill::{self, catalog::AUTO_PREFIX, frontmatter};
use skilllog_core::text::one_line;
use skilllog_host::failure;
use walkdir::WalkDir;

use crate::library::Library;
use crate::skill::{PINNED_KEY, Skill};
use crate::snapshot::{self, Snapshot};

/// The changes that bring a snapshot back.
#[derive(Default)]
pub(crate) struct Rollback {
    pub plans: Vec<Plan>,
    /// What to move from the unpacked snapshot into the archive first. The changes take it from
    /// there, so that undoing them has somewhere safe to put it.
    arrivals: Vec<(PathBuf, PathBuf)>,
    /// What differs from the snapshot and stays, since it is not the curator's.
    pub left_alone: Vec<String>,
}

/// The latest snapshot that answers to `name`.
pub(crate) fn find(layout: &Layout, name: &str) -> Result<Snapshot> {
    let found = snapshot::list(layout)?.into_iter().rfind(|it| it.answers_to(name));
    let message = format!("there is no snapshot {}", one_line(name));
    found.ok_or_else(|| failure(message, "`skill-curator rollback` lists them"))
}

pub(crate) fn plan(library: &mut Library, unpacked: &Path) -> Result<Rollback> {
    let mut versions = FxHashMap::<&str, Vec<&Skill>>::default();
    for skill in &library.skills {
        versions.entry(&skill.source.name).or_default().push(skill);
    }
    let mut rollback = Rollback::default();
    for saved in snapshot::entries(unpacked)? {
        let file_name = saved.file_name().expect("a folder's entry has a name");
        let (name, place) =
            (file_name.to_string_lossy(), library.layout.auto_skills().join(file_name));
        let is_there = place.symlink_metadata().is_ok();
        if name == INDEX_SKILL || (is_there && same(&place, &saved, |bytes| bytes)?) {
            continue;
        }
        let versions = versions.remove(&*name).unwrap_or_default();
        let current = versions.first().filter(|it| !it.is_archived());
        if is_there && current.is_none() {
            rollback.left_alone.push(name.into_owned());
            continue;
        }
        let mut twin = None;
        for version in &versions {
            if twin.is_none() && same(&version.source.folder, &saved, without_our_keys)? {
                twin = Some(&version.source);
            }
        }

        let from = twin.map(|it| it.folder.clone()).unwrap_or_else(|| {
            let from = library.archive.reserve(&name);
            rollback.arrivals.push((saved.clone(), from.clone()));
            from
        });
        let mut summary = "roll back".to_owned();
        let mut edits = Vec::new();
        if from != place {
            if is_there {
                let to = library.archive.reserve(&name);
                let kept = to.strip_prefix(library.layout.auto_skills()).unwrap_or(&to);
                summary += &format!(", keeping the later version in {}", kept.display());
                edits.push(Edit::Move { from: place.clone(), to });
            }
            edits.push(Edit::Move { from, to: place.clone() });
        }
        if let Some(twin) = twin {
            let file_name = twin.file.file_name().expect("a skill file has a name");
            let after = skill::read(&saved.join(file_name)).filter(|it| *it != twin.bytes);
            let (path, before) = (place.join(file_name), Some(twin.bytes.clone()));
            edits.extend(after.is_some().then_some(Edit::Write { path, before, after }));
        }
        let skill = format!("{AUTO_PREFIX}{name}");
        rollback.plans.push(Plan { skill, summary, edits, ..Plan::default() });
    }
    Ok(rollback)
}

impl Rollback {
    /// Call it before making the changes. If they never follow, the archive has spare copies.
    pub fn stage(&self, layout: &Layout) -> Result<()> {
        let archive = auto::archive_folder(layout);
        for (from, to) in &self.arrivals {
            fs::create_dir_all(&archive).at("create", &archive)?;
            fs::rename(from, to).at("create", to)?;
        }
        Ok(())
    }
}

fn without_our_keys(bytes: Vec<u8>) -> Vec<u8> {
    let keys = ["status", UNLISTED_KEY, PINNED_KEY];
    keys.into_iter().fold(bytes, |bytes, key| frontmatter::remove(&bytes, key))
}

/// Whether two trees have the same names, modes, links and bytes, with their skill files
/// compared through `view`.
fn same(a: &Path, b: &Path, view: impl Fn(Vec<u8>) -> Vec<u8>) -> Result<bool> {
    let describe = |root: &Path| -> io::Result<Vec<_>> {
        let skill_file = skill::file_in(root);
        let walk = WalkDir::new(root).follow_root_links(false).sort_by_file_name();
        let entries = walk.into_iter().map(|entry| {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type());
            let bytes = if kind.is_file() { fs::read(path)? } else { Vec::new() };
            let bytes = if Some(path) == skill_file.as_deref() { view(bytes) } else { bytes };
            let name = path.strip_prefix(root).map(Path::to_owned).ok();
            Ok((name, entry.metadata()?.permissions(), fs::read_link(path).ok(), bytes))
        });
        entries.collect()
    };
    Ok(describe(a).at("read", a)? == describe(b).at("read", b)?)
}
