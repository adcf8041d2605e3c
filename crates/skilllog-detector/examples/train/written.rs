//! Reads the model-written examples, which cover the languages and the kinds of turn that real transcripts lack.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use skilllog_core::transcript::{Arrival, Stamp, Turn, Words, Work};

use crate::corpus::{Case, Label, json_lines};

#[derive(Deserialize)]
struct Example {
    /// The agent's message, the person's words and the agent's reply.
    before: String,
    text: String,
    reply: String,
    /// What the person did just before typing.
    after: Option<Stop>,
    #[serde(flatten)]
    label: Label,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Stop {
    Interrupt,
    Refusal,
}

pub fn read(folder: &Path) -> Result<Vec<Case>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    names.retain(|name| Path::new(name).extension().is_some_and(|extension| extension == "jsonl"));
    names.sort();
    let mut cases = Vec::new();
    for name in names {
        let examples = json_lines(&folder.join(&name))?;
        cases.extend(examples.into_iter().map(|example| case(example, name.display().to_string())));
    }
    Ok(cases)
}

fn case(Example { before, text, reply, after, label }: Example, owner: String) -> Case {
    let (interrupted, refused) = (after == Some(Stop::Interrupt), after == Some(Stop::Refusal));
    let arrival = if refused { Arrival::Refusal } else { Arrival::Prompt };
    let turn = Turn {
        stamp: Stamp::default(),
        words: Words { text, pasted: String::new(), images: 0, arrival },
        index: 1,
        request: 1,
        earlier_requests: Vec::new(),
        after_message: None,
        previous: None,
        rewound: false,
        events_after: 0,
        before: Arc::new(Work {
            closing: before,
            steps: 1,
            interrupted,
            refused,
            ..Work::default()
        }),
        after: Arc::new(Work { opening: vec![reply], steps: 1, ..Work::default() }),
        runs: Vec::new(),
    };
    Case { turn, label: Some(label), owner, fold: None }
}
