//! Everything in a folder as a value, for telling what a command changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// Files and links by their relative paths.
pub type Tree = BTreeMap<PathBuf, Node>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// `text` has any bytes that are not UTF-8 escaped.
    File {
        mode: u32,
        text: String,
    },
    Link(PathBuf),
}

/// A folder that is not there is empty. Links are not followed.
pub fn tree(root: &Path) -> Tree {
    let entries = WalkDir::new(root).into_iter().flatten().filter(|it| !it.file_type().is_dir());
    let nodes = entries.map(|entry| {
        let node = fs::read_link(entry.path()).map(Node::Link).unwrap_or_else(|_| Node::File {
            mode: fs::metadata(entry.path()).unwrap().permissions().mode() & 0o7777,
            text: String::from_utf8(fs::read(entry.path()).unwrap())
                .unwrap_or_else(|error| error.as_bytes().escape_ascii().to_string()),
        });
        (entry.path().strip_prefix(root).unwrap().to_owned(), node)
    });
    nodes.collect()
}
