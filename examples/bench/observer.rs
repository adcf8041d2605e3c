//! The rows for the SessionEnd hook and the sweep.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{iter, slice};

use anyhow::Result;
use serde_json::json;

use crate::machine::Machine;
use crate::measure::{Job, Sample};
use crate::transcripts::{MB, Source, USUAL_FILES};
use crate::{row, store};

pub fn hook(source: &Source, baseline: Option<&Path>) -> Result<()> {
    let machine = Machine::new()?;
    let path = machine.layout.home.join("session.jsonl");
    let hook = Job::ours("skill-observer")?.stdin(json!({"transcript_path": path}));
    let race = Race { machine: &machine, ours: &hook, files: slice::from_ref(&path), baseline };

    let fresh_session =
        |round| machine.write(&path, &source.usual(round, &machine.project)?).map(drop);
    race.run("Hook, 1 MB", 3 * USUAL_FILES, fresh_session)?;
    store::fill(&machine, 100_000, 1)?;
    race.run("Hook, 1 MB, 100,000 facts stored", 3 * USUAL_FILES, |round| {
        fresh_session(round + 100)
    })?;

    let (mut file, mut bytes, mut number) = (File::create(&path)?, 0, 0);
    for (name, size, rounds) in [("Hook, 100 MB", 100 * MB, 15), ("Hook, 1 GB", 1000 * MB, 3)] {
        while bytes < size {
            let text = source.transcript(number, &machine.project)?;
            file.write_all(text.as_bytes())?;
            (bytes, number) = (bytes + text.len(), number + 1);
        }
        // Otherwise the system would be writing the input out during the measurement.
        file.sync_all()?;
        race.run(name, rounds, |_| machine.empty_the_store())?;
    }
    Ok(())
}

pub fn sweep(source: &Source, baseline: Option<&Path>) -> Result<()> {
    let machine = Machine::new()?;
    let (mut files, mut bytes) = (Vec::new(), 0);
    while bytes < 1000 * MB {
        let (number, text) = (files.len(), source.transcript(files.len(), &machine.project)?);
        let path =
            machine.layout.projects().join(format!("project-{}/{number}.jsonl", number % 20));
        File::open(machine.write(&path, &text)?)?.sync_all()?;
        files.push(path);
        bytes += text.len();
    }
    let sweep = Job::ours("skill-observer sweep")?;
    let race = Race { machine: &machine, ours: &sweep, files: &files, baseline };
    let first = race.run(&format!("First sweep, 1 GB in {} files", files.len()), 5, |_| {
        machine.empty_the_store()
    })?;
    let again = sweep.repeat(&machine, 21)?;
    row(
        "Sweep, nothing new",
        again,
        &[format!("{:.0}× as fast as the first", first.wall_ms / again.wall_ms)],
    )
}

/// One of our commands against `wc -l` and the baseline, on the same files.
struct Race<'a> {
    machine: &'a Machine,
    ours: &'a Job,
    files: &'a [PathBuf],
    baseline: Option<&'a Path>,
}

impl Race<'_> {
    /// The three take turns, so that a busy moment slows them alike.
    fn run(
        &self,
        name: &str,
        rounds: usize,
        prepare: impl Fn(usize) -> Result<()>,
    ) -> Result<Sample> {
        let after = |first| iter::once(first).chain(self.files.iter().map(PathBuf::as_path));
        let wc = Job::other("wc", after(Path::new("-l")))?;
        let node = self.baseline.map(|script| Job::other("node", after(script))).transpose()?;
        let (mut ours, mut reading, mut theirs) = (Vec::new(), Vec::new(), Vec::new());
        for round in 0..rounds {
            prepare(round)?;
            ours.push(self.ours.run(self.machine)?);
            self.machine.check_jobs()?;
            reading.push(wc.run(self.machine)?);
            theirs.extend(node.iter().map(|node| node.run(self.machine)));
        }
        let (ours, reading) = (Sample::summarize(&ours), Sample::summarize(&reading));
        let mut comparisons = vec![format!(
            "{:.1}× the time of `wc -l` ({:.1} ms)",
            ours.wall_ms / reading.wall_ms,
            reading.wall_ms
        )];
        if node.is_some() {
            comparisons.push(match theirs.into_iter().collect::<Result<Vec<_>>>() {
                Ok(samples) => {
                    let Sample { wall_ms, peak_mb, .. } = Sample::summarize(&samples);
                    format!(
                        "{:.1}× as fast as the baseline ({wall_ms:.0} ms, {peak_mb:.0} MB)",
                        wall_ms / ours.wall_ms
                    )
                }
                Err(_) => "the baseline fails".to_owned(),
            });
        }
        row(name, ours, &comparisons)?;
        Ok(ours)
    }
}
