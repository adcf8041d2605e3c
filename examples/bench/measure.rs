//! Measures one process from its start to its exit.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use skilllog_host::Printer;

use crate::machine::Machine;

const STOPWATCH_FLAG: &str = "--stopwatch";

#[derive(Clone, Copy)]
pub struct Sample {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub peak_mb: f64,
}

impl Sample {
    /// The median times and the highest peak.
    pub fn summarize(samples: &[Self]) -> Self {
        let median = |field: fn(&Self) -> f64| {
            let mut values: Vec<f64> = samples.iter().map(field).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let peak_mb = samples.iter().map(|sample| sample.peak_mb).fold(0.0, f64::max);
        Self { wall_ms: median(|it| it.wall_ms), cpu_ms: median(|it| it.cpu_ms), peak_mb }
    }
}

/// A command line, and what it gets on stdin.
pub struct Job {
    words: Vec<OsString>,
    stdin: String,
}

impl Job {
    /// One of the product's binaries, from the same build as this one.
    pub fn ours(command: &str) -> Result<Self> {
        let mut words = command.split(' ');
        let binaries = env::current_exe()?.with_file_name("..");
        Ok(Self::new(&binaries.join(words.next().unwrap_or_default()), words))
    }

    /// A program on `PATH`.
    pub fn other(
        program: &str,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self> {
        Ok(Self::new(
            &which::which(program).with_context(|| format!("cannot find {program}"))?,
            args,
        ))
    }

    fn new(program: &Path, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let words = iter::once(program.into()).chain(args.into_iter().map(Into::into)).collect();
        Self { words, stdin: String::new() }
    }

    pub fn stdin(self, payload: serde_json::Value) -> Self {
        Self { stdin: payload.to_string(), ..self }
    }

    /// Fails if the command does.
    pub fn run(&self, machine: &Machine) -> Result<Sample> {
        let input = machine.write("stdin", &self.stdin)?;
        let mut stopwatch = machine.command(env::current_exe()?);
        let output =
            stopwatch.arg(STOPWATCH_FLAG).args(&self.words).stdin(File::open(input)?).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let (wall_ms, cpu_ms, peak_mb) = serde_json::from_slice(&output.stdout)?;
        Ok(Sample { wall_ms, cpu_ms, peak_mb })
    }

    pub fn repeat(&self, machine: &Machine, rounds: usize) -> Result<Sample> {
        let samples: Vec<_> = (0..rounds).map(|_| self.run(machine)).collect::<Result<_>>()?;
        Ok(Sample::summarize(&samples))
    }
}

/// A child's peak memory starts at its parent's, and the system reports only the highest of all
/// children. So each command gets a fresh, small copy of this program as its parent.
pub fn serve_as_stopwatch() -> Option<Result<()>> {
    let mut words = env::args_os().skip(1);
    (words.next()? == STOPWATCH_FLAG).then(|| {
        let program = words.next().context("no command to time")?;
        let start = Instant::now();
        let status = Command::new(&program).args(words).stdout(Stdio::null()).status()?;
        let wall_ms = start.elapsed().as_secs_f64() * 1e3;
        ensure!(status.success(), "{} ended with {status}", program.display());

        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let cpu_ms = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3;
        let rss_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
        Printer.json(&(wall_ms, cpu_ms, usage.max_rss() as f64 * rss_unit / 1e6))
    })
}
