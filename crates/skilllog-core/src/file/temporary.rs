//! The file that is written beside another and then takes its place.
//!
//! Its name follows from the other's, so the next writer finds and removes what a killed one left.
//! Its writer holds a lock on it, which tells a leftover from work in progress.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use fs2::FileExt;
use same_file::Handle;

use super::optional;
use crate::id;

const PREFIX: &str = ".skilllog-tmp-";

/// Removed when it is dropped, unless it was renamed.
pub(super) struct Temporary {
    pub file: File,
    path: PathBuf,
    is_renamed: bool,
}

impl Temporary {
    /// Waits for any other writer of `target`.
    pub fn create(target: &Path, is_private: bool) -> io::Result<Self> {
        let path = path_for(target);
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if is_private { 0o600 } else { 0o666 },
        );
        loop {
            match options.open(&path) {
                Ok(file) if hold(&file, &path)? => {
                    return Ok(Self { file, path, is_renamed: false });
                }
                // Another writer took it for a leftover before it was locked.
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    remove_abandoned(&path)?
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn rename(mut self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target)?;
        self.is_renamed = true;
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if !self.is_renamed {
            // The failure to report is the one that led here.
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub(super) fn path_for(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().as_encoded_bytes();
    target.with_file_name(format!("{PREFIX}{}", id::of(&[name])))
}

pub(super) fn is_named(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// Waits for the writer of the file at `path`, and removes the file if it is still there.
pub(super) fn remove_abandoned(path: &Path) -> io::Result<()> {
    let Some(metadata) = optional(path.symlink_metadata())? else { return Ok(()) };
    if !metadata.is_file() {
        return optional(fs::remove_file(path)).map(drop);
    }
    match optional(File::open(path))? {
        Some(file) if hold(&file, path)? => fs::remove_file(path),
        _ => Ok(()),
    }
}

/// Locks `file`, and tells whether it is still the one at `path`.
fn hold(file: &File, path: &Path) -> io::Result<bool> {
    file.lock_exclusive()?;
    Ok(optional(Handle::from_path(path))? == Some(Handle::from_file(file.try_clone()?)?))
}
