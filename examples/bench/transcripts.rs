//! An endless supply of transcripts, generated or copied from real ones.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::json;
use skilllog_core::transcript::{self, history};
use time::{Duration, OffsetDateTime};

use crate::session::Session;
use crate::text::{code, complaint, noun, prose, request, size};

pub const MB: usize = 1_000_000;
/// So many different transcripts stand for a usual one.
pub const USUAL_FILES: usize = 21;

pub enum Source {
    Generated {
        seed: u64,
    },
    /// `usual` has the numbers of the files nearest to 1 MB among those that ran a skill.
    Real {
        files: Vec<PathBuf>,
        usual: Vec<usize>,
    },
}

impl Source {
    pub fn new(folder: Option<&Path>, seed: u64) -> Result<Self> {
        let Some(folder) = folder else { return Ok(Self::Generated { seed }) };
        let (mut entries, _) = history::list(folder);
        ensure!(!entries.is_empty(), "no transcripts under {}", folder.display());
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let has_no_run = |path| !transcript::read(path).is_ok_and(|it| !it.runs.is_empty());
        let rank =
            |&at: &usize| (has_no_run(&entries[at].path), entries[at].bytes.abs_diff(MB as u64));
        let mut usual = Vec::from_iter(0..entries.len());
        usual.sort_by_cached_key(rank);
        usual.truncate(USUAL_FILES);
        Ok(Self::Real { files: entries.into_iter().map(|entry| entry.path).collect(), usual })
    }

    /// Different numbers share no id, so every transcript adds facts to the store.
    pub fn transcript(&self, number: usize, project: &Path) -> Result<String> {
        match self {
            Self::Generated { seed } => Ok(generate(number, *seed, project)),
            Self::Real { files, .. } => {
                let text =
                    String::from_utf8_lossy(&fs::read(&files[number % files.len()])?).into_owned();
                let text = text.replace("\"msg_", &format!("\"msg_{number}_"));
                Ok(text.replace("\"toolu_", &format!("\"toolu_{number}_")) + "\n")
            }
        }
    }

    /// A transcript of about 1 MB.
    pub fn usual(&self, number: usize, project: &Path) -> Result<String> {
        match self {
            Self::Generated { .. } => self.transcript(number, project),
            Self::Real { files, usual } => {
                self.transcript(usual[number % usual.len()] + number * files.len(), project)
            }
        }
    }
}

/// About 1 MB, in roughly the proportions of real sessions: a dozen turns, two skill runs, and
/// most of the bytes in tool results and bookkeeping.
fn generate(number: usize, seed: u64, project: &Path) -> String {
    let rng = &mut Rng::with_seed(seed << 32 | number as u64);
    let start =
        OffsetDateTime::now_utc() - Duration::days(1) - Duration::minutes(20 * number as i64);
    let mut session = Session::new(&format!("{:032x}", rng.u128(..)), project).at(start);
    let mut text = String::new();
    while text.len() < MB {
        let written = session.records.len();
        session = turn(session, rng);
        for record in &mut session.records[written..] {
            if record["type"] == "assistant" {
                record["message"]["usage"] = usage(rng);
            }
            text += &format!("{record}\n");
        }
    }
    text
}

fn turn(mut session: Session, rng: &mut Rng) -> Session {
    session = match rng.u8(..12) {
        0 => session.typed_skill(noun(rng), &request(rng)),
        1 => session.user(&request(rng)).skill(noun(rng)),
        2 | 3 => session.user(&complaint(rng)).agent("You're right, I missed that."),
        _ => session.user(&request(rng)),
    };
    if let Some(body) = session.records.last_mut().filter(|record| record["isMeta"] == true) {
        let text = &mut body["message"]["content"][0]["text"];
        *text = format!("{}{}", text.as_str().unwrap_or_default(), prose(rng, 8000)).into();
    }
    session = session.thinking(&prose(rng, 900));
    for _ in 0..size(rng, 7).min(40) {
        session = step(session, rng);
    }
    session.agent(&prose(rng, 900))
}

fn step(mut session: Session, rng: &mut Rng) -> Session {
    let file = format!("src/{}/{}.ts", noun(rng), noun(rng));
    let bytes = size(rng, 3000);
    let content = code(rng, bytes);
    session = match rng.u8(..10) {
        0..=3 => session.bash(&format!("npm test -- {} 2>&1 | tail -40", noun(rng)), &content),
        4..=6 => {
            let path = session.cwd.join(file);
            let details = json!({"type": "text", "file": {"filePath": path, "content": content}});
            session.call("Read", json!({"file_path": path})).result(&content, details)
        }
        7 | 8 => session.edit(
            &file,
            &content,
            content.lines().next().unwrap_or_default(),
            &code(rng, 400),
        ),
        _ => session.write(&file, &content),
    };
    for _ in 0..2 {
        session = session.record(json!({"type": "progress", "data": {"type": "bash_progress", "output": code(rng, 1000)}}));
    }
    session
        .attachment(json!({"type": "task_reminder", "content": prose(rng, 400)}))
        .agent(&prose(rng, 100))
}

fn usage(rng: &mut Rng) -> serde_json::Value {
    let counts = json!({
        "input_tokens": rng.u16(..), "cache_creation_input_tokens": rng.u16(..),
        "cache_read_input_tokens": rng.u16(..), "output_tokens": rng.u16(..),
        "cache_creation": {"ephemeral_1h_input_tokens": rng.u16(..), "ephemeral_5m_input_tokens": 0},
    });
    let mut usage = counts.clone();
    usage["service_tier"] = "standard".into();
    usage["iterations"] = json!([counts]);
    usage
}
