//! Reading, replacing and locking files so that a crash or a second process tears nothing.

mod temporary;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs2::FileExt;

use self::temporary::Temporary;
use crate::{At, Result};

/// The most links that are followed; a longer chain is taken for a loop and fails to open.
const MAX_LINKS: usize = 40;
/// A disk writes this much whole or not at all. A longer file is never written over.
const UNTORN_BYTES: usize = 512;

/// The file's bytes, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    optional(fs::read(path)).at("read", path)
}

/// The file's text without a byte order mark, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let text = optional(fs::read_to_string(path)).at("read", path)?;
    Ok(text.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
}

/// Removes a file, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    optional(fs::remove_file(path)).map(drop).at("remove", path)
}

/// Turns "not found" into `None`.
pub fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Replaces or creates a file in one step, durably. Links are followed and the mode is kept.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    write_through_temporary(path, bytes, Care::Durable).at("write", path)
}

/// As [`replace`] for a derived file, which is left alone if it has these bytes already.
pub fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if read(path)?.as_deref() == Some(bytes) { Ok(()) } else { replace(path, bytes) }
}

/// As [`replace`], without waiting for the disk: for files that a power cut may take.
pub fn replace_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    write_through_temporary(path, bytes, Care::Unsynced).at("write", path)
}

/// As [`replace_unsynced`], for a short text whose readers ignore spaces at its end.
///
/// A text that fits is written over the old one in a single call. Renaming makes some file systems
/// go to the disk, which would be a good part of a hook's time.
pub fn replace_padded(path: &Path, bytes: &[u8]) -> Result<()> {
    let opened = File::options().write(true).open(path);
    match opened.and_then(|file| Ok((file.metadata()?.len() as usize, file))) {
        Ok((length, mut file)) if (bytes.len()..=UNTORN_BYTES).contains(&length) => {
            remove_temporary(path);
            let mut padded = bytes.to_vec();
            padded.resize(length, b' ');
            file.write_all(&padded).at("write", path)
        }
        _ => replace_unsynced(path, bytes),
    }
}

/// As [`replace`], and only the owner may read the result.
pub fn replace_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write_through_temporary(path, bytes, Care::Private).at("write", path)
}

#[derive(Clone, Copy, PartialEq)]
enum Care {
    Unsynced,
    Durable,
    Private,
}

fn write_through_temporary(path: &Path, bytes: &[u8], care: Care) -> io::Result<()> {
    let target = link_target(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let permissions = optional(fs::metadata(&target))?.map(|metadata| metadata.permissions());
    // Renaming would succeed on a read-only file, against its owner's wish.
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut temporary = Temporary::create(&target, care == Care::Private)?;
    if let Some(permissions) = permissions.filter(|_| care != Care::Private) {
        temporary.file.set_permissions(permissions)?;
    }
    temporary.file.write_all(bytes)?;
    if care != Care::Unsynced {
        temporary.file.sync_all()?;
    }
    temporary.rename(&target)
}

/// Where a chain of links ends, even if nothing is there yet.
pub fn link_target(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { break };
        path.pop();
        path.push(next);
    }
    path
}

/// Removes what a killed [`replace`] of `path` left behind, as the next one would.
pub fn remove_temporary(path: &Path) {
    // A leftover that cannot be removed does no harm.
    let _ = temporary::remove_abandoned(&temporary::path_for(&link_target(path)));
}

/// As [`remove_temporary`] for a whole folder, whose files may never be written again.
pub fn remove_temporaries_in(folder: &Path) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| temporary::is_named(&entry.file_name())) {
        let _ = temporary::remove_abandoned(&entry.path());
    }
}

/// Creates a folder that only its owner can enter.
pub fn create_private_folder(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at("create", path)
}

/// An exclusive lock between processes. It ends when it is dropped or its process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Waits for the lock.
    pub fn acquire(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock_exclusive().at("lock", path)?;
        Ok(Self(file))
    }

    /// Takes the lock, or returns `None` if another process holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock_exclusive() {
            Err(error) if error.kind() == fs2::lock_contended_error().kind() => Ok(None),
            result => result.map(|()| Some(Self(file))).at("lock", path),
        }
    }

    fn open(path: &Path) -> Result<File> {
        File::options().create(true).append(true).open(path).at("lock", path)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A child that another thread is starting shares the descriptor, so closing is not enough.
        let _ = FileExt::unlock(&self.0);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn replacing_keeps_the_link_and_the_mode() {
        let folder = tempfile::tempdir().unwrap();
        let (target, link) = (folder.path().join("target"), folder.path().join("link"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o750)).unwrap();
        symlink("target", &link).unwrap();
        replace(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o750);
    }

    #[test]
    fn a_padded_text_leaves_nothing_of_the_last() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        let long = "x".repeat(UNTORN_BYTES + 1);
        for (text, expected) in [("one", "one"), ("2", "2  "), (&long, &long), ("four", "four")] {
            replace_padded(&path, text.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        }
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(replace(&path, b"new").is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }

    #[test]
    fn a_leftover_is_removed_and_a_link_in_its_place_is_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let (path, other) = (folder.path().join("file"), folder.path().join("other"));
        fs::write(temporary::path_for(&path), "half of something long").unwrap();
        replace(&path, b"first").unwrap();
        symlink(&other, temporary::path_for(&path)).unwrap();
        replace(&path, b"second").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn writers_of_one_file_do_not_disturb_each_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("file");
        std::thread::scope(|scope| {
            for writer in 0..8 {
                scope.spawn(move || {
                    for _ in 0..100 {
                        replace_unsynced(path, &[writer; 100]).unwrap();
                        let bytes = fs::read(path).unwrap();
                        assert_eq!(bytes, [bytes[0]; 100]);
                    }
                });
            }
        });
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_lock_has_one_holder() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let lock = Lock::acquire(&path).unwrap();
        assert!(Lock::try_acquire(&path).unwrap().is_none());
        drop(lock);
        assert!(Lock::try_acquire(&path).unwrap().is_some());
    }
}
