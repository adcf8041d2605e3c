//! The folder of skills that Claude wrote, and its archive.
//!
//! Changes are returned as plans for [`change::Editor`](crate::change::Editor). The manifest is
//! derived from the folder, so [`sync_manifest`] follows every change and every undo.

mod draft;
mod gate;
mod manifest;
mod refusal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::change::{Edit, Plan};
use crate::fact::Scope;
use crate::layout::Layout;
use crate::skill::catalog::{self, AUTO_PREFIX, Skill};
use crate::skill::frontmatter::{self, Frontmatter};
use crate::store::Fact;
use crate::timestamp::Timestamp;
use crate::{At, Result, file, skill};
pub use draft::Draft;
pub use gate::{Admission, Request, Verdict, judge, save};
pub use manifest::{manifest_is_current, manifest_path, sync_manifest};
pub use refusal::Refusal;

/// The curator's skill that names the auto skills which are out of the listing.
pub const INDEX_SKILL: &str = "skill-index";

/// The frontmatter key that takes a skill out of the listing.
pub const UNLISTED_KEY: &str = "disable-model-invocation";

/// The lock that keeps the harvester and the curator apart.
pub const LOCK: &str = "library";

/// Separates a name from the number that tells its copies in the archive apart.
const COPY_MARK: char = '~';

/// A skill in the auto folder or its archive, whoever wrote it.
#[derive(Clone, Debug)]
pub struct AutoSkill {
    /// The name of its folder when it is not archived.
    pub name: String,
    pub folder: PathBuf,
    pub file: PathBuf,
    /// Empty if the file cannot be read.
    pub bytes: Vec<u8>,
    pub frontmatter: Frontmatter,
    pub is_archived: bool,
    /// The one test of whether we may change it: a top-level `author: auto`, and no link, since
    /// what a link leads to is not in the auto folder.
    pub is_ours: bool,
}

/// Where an auto skill came from, or what asked for it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub id: String,
    pub timestamp: Timestamp,
    /// The canonical name.
    pub skill: String,
    pub tier: Tier,
    pub sessions: Vec<String>,
    /// The skill was there already, stale or archived.
    pub revived: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    /// Claude saved it while working.
    Session,
    Harvest,
}

impl Fact for Origin {
    const FILE: &'static str = "origins.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

pub fn archive_folder(layout: &Layout) -> PathBuf {
    layout.auto_skills().join(".archive")
}

/// Hands out free places in the archive, which it reads once however many are needed.
#[derive(Clone, Debug)]
pub struct Archive {
    folder: PathBuf,
    /// The number of the latest copy, by lower-case name.
    latest: FxHashMap<String, u64>,
}

impl Archive {
    pub fn read(layout: &Layout) -> Self {
        let folder = archive_folder(layout);
        let mut latest = FxHashMap::<String, u64>::default();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let folder_name = entry.file_name().to_string_lossy().to_lowercase();
            let (name, copy) = split_copy(&folder_name);
            let latest = latest.entry(name.to_owned()).or_default();
            *latest = copy.max(*latest);
        }
        Self { folder, latest }
    }

    /// The place for the next copy of `name`.
    pub fn reserve(&mut self, name: &str) -> PathBuf {
        let copy = self.latest.entry(name.to_lowercase()).or_default();
        *copy += 1;
        // A name that itself looks numbered gets a number too, or it would lose its ending.
        match *copy == 1 && split_copy(name).0 == name {
            true => self.folder.join(name),
            false => self.folder.join(format!("{name}{COPY_MARK}{copy}")),
        }
    }
}

/// The skills in the folder by name, then those in the archive by name, the latest copy first.
pub fn list(layout: &Layout) -> Result<Vec<AutoSkill>> {
    let mut skills = Vec::new();
    for (parent, is_archived) in [(layout.auto_skills(), false), (archive_folder(layout), true)] {
        let mut found = skill_files(&parent)?;
        if is_archived {
            found.sort_by_cached_key(|(folder, _)| {
                let (name, copy) = split_copy(folder);
                (name.to_owned(), std::cmp::Reverse(copy))
            });
        }
        skills.extend(found.into_iter().map(|(folder_name, file)| {
            let bytes = skill::read(&file).unwrap_or_default();
            let frontmatter = frontmatter::read(&bytes);
            let folder = parent.join(&folder_name);
            let is_linked = folder.is_symlink() || file.is_symlink();
            let is_ours = frontmatter.get("author") == Some("auto") && !is_linked;
            let name = if is_archived { split_copy(&folder_name).0.into() } else { folder_name };
            AutoSkill { name, folder, file, bytes, frontmatter, is_archived, is_ours }
        }));
    }
    Ok(skills)
}

/// The skills that a new one must not repeat: those of a session in `cwd`, then the archived ones
/// among `listed`. The index is none of them.
pub fn known_skills(layout: &Layout, cwd: Option<&Path>, listed: &[AutoSkill]) -> Vec<Skill> {
    let mut skills = catalog::all(layout, cwd);
    skills.extend(listed.iter().filter(|it| it.is_archived).map(AutoSkill::described));
    skills.retain(|skill| skill.name.strip_prefix(AUTO_PREFIX) != Some(INDEX_SKILL));
    skills
}

impl AutoSkill {
    /// The skill as the catalog would have it.
    pub fn described(&self) -> Skill {
        let (name, file) = (self.canonical_name(), self.file.clone());
        Skill::parsed(name, Scope::Auto, file, &self.bytes, self.frontmatter.clone())
    }

    /// The name in facts and in Claude Code, such as `auto:rotate-logs`.
    pub fn canonical_name(&self) -> String {
        format!("{AUTO_PREFIX}{}", self.name)
    }

    /// Tells one copy in the archive from the others, as in `rotate-logs~1`.
    pub fn numbered_name(&self) -> String {
        let folder_name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        format!("{}{COPY_MARK}{}", self.name, split_copy(&folder_name).1)
    }

    pub fn is_stale(&self) -> bool {
        self.frontmatter.get("status").is_some_and(|status| status.eq_ignore_ascii_case("stale"))
    }

    /// Moves the folder, unchanged, to a free place in the archive.
    pub fn plan_archive(&self, archive: &mut Archive) -> Plan {
        let to = archive.reserve(&self.name);
        self.plan("archive", vec![Edit::Move { from: self.folder.clone(), to }])
    }

    /// Makes the skill active and listed again, out of the archive if it is there.
    ///
    /// The recorded change says when, which restarts the skill's idle time.
    pub fn plan_restore(&self, layout: &Layout) -> Plan {
        let mut edits = Vec::new();
        if self.is_archived {
            let to = layout.auto_skills().join(&self.name);
            edits.push(Edit::Move { from: self.folder.clone(), to });
        }
        let active = frontmatter::set(&self.bytes, "status", "active");
        let after = active.map(|bytes| frontmatter::remove(&bytes, UNLISTED_KEY)).ok();
        if after.as_ref().is_some_and(|after| self.is_ours && *after != self.bytes) {
            let path = self.restored_file(layout);
            edits.push(Edit::Write { path, before: Some(self.bytes.clone()), after });
        }
        self.plan("restore", edits)
    }

    fn restored_file(&self, layout: &Layout) -> PathBuf {
        layout.auto_skills().join(&self.name).join(self.file.file_name().unwrap_or_default())
    }

    fn plan(&self, summary: &str, edits: Vec<Edit>) -> Plan {
        Plan { skill: self.canonical_name(), summary: summary.to_owned(), edits, ..Plan::default() }
    }
}

/// The name and the skill file of each folder in `parent` that has one, sorted.
fn skill_files(parent: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in file::optional(parent.read_dir()).at("read", parent)?.into_iter().flatten() {
        let entry = entry.at("read", parent)?;
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'));
        found.extend(name.and_then(|name| Some((name, skill::file_in(&entry.path())?))));
    }
    found.sort();
    Ok(found)
}

fn split_copy(folder_name: &str) -> (&str, u64) {
    let numbered = folder_name.rsplit_once(COPY_MARK);
    let numbered = numbered.and_then(|(name, copy)| Some((name, copy.parse::<u32>().ok()?.into())));
    numbered.unwrap_or((folder_name, 1))
}
