//! Copies of the auto folder, each one tar file, so that links and modes are kept and a snapshot
//! is either whole or not there.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use skilllog_core::layout::Layout;
use skilllog_core::{At, Result, file};
use tempfile::TempDir;
use time::Date;
use walkdir::WalkDir;

const EXTENSION: &str = ".tar";
/// Begins the names of half-written and unpacked snapshots.
const SCRATCH_PREFIX: &str = ".scratch-";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Snapshot {
    /// The date and the number, as in `2027-01-31_12`.
    pub name: String,
    pub path: PathBuf,
    /// Counts the snapshots, since dates can tie or go back.
    #[serde(skip)]
    number: u64,
}

/// The snapshots, oldest first.
pub fn list(layout: &Layout) -> Result<Vec<Snapshot>> {
    let mut snapshots: Vec<Snapshot> =
        entries(&folder(layout))?.into_iter().filter_map(Snapshot::at).collect();
    snapshots.sort_by_key(|snapshot| snapshot.number);
    Ok(snapshots)
}

/// Saves everything in the auto folder but its dotted names, which are derived or are the archive
/// and the snapshots. The caller holds the library's lock.
pub(crate) fn take(layout: &Layout, date: Date) -> Result<Snapshot> {
    let folder = folder(layout);
    fs::create_dir_all(&folder).at("create", &folder)?;
    let number = list(layout)?.last().map_or(1, |last| last.number.saturating_add(1));
    let name = format!("{date}_{number}");
    let path = folder.join(format!("{name}{EXTENSION}"));

    let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempfile_in(&folder);
    let scratch = scratch.at("write", &path)?;
    let mut builder = tar::Builder::new(BufWriter::with_capacity(1 << 16, scratch.as_file()));
    builder.follow_symlinks(false);
    builder.sparse(false);
    let root = layout.auto_skills();
    let is_saved = |entry: &walkdir::DirEntry| entry.depth() > 1 || !is_dotted(entry.path());
    for entry in WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_saved) {
        let entry = entry.map_err(io::Error::from).at("read", &root)?;
        let (source, kind) = (entry.path(), entry.file_type());
        if kind.is_file() || kind.is_dir() || kind.is_symlink() {
            let inside = source.strip_prefix(&root).expect("the walk stays under its root");
            builder.append_path_with_name(source, inside).at("save a snapshot of", source)?;
        }
    }
    builder.into_inner().and_then(|mut writer| writer.flush()).at("write", &path)?;
    scratch.as_file().sync_all().at("write", &path)?;
    scratch.persist(&path).map_err(io::Error::from).at("write", &path)?;
    Ok(Snapshot { name, path, number })
}

/// Removes all but the newest `keep`.
pub(crate) fn prune(layout: &Layout, keep: usize) -> Result<()> {
    list(layout)?.iter().rev().skip(keep).try_for_each(|snapshot| file::remove(&snapshot.path))
}

impl Snapshot {
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_suffix(EXTENSION)?.to_owned();
        let number = name.split_once('_')?.1.parse().ok()?;
        Some(Self { name, path, number })
    }

    /// Whether a person means this one by `text`: its name, its file or its date.
    pub fn answers_to(&self, text: &str) -> bool {
        self.name == text
            || self.path.ends_with(text)
            || self.name.split_once('_').is_some_and(|(date, _)| date == text)
    }

    /// Unpacks it into a new folder in `parent`, which goes when the result is dropped.
    pub(crate) fn unpack(&self, parent: &Path) -> Result<TempDir> {
        let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(parent);
        let scratch = scratch.at("write", parent)?;
        let file = File::open(&self.path).at("read", &self.path)?;
        let mut archive = tar::Archive::new(BufReader::new(file));
        archive.set_preserve_permissions(true);
        archive.unpack(scratch.path()).at("unpack", &self.path)?;
        Ok(scratch)
    }
}

pub(crate) fn folder(layout: &Layout) -> PathBuf {
    layout.auto_skills().join(".snapshots")
}

/// What is in `folder`, sorted. One that is not there is empty.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = file::optional(fs::read_dir(folder)).at("read", folder)?.into_iter().flatten();
    let paths: io::Result<Vec<PathBuf>> = listing.map(|entry| Ok(entry?.path())).collect();
    let mut paths = paths.at("read", folder)?;
    paths.sort();
    Ok(paths)
}

fn is_dotted(path: &Path) -> bool {
    starts_with(path, ".")
}

fn starts_with(path: &Path, prefix: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// Removes what a killed run left. The caller holds the library's lock.
pub(crate) fn remove_scratch(layout: &Layout) {
    let paths = entries(&folder(layout)).unwrap_or_default();
    for path in paths.iter().filter(|path| starts_with(path, SCRATCH_PREFIX)) {
        // A leftover that cannot be removed does no harm.
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}
