//! What this machine last heard of a project's merged and closed pull requests.
//!
//! It is replaced as a whole, and is no fact in the store, since a pull request can be reopened.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::store::Store;
use crate::{At, Result, file, id};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    /// The lessons of those that were closed, or merged and pulled.
    pub settled: Vec<Entry>,
    /// The lessons of those that were merged, and are yet to reach this checkout.
    pub unpulled: Vec<Entry>,
}

impl Finished {
    pub fn load(store: &Store, project: &Path) -> Result<Self> {
        let bytes = file::read(&path(store, project))?.unwrap_or_default();
        // The next daily job replaces a damaged file.
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    pub fn save(&self, store: &Store, project: &Path) -> Result<()> {
        let path = path(store, project);
        store.create()?;
        file::replace(&path, &serde_json::to_vec(self).map_err(Into::into).at("write", &path)?)
    }
}

fn path(store: &Store, project: &Path) -> PathBuf {
    let name = id::of(&[project.as_os_str().as_encoded_bytes()]);
    store.layout().private().join("pull-requests").join(name).with_extension("json")
}
