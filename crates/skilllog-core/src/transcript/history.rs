//! Finds the transcripts in the client's `projects` folder.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::timestamp::Timestamp;
use crate::{At, Error, Result};

/// A transcript as it stood when it was listed.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Timestamp,
}

impl Entry {
    /// Whether a subagent wrote it, so that no person speaks in it.
    pub fn is_subagent(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"))
    }
}

/// Every transcript under `folder`, in no order, and an error for each place that cannot be
/// listed. A folder that does not exist holds none.
pub fn list(folder: &Path) -> (Vec<Entry>, Vec<Error>) {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for found in WalkDir::new(folder).follow_links(true) {
        match found.and_then(entry) {
            Ok(entry) => entries.extend(entry),
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                // A loop of links is no I/O error, and the client deletes old files at any time.
                let source =
                    error.into_io_error().filter(|it| it.kind() != std::io::ErrorKind::NotFound);
                errors.extend(source.map(|source| Error::Io { action: "read", path, source }));
            }
        }
    }
    (entries, errors)
}

/// The transcript of a session, whichever project's folder it is in.
pub fn find(projects: &Path, session_id: &str) -> Result<Option<PathBuf>> {
    let name = format!("{session_id}.jsonl");
    if Path::new(&name).file_name() != Some(name.as_ref()) {
        return Ok(None);
    }
    let folders = crate::file::optional(fs::read_dir(projects)).at("read", projects)?;
    let mut paths = folders.into_iter().flatten().flatten().map(|it| it.path().join(&name));
    Ok(paths.find(|path| path.is_file()))
}

/// The folder with the transcripts of a session's subagents.
pub fn subagent_folder(transcript: &Path) -> PathBuf {
    transcript.with_extension("").join("subagents")
}

fn entry(found: walkdir::DirEntry) -> Result<Option<Entry>, walkdir::Error> {
    if !found.file_type().is_file() || found.path().extension().is_none_or(|it| it != "jsonl") {
        return Ok(None);
    }
    let metadata = found.metadata()?;
    let modified = metadata.modified().map(Timestamp::from).unwrap_or_default();
    Ok(Some(Entry { path: found.into_path(), bytes: metadata.len(), modified }))
}
