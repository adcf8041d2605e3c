//! What this machine last heard of a project's pull requests.
//!
//! It is replaced as a whole, and is no fact in the store, since a pull request can be reopened.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Entry;
use crate::store::Store;
use crate::{At, Result, file, id};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PullRequests {
    /// The lessons of the one that is open.
    pub open: Vec<Entry>,
    /// The lessons of those that were closed, or merged and pulled.
    pub settled: Vec<Entry>,
    /// The lessons of those that were merged, and are yet to reach this checkout.
    pub unpulled: Vec<Entry>,
}

impl PullRequests {
    pub(crate) fn load(store: &Store, project: &Path) -> Result<Self> {
        Self::read(&path(store, project))
    }

    pub fn save(&self, store: &Store, project: &Path) -> Result<()> {
        let path = path(store, project);
        store.create()?;
        file::replace(&path, &serde_json::to_vec(self).map_err(Into::into).at("write", &path)?)
    }

    /// The ids of the evidence that any pull request cites, also in a project where `--pr` was
    /// only run by hand.
    pub(crate) fn cited(store: &Store) -> Result<FxHashSet<String>> {
        let folder = folder(store);
        let mut cited = FxHashSet::default();
        for file in file::optional(folder.read_dir()).at("read", &folder)?.into_iter().flatten() {
            let Self { open, settled, unpulled } = Self::read(&file.at("read", &folder)?.path())?;
            cited
                .extend([open, settled, unpulled].into_iter().flatten().flat_map(|it| it.evidence));
        }
        Ok(cited)
    }

    fn read(path: &Path) -> Result<Self> {
        // The next daily job replaces a damaged file.
        Ok(serde_json::from_slice(&file::read(path)?.unwrap_or_default()).unwrap_or_default())
    }
}

fn path(store: &Store, project: &Path) -> PathBuf {
    folder(store).join(id::of(&[project.as_os_str().as_encoded_bytes()])).with_extension("json")
}

fn folder(store: &Store) -> PathBuf {
    store.layout().private().join("pull-requests")
}
