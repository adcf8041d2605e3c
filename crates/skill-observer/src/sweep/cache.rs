//! Remembers which transcripts have been swept. Deleting it only costs time.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skilllog_core::fact::{Activity, Evidence, Run, SkillRead};
use skilllog_core::store::Store;
use skilllog_core::transcript::history::Entry;
use skilllog_core::{Result, file, id};

/// The number of unreadable lines in each swept transcript, by [`key`].
pub type Swept = BTreeMap<String, usize>;

#[derive(Serialize, Deserialize)]
struct Cache {
    /// Another release may find more in the same transcripts.
    release: String,
    /// A fact file that has shrunk may have lost what was swept into it.
    fact_bytes: [u64; 4],
    swept: Swept,
}

/// Changes whenever the transcript does.
pub fn key(entry: &Entry) -> String {
    let path = entry.path.as_os_str().as_encoded_bytes();
    id::of(&[path, &entry.bytes.to_le_bytes(), &entry.modified.millis().to_le_bytes()])
}

pub fn load(store: &Store) -> Swept {
    let cache =
        fs::read(path(store)).ok().and_then(|bytes| serde_json::from_slice::<Cache>(&bytes).ok());
    cache
        .filter(|cache| cache.release == env!("CARGO_PKG_VERSION"))
        .filter(|cache| {
            cache.fact_bytes.iter().zip(fact_bytes(store)).all(|(then, now)| *then <= now)
        })
        .map(|cache| cache.swept)
        .unwrap_or_default()
}

pub fn save(store: &Store, swept: Swept) -> Result<()> {
    let cache = Cache {
        release: env!("CARGO_PKG_VERSION").to_owned(),
        fact_bytes: fact_bytes(store),
        swept,
    };
    store.create()?;
    file::replace_unsynced(
        &path(store),
        &serde_json::to_vec(&cache).expect("the cache is plain data"),
    )
}

fn fact_bytes(store: &Store) -> [u64; 4] {
    [
        store.path::<Run>(),
        store.path::<Evidence>(),
        store.path::<Activity>(),
        store.path::<SkillRead>(),
    ]
    .map(|path| fs::metadata(path).map_or(0, |metadata| metadata.len()))
}

fn path(store: &Store) -> PathBuf {
    store.layout().cache().join("swept.json")
}
