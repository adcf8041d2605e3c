//! A disposable index from ids to line offsets, so that appending need not read the store.
//!
//! It is a stamp, a directory and then entries. The directory tells where each bucket of the sorted
//! entries ends, and the latest entries follow those unsorted. The stamp names the length and
//! modification time of the fact file that it describes, and is written last; after a crash or an
//! edit by hand it no longer matches, and the index is rebuilt.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::Deserialize;

use crate::{id, jsonl};

/// Opens the stamp. It changes with the layout.
const MAGIC: u64 = u64::from_le_bytes(*b"skindex2");
/// One for each first byte of a key.
const BUCKETS: usize = 256;
/// With more unsorted entries than this, all are sorted again.
const MAX_UNSORTED: usize = 2048;

const STAMP_BYTES: usize = size_of::<[u64; 4]>();
const HEADER_BYTES: usize = STAMP_BYTES + size_of::<[u64; BUCKETS]>();

/// An id's key, and the offset of its line.
type Entry = [u64; 2];

pub(super) struct Index {
    file: File,
    /// The number of entries up to the end of each bucket.
    ends: Vec<u64>,
    count: u64,
}

impl Index {
    /// Returns `None` unless the index at `path` describes `facts`.
    pub fn open(path: &Path, facts: &File) -> io::Result<Option<Self>> {
        let file = open(path)?;
        let Some(bytes) = file.metadata()?.len().checked_sub(HEADER_BYTES as u64) else {
            return Ok(None);
        };
        let mut header = [0; HEADER_BYTES];
        file.read_exact_at(&mut header, 0)?;
        let (stamp, directory) = header.split_at(STAMP_BYTES);
        let index =
            Self { file, ends: decode(directory), count: bytes / size_of::<Entry>() as u64 };
        let is_sound = index.ends.is_sorted() && index.unsorted().start <= index.count;
        Ok((is_sound && stamp == index.stamp(facts)?).then_some(index))
    }

    /// Indexes `facts`, which holds `bytes`.
    pub fn build(path: &Path, facts: &File, bytes: &[u8]) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Line<'a> {
            #[serde(borrow)]
            id: Cow<'a, str>,
        }
        let mut index = Self { file: open(path)?, ends: vec![0; BUCKETS], count: 0 };
        index.file.set_len(0)?;
        index.file.set_len(HEADER_BYTES as u64)?;
        let lines = jsonl::lines(bytes).filter_map(|(offset, line)| {
            Some((serde_json::from_slice::<Line>(line).ok()?.id, offset as u64))
        });
        index.extend(facts, lines)?;
        Ok(index)
    }

    /// Records the ids and offsets of lines that were just added to `facts`.
    pub fn extend(
        &mut self,
        facts: &File,
        lines: impl Iterator<Item = (impl AsRef<str>, u64)>,
    ) -> io::Result<()> {
        let entries: Vec<Entry> =
            lines.map(|(id, offset)| [id::key(id.as_ref()), offset]).collect();
        self.file.write_all_at(&encode(entries.as_flattened()), position(self.count))?;
        self.count += entries.len() as u64;
        if self.count - self.unsorted().start > MAX_UNSORTED as u64 {
            self.sort()?;
        }
        self.file.write_all_at(&self.stamp(facts)?, 0)
    }

    /// The offsets of the lines that may have one of `ids`, in order.
    pub fn offsets<'a>(&self, ids: impl Iterator<Item = &'a str>) -> io::Result<Vec<u64>> {
        let mut keys: Vec<u64> = ids.map(id::key).collect();
        keys.sort_unstable();
        let buckets = keys.chunk_by(|a, b| bucket(*a) == bucket(*b)).map(|same| {
            let bucket = bucket(same[0]);
            (bucket.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[bucket], same)
        });
        let mut offsets = Vec::new();
        for (entries, keys) in buckets.chain([(self.unsorted(), &*keys)]) {
            let found =
                self.read(entries)?.into_iter().filter(|[key, _]| keys.binary_search(key).is_ok());
            offsets.extend(found.map(|[_, offset]| offset));
        }
        offsets.sort_unstable();
        Ok(offsets)
    }

    fn sort(&mut self) -> io::Result<()> {
        let mut entries = self.read(0..self.count)?;
        // The stable sort makes use of the part that is in order.
        entries.sort();
        for (number, end) in self.ends.iter_mut().enumerate() {
            *end = entries.partition_point(|[key, _]| bucket(*key) <= number) as u64;
        }
        let bytes = encode(&[&self.ends, entries.as_flattened()].concat());
        self.file.write_all_at(&bytes, STAMP_BYTES as u64)
    }

    fn unsorted(&self) -> Range<u64> {
        self.ends[BUCKETS - 1]..self.count
    }

    fn read(&self, entries: Range<u64>) -> io::Result<Vec<Entry>> {
        let mut bytes = vec![0; (position(entries.end) - position(entries.start)) as usize];
        self.file.read_exact_at(&mut bytes, position(entries.start))?;
        Ok(bytes
            .as_chunks::<8>()
            .0
            .as_chunks()
            .0
            .iter()
            .map(|it| it.map(u64::from_le_bytes))
            .collect())
    }

    fn stamp(&self, facts: &File) -> io::Result<Vec<u8>> {
        let metadata = facts.metadata()?;
        let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(encode(&[MAGIC, metadata.len(), modified.as_nanos() as u64, self.count]))
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn bucket(key: u64) -> usize {
    key.to_be_bytes()[0].into()
}

fn position(entry: u64) -> u64 {
    HEADER_BYTES as u64 + entry * size_of::<Entry>() as u64
}

fn encode(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn decode(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}
