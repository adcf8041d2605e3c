//! The private store: one append-only file of JSON lines for each type of fact.
//!
//! This is the only module that writes it. Reading takes no lock and creates nothing.

mod index;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::index::Index;
use crate::fact::Tombstone;
use crate::file::{self, Lock};
use crate::jsonl::{self, BadLine};
use crate::layout::Layout;
use crate::{At, Error, Result};

/// The store format that this release writes.
const FORMAT: &str = "1";

/// A lock that outlasts this many tries, this far apart, belongs to a process that is at work.
const LOCK_TRIES: usize = 100;
const LOCK_INTERVAL: Duration = Duration::from_millis(20);

/// Something that the store keeps.
pub trait Fact: Serialize + DeserializeOwned + Send {
    /// The file that holds facts of this type.
    const FILE: &'static str;

    /// Serialized as the field `id`.
    fn id(&self) -> &str;

    /// Among lines with one id, the highest revision holds.
    fn revision(&self) -> u32 {
        0
    }

    /// Whether this is worth a line, given what the store has under its id.
    fn admits(&self, stored: Option<&Self>) -> bool {
        stored.is_none()
    }

    /// The ids whose tombstones keep this fact out of the store.
    fn erased_with(&self) -> Vec<&str> {
        Vec::new()
    }
}

#[derive(Clone, Debug)]
pub struct Store {
    layout: Layout,
}

impl Store {
    /// Fails if a later release wrote the store.
    pub fn open(layout: &Layout) -> Result<Self> {
        let path = layout.private().join("format");
        match file::read_text(&path)?.as_deref().map(str::trim) {
            None | Some(FORMAT) => Ok(Self { layout: layout.clone() }),
            Some(found) => Err(Error::StoreFormat { path, found: found.to_owned() }),
        }
    }

    /// Whether anything was ever stored.
    pub fn exists(&self) -> bool {
        self.layout.private().join("format").exists()
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Every fact of a type, once each, in the order of their ids.
    pub fn read<F: Fact>(&self) -> Result<Vec<F>> {
        Ok(self.read_checked()?.0)
    }

    /// As [`Store::read`], with the lines that could not be read.
    pub fn read_checked<F: Fact>(&self) -> Result<(Vec<F>, Vec<BadLine>)> {
        let path = self.path::<F>();
        let bytes = file::read(&path)?.unwrap_or_default();
        let (facts, bad_lines) = jsonl::parse(&path, without_torn_end(&bytes), |line| {
            serde_json::from_slice(line).map_err(|error| error.to_string())
        });
        Ok((distinct(facts), bad_lines))
    }

    /// The facts whose line holds `text` as JSON spells it. Hooks cannot afford to parse the rest.
    pub fn read_containing<F: Fact>(&self, text: &str) -> Result<Vec<F>> {
        let bytes = file::read(&self.path::<F>())?.unwrap_or_default();
        let finder = memchr::memmem::Finder::new(text);
        let lines = jsonl::lines(&bytes).filter(|(_, line)| finder.find(line).is_some());
        Ok(distinct(lines.filter_map(|(_, line)| serde_json::from_slice(line).ok()).collect()))
    }

    /// Appends the facts that are new, waits for the disk, and returns them.
    pub fn append<'a, F: Fact>(&self, facts: &'a [F]) -> Result<Vec<&'a F>> {
        let added = self.append_unsynced(facts)?;
        if !added.is_empty() {
            self.sync::<F>()?;
        }
        Ok(added)
    }

    /// As [`Store::append`], for facts that can be found again after a power cut.
    pub fn append_unsynced<'a, F: Fact>(&self, facts: &'a [F]) -> Result<Vec<&'a F>> {
        if facts.is_empty() {
            return Ok(Vec::new());
        }
        let _lock = self.lock("store")?;
        let mut table = self.table::<F>()?;
        let stored = table.find::<F>(facts.iter().map(F::id))?;
        let mut added = distinct_by(facts.iter().collect(), |fact| *fact);
        added.retain(|fact| fact.admits(stored.get(fact.id())));
        if added.iter().any(|fact| !fact.erased_with().is_empty())
            && self.path::<Tombstone>().exists()
        {
            let ids = added.iter().flat_map(|fact| fact.erased_with());
            let erased = self.table::<Tombstone>()?.find::<Tombstone>(ids)?;
            added.retain(|fact| fact.erased_with().iter().all(|id| !erased.contains_key(*id)));
        }
        table.append(&added).at("write", &table.path)?;
        Ok(added)
    }

    /// Waits until the facts of a type are on the disk.
    pub fn sync<F: Fact>(&self) -> Result<()> {
        let path = self.path::<F>();
        let file = file::optional(File::open(&path)).at("read", &path)?;
        file.map_or(Ok(()), |file| file.sync_data()).at("write", &path)
    }

    /// Passes every line of a type through `erase`, which edits the fact or returns `None` to drop
    /// it. Only forgetting may do this.
    pub fn erase<F: Fact>(&self, mut erase: impl FnMut(F) -> Option<F>) -> Result<()> {
        let _lock = self.lock("store")?;
        let path = self.path::<F>();
        let Some(bytes) = file::read(&path)? else { return Ok(()) };
        let mut kept = Vec::with_capacity(bytes.len());
        for (_, line) in jsonl::lines(without_torn_end(&bytes)) {
            match serde_json::from_slice(line).map(&mut erase) {
                Ok(Some(fact)) => jsonl::push(&mut kept, &fact).at("write", &path)?,
                Err(_) if !line.is_empty() => kept.extend(line.iter().chain(b"\n")),
                _ => {}
            }
        }
        file::replace(&path, &kept)
    }

    /// Waits for the lock called `name`, creating the store if need be.
    pub fn lock(&self, name: &str) -> Result<Lock> {
        Lock::acquire(&self.lock_path(name)?)
    }

    /// Takes the lock called `name` unless another process holds on to it.
    ///
    /// A process that is killed as it starts a program leaves its locks with the child, until that
    /// has turned into the program. So one try is not enough.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let path = self.lock_path(name)?;
        for _ in 0..LOCK_TRIES {
            match Lock::try_acquire(&path)? {
                None => thread::sleep(LOCK_INTERVAL),
                lock => return Ok(lock),
            }
        }
        Ok(None)
    }

    /// Creates the private folder. Call it before writing any other file there.
    pub fn create(&self) -> Result<()> {
        let format = self.layout.private().join("format");
        if !format.exists() {
            file::create_private_folder(&self.layout.private())?;
            file::replace(&format, format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(())
    }

    /// The file that holds the facts of a type.
    pub fn path<F: Fact>(&self) -> PathBuf {
        self.layout.private().join(F::FILE)
    }

    fn lock_path(&self, name: &str) -> Result<PathBuf> {
        self.create()?;
        Ok(self.layout.private().join(format!("{name}.lock")))
    }

    fn table<F: Fact>(&self) -> Result<Table> {
        let path = self.path::<F>();
        let index_path = self.layout.cache().join(F::FILE).with_extension("index");
        file::create_private_folder(&self.layout.cache())?;
        Table::open(&path, &index_path).at("write", &path)
    }
}

/// One fact file with its index, open under the store's lock.
struct Table {
    path: PathBuf,
    file: File,
    index: Index,
}

impl Table {
    fn open(path: &Path, index_path: &Path) -> io::Result<Self> {
        let file = jsonl::open(path)?;
        let index = match Index::open(index_path, &file)? {
            Some(index) => index,
            None => {
                let bytes = std::fs::read(path)?;
                let whole = without_torn_end(&bytes);
                file.set_len(whole.len() as u64)?;
                Index::build(index_path, &file, whole)?
            }
        };
        Ok(Self { path: path.to_owned(), file, index })
    }

    /// The stored facts that have one of `ids`.
    fn find<'a, F: Fact>(
        &self,
        ids: impl Iterator<Item = &'a str>,
    ) -> Result<FxHashMap<String, F>> {
        let mut reader = BufReader::with_capacity(1024, &self.file);
        let mut line = Vec::new();
        let mut facts = Vec::new();
        for offset in self.index.offsets(ids).at("read", &self.path)? {
            line.clear();
            reader.seek(SeekFrom::Start(offset)).at("read", &self.path)?;
            reader.read_until(b'\n', &mut line).at("read", &self.path)?;
            facts.extend(serde_json::from_slice::<F>(jsonl::trim(&line)));
        }
        Ok(distinct(facts).into_iter().map(|fact| (fact.id().to_owned(), fact)).collect())
    }

    fn append<F: Fact>(&mut self, facts: &[&F]) -> io::Result<()> {
        if facts.is_empty() {
            return Ok(());
        }
        let mut lines = Vec::new();
        let mut entries = Vec::new();
        for fact in facts {
            entries.push((fact.id(), lines.len() as u64));
            jsonl::push(&mut lines, fact)?;
        }
        let start = jsonl::append(&self.file, &lines)?;
        // The facts are safe by now. An index that could not follow is rebuilt by the next writer.
        let _ = self.index.extend(&self.file, entries.into_iter().map(|(id, at)| (id, start + at)));
        Ok(())
    }
}

/// Leaves out the start of a line whose writer was killed or is still writing.
fn without_torn_end(bytes: &[u8]) -> &[u8] {
    let (whole, last) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1));
    match serde_json::from_slice::<serde_json::Value>(last) {
        Err(error) if error.is_eof() => whole,
        _ => bytes,
    }
}

/// Keeps one fact for each id, whatever the order in which they came.
pub fn distinct<F: Fact>(facts: Vec<F>) -> Vec<F> {
    distinct_by(facts, |fact| fact)
}

fn distinct_by<T, F: Fact>(items: Vec<T>, fact: impl Fn(&T) -> &F) -> Vec<T> {
    // Facts are large, so their positions are sorted instead.
    let mut order: Vec<(&str, usize)> = items.iter().map(|item| fact(item).id()).zip(0..).collect();
    order.sort_unstable();
    let rank = |at: usize| (fact(&items[at]).revision(), serde_json::to_vec(fact(&items[at])).ok());
    let winners: Vec<usize> = order
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(|same| match same {
            [(_, only)] => Some(*only),
            _ => same.iter().map(|&(_, at)| at).max_by_key(|&at| rank(at)),
        })
        .collect();
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    winners.into_iter().filter_map(|at| items[at].take()).collect()
}
