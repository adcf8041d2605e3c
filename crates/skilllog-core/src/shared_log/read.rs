//! Reads the lines of a shared log, which anyone may have typed.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::public::MAX_FIELD_CHARS;
use super::{FILE, FOLDER};
use crate::fact::{Evidence, Scope};
use crate::id;
use crate::jsonl::{self, BadLine};
use crate::ledger::{self, is_plain_id};
use crate::repo::Repo;
use crate::skill::{FILE_NAME, catalog};
use crate::store::distinct;
use crate::text::{excerpt, redact};

/// A longer line is reported and skipped. We write none of that length.
const MAX_LINE_BYTES: usize = 64 << 10;
/// A cause may quote a value, and is cut here.
const MAX_CAUSE_CHARS: usize = 200;

#[derive(Debug, Default)]
pub struct Log {
    /// Once each, dismissed and superseded entries too.
    pub evidence: Vec<Evidence>,
    /// The lessons that somebody decided on their own machine.
    pub decided: Vec<ledger::Entry>,
    pub bad_lines: Vec<BadLine>,
}

pub(super) enum Line {
    Evidence(Box<Evidence>),
    Decided(ledger::Entry),
}

/// The log of a working tree, redacted once more.
pub fn read(repo: &Repo) -> Log {
    read_except(repo, |_| false)
}

/// As [`read`], without parsing the lines of ours whose id `is_known` takes.
pub(crate) fn read_except(repo: &Repo, is_known: impl Fn(&[u8]) -> bool + Sync) -> Log {
    let mut log = read_where(repo, |line| {
        let id = line.strip_prefix(b"{\"id\":\"").and_then(|it| it.split(|&it| it == b'"').next());
        !id.is_some_and(&is_known)
    });
    let (mut names, finder) = (FxHashMap::default(), catalog::Finder::default());
    for entry in &mut log.evidence {
        let name = names.entry(std::mem::take(&mut entry.skill));
        entry.skill.clone_from(name.or_insert_with_key(|name| canonical_name(repo, name, &finder)));
        entry.scope = Scope::Project(repo.main.clone());
        entry.project.clone_from(&repo.main);
    }
    log
}

/// As [`read`], for the lines that `is_wanted` takes, and with names as they were typed.
pub(super) fn read_where(repo: &Repo, is_wanted: impl Fn(&[u8]) -> bool + Sync) -> Log {
    let mut log = Log::default();
    for path in files(repo, &mut log.bad_lines) {
        let bytes = repo.read_own(&path, &mut log.bad_lines);
        if bytes.contains(&0) && !bytes.windows(2).any(|pair| pair == b"{\"") {
            let cause = "not UTF-8 text; save the file as UTF-8".to_owned();
            log.bad_lines.push(BadLine { path, line: 1, cause });
            continue;
        }
        let (lines, bad_lines) = jsonl::parse(&path, &bytes, |line| {
            let line = is_wanted(line).then(|| parse(line)).transpose();
            line.map_err(|cause| excerpt(&redact(&cause), MAX_CAUSE_CHARS))
        });
        log.bad_lines.extend(bad_lines);
        for line in lines.into_iter().flatten() {
            match line {
                Line::Evidence(entry) => log.evidence.push(*entry),
                Line::Decided(entry) => log.decided.push(entry),
            }
        }
    }
    Log { evidence: distinct(log.evidence), ..log }
}

pub(super) fn files(repo: &Repo, faults: &mut Vec<BadLine>) -> Vec<PathBuf> {
    let mut files = vec![repo.root.join(FILE)];
    files.extend(repo.own_files(Path::new(FOLDER), "jsonl", faults));
    files
}

pub(super) fn parse(line: &[u8]) -> Result<Line, String> {
    if [b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"].iter().any(|it| line.starts_with(*it)) {
        return Err("a merge marker; delete this line and keep the entries around it".to_owned());
    }
    if line.len() > MAX_LINE_BYTES {
        return Err(format!("longer than {} KB", MAX_LINE_BYTES >> 10));
    }
    let line = str::from_utf8(line).map_err(|_| "not UTF-8 text; save the file as UTF-8")?;
    let fields: Map<String, Value> = serde_json::from_str(line)
        .map_err(|error| format!("not one JSON object on one line (column {})", error.column()))?;
    let fields: Map<String, Value> = fields.into_iter().filter_map(field).collect();
    if fields.contains_key("lesson") && !fields.contains_key("issue") {
        let entry = ledger::Entry::deserialize(&fields).map_err(|error| error.to_string())?;
        return entry.checked().map(Line::Decided);
    }
    let entry = Evidence::deserialize(&fields).map_err(|error| match faulty_key(&fields) {
        Some(key) => format!("{key:?}: {error}"),
        None => error.to_string(),
    })?;
    checked(entry).map(|entry| Line::Evidence(Box::new(entry)))
}

/// A field as we would have written it. A line cannot choose its own scope.
fn field((key, value): (String, Value)) -> Option<(String, Value)> {
    let key = key.trim().to_lowercase();
    let value = match (key.as_str(), value) {
        ("scope" | "project" | "diff", _) | (_, Value::Null) => return None,
        (_, Value::String(text)) if text.trim().is_empty() => return None,
        ("reusable" | "dismissed", Value::String(text)) => {
            text.trim().to_lowercase().parse().map_or(Value::String(text), Value::Bool)
        }
        ("id" | "supersedes" | "session_id" | "run_id", Value::Number(number)) => {
            number.to_string().into()
        }
        (_, Value::String(text)) => text.trim().into(),
        (_, value) => value,
    };
    Some((key, value))
}

fn faulty_key(fields: &Map<String, Value>) -> Option<&String> {
    let alone = |key: &String| Map::from_iter([(key.clone(), fields[key].clone())]);
    fields.keys().find(|key| Evidence::deserialize(alone(key)).is_err())
}

fn checked(mut entry: Evidence) -> Result<Evidence, String> {
    entry.skill = entry.skill.strip_prefix('/').unwrap_or(&entry.skill).to_owned();
    if entry.skill.is_empty() || (entry.issue.is_empty() && !entry.dismissed) {
        return Err("an entry needs \"skill\" and \"issue\"".to_owned());
    }
    if !catalog::is_valid_name(&entry.skill) {
        return Err(format!("{:?} is not the name of a skill", entry.skill));
    }
    if entry.id.is_empty() {
        entry.id = Evidence { skill: entry.skill.to_lowercase(), ..entry.clone() }.manual_id();
    }
    for id in [&mut entry.id].into_iter().chain(&mut entry.supersedes) {
        if !is_plain_id(id) {
            *id = id::of(&["typed", id]);
        }
    }
    let texts = [&mut entry.task, &mut entry.issue, &mut entry.correction];
    for text in texts.into_iter().chain(&mut entry.rule).filter(|text| !text.is_empty()) {
        *text = excerpt(&redact(text), MAX_FIELD_CHARS);
    }
    Ok(entry)
}

/// People type a skill's name with capitals, in full-width letters or with a full stop, or take it
/// from the frontmatter.
fn canonical_name(repo: &Repo, typed: &str, finder: &catalog::Finder) -> String {
    let plain: String = typed.trim_end_matches(['.', '。']).nfkc().collect();
    for name in [typed.to_owned(), plain.clone(), plain.to_lowercase()] {
        let Some(file) = finder.find_in(&repo.root, &name) else { continue };
        let is_skill = file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(FILE_NAME));
        let folder = file.parent().and_then(Path::file_name).and_then(|it| it.to_str());
        return folder.filter(|_| is_skill && !name.contains(':')).map_or(name, str::to_owned);
    }
    typed.to_owned()
}
