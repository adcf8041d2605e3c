//! The texts that set-up edits, and the copies of them that `uninstall` goes back to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skilllog_core::file;
use skilllog_core::layout::Layout;
use skilllog_host::Hint;

use super::call;

pub enum Place {
    File(PathBuf),
    Crontab,
}

impl Place {
    pub fn name(&self, layout: &Layout) -> String {
        match self {
            Self::File(path) => layout.abbreviate(path),
            Self::Crontab => "your crontab".to_owned(),
        }
    }

    /// The text, byte order mark included, or `None` if there is none yet.
    pub fn read(&self) -> Result<Option<String>> {
        match self {
            Self::File(path) => read(path),
            Self::Crontab => read_crontab()
                .context("cannot read your crontab")
                .hint("nothing was changed; make `crontab -l` work, or choose another --scheduler"),
        }
    }

    /// Replaces the text, or removes it. A link stays a link.
    pub fn write(&self, text: Option<&str>) -> Result<()> {
        if let Self::File(path) = self {
            file::remove_temporary(path);
        }
        match (self, text) {
            (Self::File(path), Some(text)) => Ok(file::replace(path, text.as_bytes())?),
            (Self::File(path), None) => Ok(file::remove(&file::link_target(path))?),
            (Self::Crontab, Some(text)) => call::feed(&["crontab", "-"], text),
            (Self::Crontab, None) => call::run(&["crontab", "-r"]),
        }
    }

    /// Whether the file, or the folder that its replacement is written in, is marked read-only,
    /// as it is under Nix.
    pub fn is_read_only(&self) -> bool {
        let Self::File(path) = self else { return false };
        let target = file::link_target(path);
        let folder = target.ancestors().skip(1).find(|folder| folder.exists());
        let is_read_only =
            |path: &Path| fs::metadata(path).is_ok_and(|it| it.permissions().readonly());
        is_read_only(&target) || folder.is_some_and(is_read_only)
    }
}

/// Unlike `file::read_text`, this keeps a byte order mark, so that it is written back.
pub fn read(path: &Path) -> Result<Option<String>> {
    let text = file::read(path)?.map(String::from_utf8).transpose();
    text.with_context(|| format!("{} is not UTF-8", path.display()))
        .hint("nothing was changed; save it as UTF-8, then run this command again")
}

/// Any failure but "no crontab" is an error: taken for an empty table, it would wipe every job.
fn read_crontab() -> Result<Option<String>> {
    match call::output(&["crontab", "-l"]) {
        Err(error) if error.to_string().contains("no crontab for") => Ok(None),
        result => result.map(Some),
    }
}

/// A place as it was without us, and as we left it. While it still holds `installed`, going back
/// to `original` is exact.
pub struct Backup {
    pub original: Option<String>,
    pub installed: String,
}

impl Backup {
    pub fn load(layout: &Layout, place: &Place) -> Result<Option<Self>> {
        let [original, installed] = Self::paths(layout, place);
        let Some(installed) = read(&installed)? else { return Ok(None) };
        Ok(Some(Self { original: read(&original)?, installed }))
    }

    /// `installed` goes first and comes last, so that it never stands beside another's `original`.
    pub fn save(&self, layout: &Layout, place: &Place) -> Result<()> {
        Self::discard(layout, place)?;
        file::create_private_folder(&super::folder(layout))?;
        let [original, installed] = Self::paths(layout, place);
        if let Some(text) = &self.original {
            file::replace(&original, text.as_bytes())?;
        }
        Ok(file::replace(&installed, self.installed.as_bytes())?)
    }

    pub fn discard(layout: &Layout, place: &Place) -> Result<()> {
        Ok(Self::paths(layout, place).iter().rev().try_for_each(|path| file::remove(path))?)
    }

    fn paths(layout: &Layout, place: &Place) -> [PathBuf; 2] {
        let name = match place {
            Place::File(path) => path.iter().rfind(|&part| part != "SKILL.md").unwrap_or_default(),
            Place::Crontab => "crontab".as_ref(),
        };
        ["original", "installed"]
            .map(|end| super::folder(layout).join(name).with_added_extension(end))
    }
}
