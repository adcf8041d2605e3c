//! Skill files: where they are, what they say, and what an edit would make of their bytes.
//!
//! Nothing here writes to the disk.

pub mod catalog;
pub mod duplicates;
pub mod frontmatter;
mod lines;
pub mod section;

use std::fs;
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "SKILL.md";

/// A larger skill file is neither read nor edited. Very long real ones are about 100 KB.
pub const MAX_SKILL_BYTES: usize = 1 << 20;

/// The bytes of a skill file, unless it is missing, unreadable, too large or no regular file.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    let metadata = fs::metadata(path).ok()?;
    (metadata.is_file() && metadata.len() <= MAX_SKILL_BYTES as u64).then(|| fs::read(path).ok())?
}

/// The skill file in `folder`, in its own spelling: macOS and Windows also load `skill.md`.
pub fn file_in(folder: &Path) -> Option<PathBuf> {
    let names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
    let name = names.filter(|name| name.eq_ignore_ascii_case(FILE_NAME)).min()?;
    Some(folder.join(name)).filter(|file| file.is_file())
}
