//! The process boundary that every binary shares: environment, clock, terminal and exit code.

mod failure;
pub mod hook;
mod printer;
pub mod style;
mod table;
mod wrap;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use skilllog_core::job::{self, Job, Outcome};
use skilllog_core::layout::Layout;
use skilllog_core::settings::Settings;
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;
use time::{Date, OffsetDateTime, UtcOffset};

pub use crate::failure::{Hint, failure, hint_of};
pub use crate::printer::{Printer, count};
pub use crate::table::Table;
pub use crate::wrap::wrap;

/// Parses the arguments and runs `command`. Exits 0 on success, 1 on failure and 2 on misuse.
pub fn run<A: clap::Parser>(command: impl FnOnce(A, &Host) -> Result<()>) -> ExitCode {
    let arguments = A::parse();
    match Host::from_environment().and_then(|host| command(arguments, &host)) {
        Err(error) if !failure::is_closed_pipe(&error) => {
            Printer.error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// What a command may know of the world around it.
#[derive(Clone, Debug)]
pub struct Host {
    pub layout: Layout,
    /// The folder that the command was started in.
    pub cwd: PathBuf,
    pub now: Timestamp,
    /// The local zone, in which all dates are shown.
    pub offset: UtcOffset,
    pub printer: Printer,
}

impl Host {
    pub fn from_environment() -> Result<Self> {
        let home = env::home_dir().context("cannot find the home folder").hint("set HOME")?;
        let config = env::var_os("CLAUDE_CONFIG_DIR").filter(|it| !it.is_empty());
        Ok(Self {
            layout: Layout::new(home, config.map(std::path::absolute).transpose()?),
            // A hook may start in a worktree that has just been removed.
            cwd: env::current_dir().unwrap_or_default(),
            now: OffsetDateTime::now_utc().into(),
            offset: UtcOffset::current_local_offset().unwrap_or(UtcOffset::UTC),
            printer: Printer,
        })
    }

    pub fn store(&self) -> Result<Store> {
        Ok(Store::open(&self.layout)?)
    }

    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings::load(&self.layout)?)
    }

    pub fn today(&self) -> Date {
        self.now.date(self.offset)
    }

    /// Runs an unattended job and records how it ended. On success, `work` says what it did.
    pub fn job(&self, job: Job, work: impl FnOnce() -> Result<String>) -> Result<()> {
        let result = work();
        let (message, hint) = match &result {
            Ok(message) => (message.clone(), None),
            Err(error) if failure::is_closed_pipe(error) => return result.map(drop),
            Err(error) => (format!("{error:#}"), hint_of(error)),
        };
        let outcome = Outcome { job, timestamp: self.now, ok: result.is_ok(), message, hint };
        let recorded = self.store().and_then(|store| Ok(job::record(&store, &outcome)?));
        result.and(recorded)
    }
}
