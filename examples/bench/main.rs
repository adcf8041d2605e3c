//! Times every command as a whole process, beside `wc -l` and an optional baseline script.

mod machine;
mod measure;
mod observer;
#[allow(dead_code, reason = "the tests use the rest of the builder")]
#[path = "../../tests/common/session.rs"]
mod session;
mod store;
mod text;
mod transcripts;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use skilllog_host::Printer;

use crate::measure::Sample;
use crate::transcripts::Source;

/// Times every command as a whole process, in scratch homes, and prints a Markdown table.
#[derive(Parser)]
struct Arguments {
    /// Build the inputs from the transcripts under this folder instead of generated ones
    #[arg(long, value_name = "FOLDER")]
    transcripts: Option<PathBuf>,
    /// A script to compare with, run as `node SCRIPT FILE...`
    #[arg(long, value_name = "SCRIPT")]
    baseline: Option<PathBuf>,
    /// Run only these groups of rows
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Group>,
    /// Changes the generated inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Hook,
    Sweep,
    Store,
    Curator,
}

fn main() -> Result<()> {
    if let Some(result) = measure::serve_as_stopwatch() {
        return result;
    }
    let arguments = Arguments::parse();
    let source = Source::new(arguments.transcripts.as_deref(), arguments.seed)?;
    let baseline = arguments.baseline.map(std::fs::canonicalize).transpose()?;
    let cores = std::thread::available_parallelism()?;
    Printer.line(format_args!(
        "Medians on {} {} with {cores} cores; files are cached.\n",
        env::consts::OS,
        env::consts::ARCH
    ))?;
    Printer.line("| Job | Time | CPU | Peak memory | Compared with |\n|---|--:|--:|--:|---|")?;
    for group in Group::value_variants() {
        if arguments.only.is_empty() || arguments.only.contains(group) {
            match group {
                Group::Hook => observer::hook(&source, baseline.as_deref())?,
                Group::Sweep => observer::sweep(&source, baseline.as_deref())?,
                Group::Store => store::commands(&source, arguments.seed)?,
                Group::Curator => store::curator(arguments.seed)?,
            }
        }
    }
    Ok(())
}

/// Prints one row of the table.
fn row(job: &str, sample: Sample, comparisons: &[String]) -> Result<()> {
    let Sample { wall_ms, cpu_ms, peak_mb } = sample;
    Printer.line(format_args!(
        "| {job} | {wall_ms:.1} ms | {cpu_ms:.1} ms | {peak_mb:.0} MB | {} |",
        comparisons.join("; ")
    ))
}
