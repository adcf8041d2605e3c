//! The failures of file and store operations, each with its path and its remedy.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{}: {message}", path.display())]
    Settings { path: PathBuf, message: String },
    #[error("{} holds store format {found:?}, which this release cannot read", path.display())]
    StoreFormat { path: PathBuf, found: String },
    #[error("{} was edited after this change was prepared or applied", path.display())]
    EditedSince { path: PathBuf },
    #[error("{} is not a JSON object", path.display())]
    Manifest { path: PathBuf, source: serde_json::Error },
    #[error("{} already exists", path.display())]
    Occupied { path: PathBuf },
    #[error("{} leads outside its repository", path.display())]
    OutsideRepository { path: PathBuf },
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::Io { source, .. } => match source.kind() {
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                    "check the permissions of that path, then run the command again"
                }
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    "free some disk space, then run the command again"
                }
                io::ErrorKind::InvalidData => "save the file as UTF-8",
                _ => return None,
            },
            Self::Settings { .. } => "correct or remove that line; every key has a default",
            Self::StoreFormat { .. } => "upgrade skilllog",
            Self::EditedSince { .. } => "the file was left as it is; make this change by hand",
            Self::Manifest { .. } => "correct or remove that file; it is written again",
            Self::Occupied { .. } => "move it away first; nothing is ever overwritten",
            Self::OutsideRepository { .. } => "replace the link with a plain file or folder",
        })
    }
}

/// Adds the action and the path to an I/O error: `fs::read(path).at("read", path)`.
pub trait At<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source })
    }
}
