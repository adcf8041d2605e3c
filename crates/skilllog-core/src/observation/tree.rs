//! Names the files in a transcript without saying where the project is, and shortens their diffs.

use std::cell::OnceCell;
use std::path::PathBuf;

use crate::repo::Repo;
use crate::text::{one_line, redact};
use crate::transcript::Stamp;

/// A diff ends with the last whole line within this size.
const DIFF_BYTES: usize = 2000;

/// The checkout that a session was in, or else its folder.
pub struct WorkingTree {
    cwd: PathBuf,
    /// Sought on the disk when the first file is named.
    root: OnceCell<String>,
}

impl WorkingTree {
    pub fn of(stamp: &Stamp) -> Self {
        Self { cwd: stamp.cwd.clone().unwrap_or_default(), root: OnceCell::new() }
    }

    /// A file outside the tree is known by its name alone.
    pub fn relative(&self, path: &str) -> String {
        let root = self.root.get_or_init(|| {
            // The repository's own path has its links resolved, and the transcript's paths may not.
            let root = Repo::find(&self.cwd)
                .map(|repo| repo.root)
                .filter(|root| self.cwd.starts_with(root));
            root.as_ref().unwrap_or(&self.cwd).to_string_lossy().into_owned()
        });
        let inside = path.strip_prefix(root).and_then(|rest| rest.strip_prefix(['/', '\\']));
        let relative = inside.filter(|_| !root.is_empty()).unwrap_or_else(|| file_name(path));
        one_line(&relative.replace('\\', "/"))
    }

    /// The redacted start of a diff, given its `lines` without a header.
    pub fn diff(&self, path: &str, lines: &str) -> Option<String> {
        if lines.is_empty() {
            return None;
        }
        let path = self.relative(path);
        let mut diff = redact(&format!("--- {path}\n+++ {path}\n{lines}"));
        if diff.len() > DIFF_BYTES {
            diff.truncate(diff.floor_char_boundary(DIFF_BYTES));
            diff.truncate(diff.rfind('\n').map_or(0, |at| at + 1));
            diff.push_str(" …\n");
        }
        Some(diff)
    }
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    memchr::memrchr2(b'/', b'\\', path.as_bytes()).map_or(path, |at| &path[at + 1..])
}
