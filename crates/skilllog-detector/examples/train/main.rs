//! Rebuilds the detector's weights from labelled transcripts, and measures them on people left out of training.

mod corpus;
mod fit;
mod linear;
mod measure;
mod network;
mod optimizer;
mod written;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use rayon::prelude::*;
use serde_json::json;
use skilllog_detector::model::Parts;
use skilllog_detector::{Correction, Model, Scores};

use crate::corpus::{Corpus, FOLDS};
use crate::fit::{Cues, Sample};

/// Rebuilds the detector's weights from labelled transcripts
#[derive(Parser)]
struct Args {
    /// The folder that the labels' `file` fields are relative to
    folder: PathBuf,
    /// The labels, as JSON lines
    labels: PathBuf,
    /// Also write each fold's weights, the owners that they never saw, and the verdicts on those owners here
    #[arg(long, value_name = "FOLDER")]
    folds: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cues = Cues::read(&home.join("training"))?;
    let corpus = Corpus::read(&args.folder, &args.labels)?;
    let written = written::read(&home.join("training/model-written"))?;
    let samples: Vec<_> =
        corpus.cases.iter().chain(&written).map(|case| Sample::new(case, &cues)).collect();
    let trainer = Trainer { corpus: &corpus, samples, cues: &cues };

    // A fold's thresholds come from models that saw neither that fold nor the one that they are scoring.
    let pairs = (0..FOLDS).flat_map(|a| (0..a).map(move |b| vec![a, b]));
    let left_out: Vec<Vec<usize>> =
        pairs.chain((0..FOLDS).map(|fold| vec![fold])).chain([vec![]]).collect();
    let mut fits: Vec<Fit> =
        left_out.into_par_iter().map(|folds| trainer.fit(folds)).collect::<Result<_>>()?;
    for position in 0..fits.len() {
        if fits[position].left_out.len() < 2 {
            fits[position].parts.thresholds =
                measure::choose_thresholds(&corpus, &trainer.inner_scores(&fits, position));
        }
    }

    let mut verdicts = Vec::new();
    for fit in &fits {
        match fit.left_out[..] {
            [] => write(&home.join("weights.bin"), fit.parts.to_bytes())?,
            [fold] => verdicts.extend(judge(&corpus, fold, &fit.parts, args.folds.as_deref())?),
            _ => {}
        }
    }
    let report = measure::report(&corpus, &verdicts);
    Ok(write!(
        io::stdout(),
        "On people left out of training and of choosing thresholds:\n{report}"
    )?)
}

struct Trainer<'a> {
    corpus: &'a Corpus,
    /// Those of the corpus's cases, in order, then the model-written ones.
    samples: Vec<Sample<'a>>,
    cues: &'a Cues,
}

/// A model trained without some folds, and its scores on them by position in the corpus.
struct Fit {
    left_out: Vec<usize>,
    parts: Parts,
    scores: Vec<(usize, Scores)>,
}

impl Trainer<'_> {
    fn fit(&self, left_out: Vec<usize>) -> Result<Fit> {
        let is_left_out =
            |sample: &Sample| sample.case.fold.is_some_and(|fold| left_out.contains(&fold));
        let training: Vec<_> = self.samples.iter().filter(|sample| !is_left_out(sample)).collect();
        let parts = fit::fit(&training, self.cues);
        let bytes = parts.to_bytes();
        let model = Model::from_bytes(&bytes)?;
        let unseen = self.samples.iter().enumerate().filter(|(_, sample)| is_left_out(sample));
        let scores = unseen
            .map(|(at, sample)| (at, model.scores(&sample.case.turn, &sample.features)))
            .collect();
        Ok(Fit { left_out, parts, scores })
    }

    /// Scores for every case that `fits[position]` was trained on, each from a model that also left that case out.
    fn inner_scores(&self, fits: &[Fit], position: usize) -> Vec<(usize, Scores)> {
        let outer = &fits[position].left_out;
        let is_inner = |fit: &&Fit| {
            fit.left_out.len() == outer.len() + 1
                && outer.iter().all(|fold| fit.left_out.contains(fold))
        };
        let scores = fits.iter().filter(is_inner).flat_map(|fit| fit.scores.iter().copied());
        scores
            .filter(|(at, _)| {
                self.corpus.cases[*at].fold.is_some_and(|fold| !outer.contains(&fold))
            })
            .collect()
    }
}

/// Judges a fold as the product would, from the bytes of its weights.
fn judge(
    corpus: &Corpus,
    fold: usize,
    parts: &Parts,
    folder: Option<&Path>,
) -> Result<Vec<(usize, Correction)>> {
    let bytes = parts.to_bytes();
    let model = Model::from_bytes(&bytes)?;
    let cases = || corpus.cases.iter().enumerate().filter(|(_, case)| case.fold == Some(fold));
    let verdicts: Vec<_> =
        cases().filter_map(|(at, case)| Some((at, model.judge(&case.turn)?))).collect();
    if let Some(folder) = folder {
        let lines = verdicts.iter().map(|(at, verdict)| {
            let case = &corpus.cases[*at];
            let line = json!({
                "uuid": case.turn.stamp.uuid,
                "skill_uuid": verdict.run.and_then(|run| case.run_uuid(run)),
                "text": case.turn.words.text,
                "category": verdict.category,
                "severity": verdict.severity,
                "reusable": verdict.reusable,
                "confidence": verdict.confidence,
            });
            format!("{line}\n")
        });
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        write(&folder.join(format!("{fold}.jsonl")), lines.collect::<String>())?;
        write(&folder.join(format!("{fold}.owners")), corpus.owners[fold].join("\n") + "\n")?;
        write(&folder.join(format!("{fold}.bin")), &bytes)?;
    }
    Ok(verdicts)
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    Ok(skilllog_core::file::replace(path, bytes.as_ref())?)
}
