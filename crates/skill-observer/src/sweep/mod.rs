//! Catches up on every transcript that is new or has changed since the last sweep.

mod cache;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;
use skilllog_core::job::Job;
use skilllog_core::observation::Resolver;
use skilllog_core::store::Store;
use skilllog_core::text;
use skilllog_core::transcript::history::{self, Entry};
use skilllog_detector::Model;
use skilllog_host::{Host, count, failure};

use self::cache::Swept;
use crate::facts::{Facts, Saved};
use crate::observe::observe_with;

/// A sweep that ends sooner than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);

/// Record the runs and corrections in every transcript that the hook missed
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skill-observer sweep\n  skill-observer sweep --dry-run --json"
)]
pub struct Args {
    /// Count what would be recorded, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

/// What a sweep saw. Damage is counted over all transcripts, also those swept earlier.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// Transcripts on disk.
    pub files: usize,
    /// Transcripts that were new or had changed.
    pub read: usize,
    /// Runs that the store did not have.
    pub runs: usize,
    /// Corrections that the store did not have.
    pub corrections: usize,
    pub unreadable_lines: usize,
    /// The error for each transcript or folder that could not be read. They are tried again.
    pub unreadable_files: Vec<String>,
}

pub(crate) fn run(args: &Args, host: &Host) -> Result<()> {
    if args.dry_run {
        return report(&preview(host)?.1, args, host);
    }
    host.job(Job::Sweep, || {
        let summary = sweep(host)?;
        report(&summary, args, host)?;
        Ok(summary.to_string())
    })
}

/// Stores the facts in the transcripts that have not been swept.
pub fn sweep(host: &Host) -> Result<Summary> {
    let store = host.store()?;
    let before = cache::load(&store);
    let (facts, swept, summary) = read_unswept(&store, &before);
    let Saved { runs, corrections } = facts.save(&store)?;
    if swept != before {
        // The cache must never promise facts that a power cut could still take.
        Facts::sync(&store)?;
        cache::save(&store, swept)?;
    }
    Ok(Summary { runs, corrections, ..summary })
}

/// The facts that [`sweep`] would store, with nothing written.
pub fn preview(host: &Host) -> Result<(Facts, Summary)> {
    let store = host.store()?;
    let (facts, _, summary) = read_unswept(&store, &cache::load(&store));
    let facts = facts.unsaved(&store)?;
    let corrections = facts.evidence.iter().filter(|it| !it.dismissed).count();
    let summary = Summary { runs: facts.runs.len(), corrections, ..summary };
    Ok((facts, summary))
}

fn read_unswept(store: &Store, before: &Swept) -> (Facts, Swept, Summary) {
    let (entries, mut errors) = history::list(&store.layout().projects());
    let files = entries.len();
    let (mut swept, mut unswept) = (Swept::new(), Vec::new());
    for entry in entries {
        match before.get_key_value(&cache::key(&entry)) {
            Some((key, &unreadable_lines)) => drop(swept.insert(key.clone(), unreadable_lines)),
            None => unswept.push(entry),
        }
    }
    let (mut facts, mut read) = (Facts::default(), 0);
    for (entry, result) in unswept.iter().zip(observe_all(&unswept, store)) {
        match result {
            Ok((found, unreadable_lines)) => {
                facts.extend(found);
                swept.insert(cache::key(entry), unreadable_lines);
                read += 1;
            }
            // The client deletes old transcripts at any time.
            Err(_) if entry.path.try_exists().is_ok_and(|exists| !exists) => {}
            Err(error) => errors.push(error),
        }
    }
    let describe = |error| text::one_line(&format!("{:#}", anyhow::Error::new(error)));
    let unreadable_files = errors.into_iter().map(describe).collect();
    let summary = Summary {
        files,
        read,
        unreadable_lines: swept.values().sum(),
        unreadable_files,
        ..Summary::default()
    };
    (facts, swept, summary)
}

fn observe_all(entries: &[Entry], store: &Store) -> Vec<skilllog_core::Result<(Facts, usize)>> {
    // Starting the threads would be much of the cost of a sweep with nothing new.
    if entries.is_empty() {
        return Vec::new();
    }
    let style =
        ProgressStyle::with_template("Reading transcripts {wide_bar} {bytes}/{total_bytes}");
    let progress = ProgressBar::new(entries.iter().map(|entry| entry.bytes).sum())
        .with_style(style.expect("the template is valid"));
    let (done, resolver) = (AtomicU64::new(0), Resolver::new(store.layout()));
    let observe_one = |entry: &Entry| {
        let result = observe_with(&entry.path, &resolver, &Model::built_in());
        let bytes = done.fetch_add(entry.bytes, Ordering::Relaxed) + entry.bytes;
        if progress.elapsed() > PROGRESS_DELAY {
            progress.set_position(bytes);
        }
        result
    };
    let results = entries.par_iter().with_max_len(1).map(observe_one).collect();
    progress.finish_and_clear();
    results
}

fn report(summary: &Summary, args: &Args, host: &Host) -> Result<()> {
    if args.json {
        host.printer.json(summary)?;
    } else if summary.files == 0 {
        let folder = host.layout.abbreviate(&host.layout.projects());
        host.printer.line(format_args!("No transcripts in {}.", text::one_line(&folder)))?;
    } else {
        let ending = if args.dry_run { " Nothing was written." } else { "" };
        host.printer.line(format_args!("Read {summary}.{ending}"))?;
    }
    let Some((last, others)) = summary.unreadable_files.split_last() else { return Ok(()) };
    others.iter().for_each(|error| host.printer.warn(error));
    Err(failure(last, "make it readable, then run `skill-observer sweep`; the rest is unaffected"))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let saved = Saved { runs: self.runs, corrections: self.corrections };
        write!(f, "{} of {}: {saved}", self.read, count(self.files, "transcript"))?;
        match self.unreadable_lines {
            0 => Ok(()),
            lines => write!(f, "; {} skipped", count(lines, "damaged line")),
        }
    }
}
