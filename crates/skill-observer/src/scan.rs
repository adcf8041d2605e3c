//! Prints the corrections in transcripts, in or out of a skill, and writes nothing.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use skilllog_core::fact::{Category, Evidence, Severity, Signal};
use skilllog_core::text::{excerpt, one_line, redact};
use skilllog_core::transcript::{Item, Run, Stamp, Turn};
use skilllog_detector::{Explanation, Model};
use skilllog_host::{Host, count, failure, style};

use crate::correction;
use crate::reading::{self, lock};

/// Longer words are cut in the listing. `--json` has more of them.
const SHOWN_CHARS: usize = 230;

/// Print the corrections in transcripts, and write nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skill-observer scan --explain session.jsonl
  skill-observer scan --json ~/.claude/projects/*/*.jsonl")]
pub struct Args {
    /// Print one JSON object for each correction
    #[arg(long)]
    json: bool,
    /// Show the reasons for each verdict, and the edit that followed
    #[arg(long)]
    explain: bool,
    /// Transcripts, as Claude Code keeps them in its `projects` folder
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Finding {
    #[serde(skip)]
    id: String,
    session_id: String,
    uuid: Option<String>,
    skill: Option<String>,
    skill_uuid: Option<String>,
    signal: Signal,
    text: String,
    category: Category,
    severity: Severity,
    reusable: bool,
    confidence: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explanation: Vec<String>,
}

pub fn run(args: &Args, host: &Host) -> Result<()> {
    let results: Vec<_> = args.files.par_iter().map(|path| scan(path, args.explain)).collect();
    let (mut total, mut failed) = (0, 0);
    for (path, result) in args.files.iter().zip(results) {
        let name = one_line(&host.layout.abbreviate(path));
        let (findings, unreadable_lines) = match result {
            Ok(found) => found,
            Err(error) => {
                host.printer.warn(one_line(&format!("{:#}", anyhow::Error::new(error))));
                failed += 1;
                continue;
            }
        };
        if unreadable_lines > 0 {
            host.printer
                .warn(format_args!("{name}: {} skipped", count(unreadable_lines, "damaged line")));
        }
        total += findings.len();
        if args.json {
            findings.iter().try_for_each(|finding| host.printer.json(finding))?;
        } else if !findings.is_empty() {
            let described: String =
                findings.iter().map(|finding| finding.describe(args.explain)).collect();
            host.printer.line(format_args!("{}\n{described}", style::heading(name)))?;
        }
    }
    if !args.json && failed < args.files.len() {
        let files = count(args.files.len() - failed, "transcript");
        host.printer.line(format_args!("{} in {files}.", count(total, "correction")))?;
    }
    match failed {
        0 => Ok(()),
        _ => Err(failure(
            format_args!("could not read {}", count(failed, "file")),
            format!(
                "transcripts are the .jsonl files under {}",
                host.layout.abbreviate(&host.layout.projects())
            ),
        )),
    }
}

fn scan(path: &Path, explain: bool) -> skilllog_core::Result<(Vec<Finding>, usize)> {
    let by_turn = Mutex::new(BTreeMap::new());
    let reading = reading::read(path, |item| {
        if let Item::Turn(turn) = item
            && let Some(finding) = judge(&turn, explain)
        {
            lock(&by_turn).insert(turn.index, finding);
        }
    })?;
    let mut findings: Vec<_> = mem::take(&mut *lock(&by_turn)).into_values().collect();
    for edit in reading.hand_edits.iter().filter(|edit| edit.is_by_person()) {
        findings.push(Finding::new(correction::from_hand_edit(edit), &edit.stamp, Some(&edit.run)));
    }
    // Some clients write a stretch of history twice.
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.id.clone(), finding.uuid.clone())));
    Ok((findings, reading.unreadable_lines))
}

fn judge(turn: &Turn, explain: bool) -> Option<Finding> {
    let verdict = Model::built_in().judge(turn)?;
    let run = turn.runs.iter().find(|run| Some(run.index) == verdict.run);
    let finding =
        Finding::new(correction::from_turn(turn, &verdict), &turn.stamp, run.map(|run| &**run));
    let explanation = if explain { reasons(turn) } else { Vec::new() };
    Some(Finding { explanation, ..finding })
}

fn reasons(turn: &Turn) -> Vec<String> {
    let Explanation { correction, blame } = Model::built_in().explain(turn);
    let correction = correction.iter().map(|reason| format!("correction: {reason}"));
    let blame = blame.iter().flat_map(|(skill, reasons)| {
        reasons.iter().map(move |reason| format!("fault of {skill}: {reason}"))
    });
    correction.chain(blame).map(|line| one_line(&redact(&line))).collect()
}

impl Finding {
    fn new(entry: Evidence, stamp: &Stamp, run: Option<&Run>) -> Self {
        Self {
            id: entry.id,
            session_id: entry.session_id,
            uuid: stamp.uuid.clone(),
            skill: run.map(|run| one_line(&run.name)),
            skill_uuid: run.and_then(|run| run.stamp.uuid.clone()),
            signal: entry.signal,
            text: entry.issue,
            category: entry.category,
            severity: entry.severity,
            reusable: entry.reusable,
            confidence: entry.confidence,
            diff: entry.diff,
            explanation: Vec::new(),
        }
    }

    fn describe(&self, explain: bool) -> String {
        let skill = self.skill.as_ref().map_or_else(|| style::dim("no skill"), style::accent);
        let mut labels =
            vec![self.signal.to_string(), self.category.to_string(), self.severity.to_string()];
        labels.extend(self.reusable.then(|| "reusable".to_owned()));
        labels.extend(self.confidence.map(|confidence| format!("{:.0}%", confidence * 100.0)));
        let mut text = format!(
            "  {skill}  {}\n    {}\n",
            style::dim(labels.join(", ")),
            excerpt(&self.text, SHOWN_CHARS)
        );
        let diff = self.diff.iter().filter(|_| explain).flat_map(|diff| diff.lines());
        for line in self.explanation.iter().map(String::as_str).chain(diff) {
            text += &format!("      {}\n", style::dim(line));
        }
        text
    }
}
