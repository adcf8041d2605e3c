//! Where our binaries are, and the programs that they call.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub const OURS: [&str; 5] =
    ["skilllog", "skill-observer", "skill-analyzer", "skill-harvester", "skill-curator"];

/// What the jobs call. `claude` may be a script that starts `node`.
const CALLED: [&str; 4] = ["claude", "node", "git", "gh"];

/// The folder of the running `skilllog`. A link on `PATH` is preferred to its target, which under
/// Homebrew or Nix is a folder that the next upgrade removes.
pub fn folder() -> Result<PathBuf> {
    let running = env::current_exe().and_then(|path| path.canonicalize());
    let running = running.context("cannot tell where skilllog is installed")?;
    let on_path = which::which_all("skilllog").into_iter().flatten();
    let stable = on_path
        .filter(|path| path.is_absolute() && path.canonicalize().is_ok_and(|it| it == running))
        .map(folder_of)
        .find(|folder| missing(folder).is_empty());
    Ok(stable.unwrap_or_else(|| folder_of(running)))
}

/// Those of our binaries that cannot be run from `folder`.
pub fn missing(folder: &Path) -> Vec<&'static str> {
    OURS.into_iter().filter(|name| which::which(folder.join(name)).is_err()).collect()
}

/// A `PATH` for the jobs: only the folders that they need, in the user's own order. The user's
/// whole `PATH` differs from shell to shell, and can be longer than a crontab line may be.
pub fn search_path(programs: &Path) -> Result<OsString> {
    let needed = CALLED.into_iter().filter_map(|name| which::which(name).ok()).map(folder_of);
    let needed: Vec<_> = needed.filter(|folder| folder.is_absolute()).collect();
    let users = env::var_os("PATH").unwrap_or_default();
    let users = env::split_paths(&users).filter(|folder| needed.contains(folder));
    let mut folders = Vec::new();
    for folder in users.chain([programs.to_owned(), "/usr/bin".into(), "/bin".into()]) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    env::join_paths(folders).context("cannot put the folder of skilllog on a PATH")
}

fn folder_of(mut program: PathBuf) -> PathBuf {
    program.pop();
    program
}
