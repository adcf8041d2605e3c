//! Tries the skill editor and the duplicate finder on every Markdown file under a folder.
//!
//! `cargo run --release --example survey_skills -- FOLDER`. It changes no file.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use skilllog_core::fact::Scope;
use skilllog_core::skill::catalog::Skill;
use skilllog_core::skill::duplicates::{self, Text};
use skilllog_core::skill::section::{self, Kind};
use skilllog_core::skill::{self, frontmatter};
use walkdir::WalkDir;

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("usage: survey_skills FOLDER")?;
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "md") {
            files.extend(skill::read(&path).map(|bytes| (path, bytes)));
        }
    }
    report_edits(&files)?;
    report_duplicates(&files)
}

fn report_edits(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut outcomes = BTreeMap::<String, usize>::new();
    for (path, bytes) in files {
        let outcome = match section::add(bytes, "survey", Kind::Warning, "Run `make` first.") {
            Ok(edited) => {
                let restored = section::remove(&edited, "survey");
                ensure!(restored.as_ref() == Some(bytes), "{} was not restored", path.display());
                "a lesson can be added and removed".to_owned()
            }
            Err(refusal) => refusal.to_string(),
        };
        *outcomes.entry(outcome).or_default() += 1;
    }
    for (outcome, count) in outcomes {
        writeln!(stdout(), "{count:5} of {} files: {outcome}", files.len())?;
    }
    Ok(())
}

/// Compares the first skill of each name.
fn report_duplicates(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut skills = BTreeMap::new();
    for (path, bytes) in files {
        let is_skill = path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(skill::FILE_NAME));
        let name = path.iter().nth_back(1).unwrap_or_default().display().to_string();
        if is_skill && !bytes.is_empty() {
            let skill = Skill::load(name.clone(), Scope::Personal, path.clone());
            skills.entry(name).or_insert((skill.description, frontmatter::body(bytes)));
        }
    }
    let texts: Vec<Text> =
        skills.iter().map(|(name, (description, body))| Text { name, description, body }).collect();
    writeln!(stdout(), "near-duplicates among {} skills:", texts.len())?;
    for pair in duplicates::pairs(&texts).iter().filter(|pair| pair.similarity.is_duplicate()) {
        let (first, second) = (texts[pair.first].name, texts[pair.second].name);
        writeln!(stdout(), "{:5.2} {first}, {second}", pair.similarity.overall())?;
    }
    Ok(())
}
