//! A repository's shared log, and who chose to write to it.
//!
//! Nothing that is committed can turn sharing on: the choice is a fact in the private store.

mod delay;
mod public;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::delay::{Delay, delay};
pub use self::public::Publisher;
pub(crate) use self::read::read_except;
pub use self::read::{Log, read};
pub use self::write::{catch_up, erase, share, share_decisions, unshared};
use crate::repo::Repo;
use crate::store::{Fact, Store};
use crate::timestamp::Timestamp;
use crate::{Result, id};

pub const FILE: &str = ".claude/skill-logs.jsonl";
/// Holds one file a session, for teams: GitHub cannot merge two appends to one file.
pub const FOLDER: &str = ".claude/skill-logs.d";

/// This user's choice to share evidence with a repository. The latest one for a project holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub id: String,
    pub timestamp: Timestamp,
    /// The main checkout.
    pub project: PathBuf,
    pub enabled: bool,
    /// Entries go to [`FOLDER`] instead of [`FILE`].
    pub team: bool,
    /// The daily job opens the pull request, instead of a workflow.
    pub scheduled: bool,
}

impl Sharing {
    /// Makes this the choice for its project, even if the clock has gone back since the last.
    pub fn save(self, store: &Store, now: Timestamp) -> Result<()> {
        let last = store.read::<Self>()?.into_iter().map(|it| it.timestamp.millis()).max();
        let timestamp = now.max(Timestamp::from_millis(last.unwrap_or(0) + 1));
        let id = id::of(&["sharing", &self.project.to_string_lossy(), &timestamp.to_string()]);
        store.append(&[Self { id, timestamp, ..self }]).map(drop)
    }

    /// The checkout, unless it was moved or deleted. A repository around it never stands in.
    pub fn repo(&self) -> Option<Repo> {
        Repo::find(&self.project).filter(|repo| repo.root == self.project)
    }

    /// Where new entries go.
    pub fn destination(&self) -> &'static Path {
        Path::new(if self.team { FOLDER } else { FILE })
    }
}

impl Fact for Sharing {
    const FILE: &'static str = "sharing.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

/// The projects that this user shares with now.
pub fn sharing(store: &Store) -> Result<Vec<Sharing>> {
    let mut all = store.read::<Sharing>()?;
    all.sort_by(|a, b| (&a.project, b.timestamp).cmp(&(&b.project, a.timestamp)));
    all.dedup_by(|a, b| a.project == b.project);
    all.retain(|sharing| sharing.enabled);
    Ok(all)
}
