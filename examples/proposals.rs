//! Shows the proposals that a labelled corpus gives, each owner's transcripts judged by weights
//! trained without them, and counts those that cite a correction labelled reusable.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::Value;
use skilllog_core::fact::Evidence;
use skilllog_core::layout::Layout;
use skilllog_core::text::excerpt;
use skilllog_core::transcript::{self, history};
use skilllog_core::{facts, lesson, observation, settings};
use skilllog_detector::Model;

#[derive(Parser)]
struct Arguments {
    /// The transcripts, in folders named OWNER+REPOSITORY
    folder: PathBuf,
    /// Their labels
    labels: PathBuf,
    /// What the trainer's --folds wrote
    folds: PathBuf,
    /// Also show the evidence that stays pending
    #[arg(long)]
    pending: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut labels = HashMap::new();
    for line in fs::read_to_string(&arguments.labels)?.lines() {
        let label: Value = serde_json::from_str(line)?;
        if label["kind"] == "turn" {
            labels.insert(label["uuid"].as_str().unwrap_or_default().to_owned(), label);
        }
    }
    let (by_owner, uuids) = observe(&arguments)?;
    let label_of = |entry: &Evidence| {
        let label = uuids.get(&entry.id).and_then(|uuid| labels.get(uuid)).unwrap_or(&Value::Null);
        match (label["correction"].as_bool(), label["reusable"].as_bool()) {
            (Some(true), Some(true)) => "reusable",
            (Some(true), _) => "one-off",
            (Some(false), _) => "no correction",
            (None, _) => "unsure",
        }
    };

    let mut out = io::stdout().lock();
    let (mut total, mut reusable) = (0, 0);
    for (owner, evidence) in by_owner {
        let evidence = facts::current(evidence);
        let analysis = lesson::analyze(&evidence, &[], &settings::Analyzer::default());
        total += analysis.ready.len();
        reusable += analysis
            .ready
            .iter()
            .filter(|it| it.evidence.iter().any(|it| label_of(it) == "reusable"))
            .count();
        let pending =
            analysis.pending.iter().filter(|_| arguments.pending).map(|it| ("pending", it));
        for (state, lesson) in analysis.ready.iter().map(|it| ("proposal", it)).chain(pending) {
            writeln!(
                out,
                "{state} {owner} {} ({}): {}",
                lesson.skill,
                lesson.category,
                lesson.text()
            )?;
            for entry in &lesson.evidence {
                writeln!(
                    out,
                    "    [{}, {}] {}",
                    label_of(entry),
                    entry.severity,
                    excerpt(&entry.issue, 160)
                )?;
            }
        }
    }
    Ok(writeln!(out, "{total} proposals, {reusable} cite a correction labelled reusable")?)
}

type ByOwner = BTreeMap<String, Vec<Evidence>>;

/// Each owner's evidence, and the record that each entry's id stands for.
fn observe(arguments: &Arguments) -> Result<(ByOwner, HashMap<String, String>)> {
    let home = tempfile::tempdir()?;
    let layout = Layout::new(home.path().to_owned(), None);
    let (mut by_owner, mut uuids) = (ByOwner::new(), HashMap::new());
    let folds = (0..).map(|fold| arguments.folds.join(format!("{fold}.bin")));
    for path in folds.take_while(|path| path.exists()) {
        let weights = fs::read(&path)?;
        let model = Model::from_bytes(&weights).context("these weights do not fit this build")?;
        let owners = fs::read_to_string(path.with_extension("owners"))?;
        for entry in history::list(&arguments.folder).0 {
            let relative = entry.path.strip_prefix(&arguments.folder)?.to_string_lossy();
            let owner = relative.split('+').next().unwrap_or_default();
            if owners.lines().any(|it| it == owner) {
                let (found, _) = skill_observer::observe(&entry.path, &layout, &model)?;
                by_owner.entry(owner.to_owned()).or_default().extend(found.evidence);
                let turns = transcript::read(&entry.path)?.turns;
                uuids.extend(
                    turns
                        .iter()
                        .filter_map(|it| Some((observation::turn_id(it), it.stamp.uuid.clone()?))),
                );
            }
        }
    }
    Ok((by_owner, uuids))
}
