//! The folders whose sessions the user keeps from the model.

use std::path::{Path, PathBuf};

use anyhow::Result;
use skilllog_core::layout::Layout;
use skilllog_core::repo;
use skilllog_host::failure;

/// The excluded folders, as written and with their links resolved.
pub struct Excluded(Vec<PathBuf>);

impl Excluded {
    /// A pattern would match nothing, and so let through what it was meant to keep back.
    pub fn new(layout: &Layout, folders: &[PathBuf]) -> Result<Self> {
        let is_pattern = |text: &str| text.contains(['*', '?']) || text.starts_with('$');
        if let Some(pattern) = folders.iter().find(|it| is_pattern(&it.to_string_lossy())) {
            return Err(failure(
                format_args!(
                    "`exclude` under [harvester] takes no patterns or variables: {pattern:?}"
                ),
                "name the folder itself, as in \"~/clients\"; all that is under it is excluded too",
            ));
        }
        let written = folders.iter().map(|it| layout.expand(it.strip_prefix(".").unwrap_or(it)));
        Ok(Self(written.flat_map(|it| it.canonicalize().into_iter().chain([it])).collect()))
    }

    /// Whether `folder` is excluded, itself or as a worktree of an excluded project.
    pub fn holds(&self, folder: &Path) -> bool {
        !self.0.is_empty() && (self.covers(folder) || self.covers(&repo::project_of(folder)))
    }

    /// A relative path, such as a project's bare name, counts wherever it occurs.
    pub fn covers(&self, path: &Path) -> bool {
        self.0.iter().any(|folder| path.ancestors().any(|ancestor| ancestor.ends_with(folder)))
    }
}
