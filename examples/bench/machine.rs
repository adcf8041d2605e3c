//! A scratch home with one project, so that no measured command sees the real one.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use skilllog_core::job;
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;
use tempfile::TempDir;

pub struct Machine {
    pub layout: Layout,
    pub project: PathBuf,
    _folder: TempDir,
}

impl Machine {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("skilllog-bench-").tempdir()?;
        let home = folder.path().canonicalize()?;
        let machine =
            Self { project: home.join("shop"), layout: Layout::new(home, None), _folder: folder };
        fs::create_dir(&machine.project)?;
        machine.git(&["init", "--quiet"])?;
        machine.store()?.create()?;
        Ok(machine)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("PATH", "/usr/bin:/bin");
        command.env("HOME", &self.layout.home).env("CLAUDE_CONFIG_DIR", &self.layout.config);
        command
    }

    pub fn git(&self, args: &[&str]) -> Result<()> {
        ensure!(self.command(which::which("git")?).args(args).status()?.success(), "git failed");
        Ok(())
    }

    /// A relative path starts at the home folder.
    pub fn write(&self, path: impl AsRef<Path>, contents: &str) -> Result<PathBuf> {
        let path = self.layout.home.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.layout.home))?;
        fs::write(&path, contents)?;
        Ok(path)
    }

    pub fn store(&self) -> Result<Store> {
        Ok(Store::open(&self.layout)?)
    }

    pub fn empty_the_store(&self) -> Result<()> {
        fs::remove_dir_all(self.layout.private())?;
        Ok(self.store()?.create()?)
    }

    /// Hooks exit 0 even when they fail, and a failure is quick.
    pub fn check_jobs(&self) -> Result<()> {
        let failures = job::failures(&self.store()?);
        ensure!(failures.is_empty(), "a measured job failed: {failures:?}");
        Ok(())
    }
}
