//! A disposable index from ids to line offsets, so that appending need not read the store.
//!
//! It is a header and then 16-byte entries. The header names the length and modification time of
//! the fact file that it describes, and is written last; after a crash or an edit by hand it no
//! longer matches, and the index is rebuilt.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::{id, jsonl};

const HEADER_BYTES: usize = 24;
const ENTRY_BYTES: usize = 16;

/// How much of the index is in memory at once.
const BUFFER_BYTES: usize = 2048 * ENTRY_BYTES;

/// Far more than the number of keys that one session looks for.
const ENDINGS: usize = 1 << 12;

pub(super) struct Index(File);

impl Index {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().read(true).write(true).create(true).truncate(false).open(path).map(Self)
    }

    pub fn describes(&mut self, facts: &File) -> io::Result<bool> {
        let mut found = [0; HEADER_BYTES];
        Ok(self.0.read_exact(&mut found).is_ok() && found[..] == self.header(facts)?)
    }

    pub fn rebuild(&mut self, facts: &File, bytes: &[u8]) -> io::Result<()> {
        #[derive(Deserialize)]
        struct Line<'a> {
            #[serde(borrow)]
            id: Cow<'a, str>,
        }
        self.0.set_len(0)?;
        self.0.set_len(HEADER_BYTES as u64)?;
        let entries = jsonl::lines(bytes).filter_map(|(offset, line)| {
            Some((serde_json::from_slice::<Line>(line).ok()?.id, offset as u64))
        });
        self.extend(facts, entries)
    }

    /// Records lines that were just added to `facts`.
    pub fn extend(
        &mut self,
        facts: &File,
        entries: impl Iterator<Item = (impl AsRef<str>, u64)>,
    ) -> io::Result<()> {
        let bytes: Vec<u8> = entries
            .flat_map(|(id, offset)| [id::key(id.as_ref()), offset])
            .flat_map(u64::to_le_bytes)
            .collect();
        self.0.seek(SeekFrom::End(0))?;
        self.0.write_all(&bytes)?;
        let header = self.header(facts)?;
        self.0.rewind()?;
        self.0.write_all(&header)
    }

    /// The offsets of the lines whose id has one of `keys`.
    pub fn offsets(&mut self, keys: &FxHashSet<u64>) -> io::Result<Vec<u64>> {
        let mut left = (self.0.metadata()?.len() as usize).saturating_sub(HEADER_BYTES);
        let mut buffer = vec![0; left.min(BUFFER_BYTES)];
        let mut offsets = Vec::new();
        // A key's last bits rule out most entries, for far less than a lookup in the set.
        let mut endings = [false; ENDINGS];
        keys.iter().for_each(|key| endings[*key as usize % ENDINGS] = true);
        self.0.seek(SeekFrom::Start(HEADER_BYTES as u64))?;
        while left > 0 {
            let chunk = &mut buffer[..left.min(BUFFER_BYTES)];
            self.0.read_exact(chunk)?;
            left -= chunk.len();
            for [key, offset] in chunk.as_chunks::<8>().0.as_chunks::<2>().0 {
                let key = u64::from_le_bytes(*key);
                if endings[key as usize % ENDINGS] && keys.contains(&key) {
                    offsets.push(u64::from_le_bytes(*offset));
                }
            }
        }
        Ok(offsets)
    }

    fn header(&self, facts: &File) -> io::Result<Vec<u8>> {
        let metadata = facts.metadata()?;
        let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let fields = [metadata.len(), modified.as_nanos() as u64, self.0.metadata()?.len()];
        Ok(fields.into_iter().flat_map(u64::to_le_bytes).collect())
    }
}
