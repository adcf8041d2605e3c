//! A repository's shared log: who opted in, what may go there, and reading what people typed.

mod public;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::public::Publisher;
use crate::fact::{Evidence, Scope};
use crate::jsonl::{self, BadLine};
use crate::repo::Repo;
use crate::store::{Fact, Store};
use crate::timestamp::Timestamp;
use crate::{At, Result, file, id};

pub const FILE: &str = ".claude/skill-logs.jsonl";
/// Holds one file a session, for teams: GitHub cannot merge two appends to one file.
pub const FOLDER: &str = ".claude/skill-logs.d";

/// This user's choice to share evidence with a repository. The latest one for a project holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub id: String,
    pub timestamp: Timestamp,
    /// The main checkout.
    pub project: PathBuf,
    pub enabled: bool,
    /// Entries go to [`FOLDER`] instead of [`FILE`].
    pub team: bool,
    /// The daily job opens the pull request, instead of a workflow.
    pub scheduled: bool,
}

impl Fact for Sharing {
    const FILE: &'static str = "sharing.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

/// The projects that this user shares with now.
pub fn sharing(store: &Store) -> Result<Vec<Sharing>> {
    let mut all = store.read::<Sharing>()?;
    all.sort_by(|a, b| (&a.project, b.timestamp).cmp(&(&b.project, a.timestamp)));
    all.dedup_by(|a, b| a.project == b.project);
    all.retain(|sharing| sharing.enabled);
    Ok(all)
}

/// Appends each entry to its repository's log, where the user opted in and git tracks the skill.
pub fn share(store: &Store, evidence: &[&Evidence]) -> Result<()> {
    if !evidence.iter().any(|it| matches!(it.scope, Scope::Project(_))) {
        return Ok(());
    }
    for sharing in sharing(store)? {
        let Some(repo) = Repo::find(&sharing.project) else { continue };
        let entries = shareable(&repo, evidence);
        if !entries.is_empty() {
            let _lock = store.lock("shared-log")?;
            append(&repo, sharing.team, entries)?;
        }
    }
    Ok(())
}

/// The entries about skills that `repo` tracks, as the repository would see them.
pub fn shareable(repo: &Repo, evidence: &[&Evidence]) -> Vec<Evidence> {
    let scope = Scope::Project(repo.main.clone());
    let mut tracked = FxHashMap::default();
    evidence
        .iter()
        .filter(|it| it.scope == scope)
        .filter(|it| *tracked.entry(&it.skill).or_insert_with(|| tracks_skill(repo, &it.skill)))
        .map(|&it| Evidence {
            scope: Scope::default(),
            project: PathBuf::new(),
            diff: None,
            ..it.clone()
        })
        .collect()
}

fn tracks_skill(repo: &Repo, name: &str) -> bool {
    let claude = repo.root.join(".claude");
    repo.tracks(&claude.join("skills").join(name).join("SKILL.md"))
        || repo.tracks(&claude.join("commands").join(format!("{}.md", name.replace(':', "/"))))
}

fn append(repo: &Repo, team: bool, entries: Vec<Evidence>) -> Result<()> {
    let (logged, _) = read(repo)?;
    let logged: FxHashMap<&str, &Evidence> = logged.iter().map(|it| (it.id(), it)).collect();
    for entry in entries.iter().filter(|it| it.admits(logged.get(it.id()).copied())) {
        let owner = if entry.session_id.is_empty() { &entry.id } else { &entry.session_id };
        let relative = match team {
            true => Path::new(FOLDER).join(id::of(&[owner])).with_extension("jsonl"),
            false => FILE.into(),
        };
        let path = repo.own_path(&relative)?;
        let write = || {
            let mut line = Vec::new();
            jsonl::push(&mut line, entry)?;
            std::fs::create_dir_all(path.parent().unwrap_or(&repo.root))?;
            jsonl::append(&jsonl::open(&path)?, &line)
        };
        write().at("write", &path)?;
    }
    Ok(())
}

/// The entries in a working tree's log, and the lines that are none.
pub fn read(repo: &Repo) -> Result<(Vec<Evidence>, Vec<BadLine>)> {
    let mut paths = vec![repo.own_path(Path::new(FILE))?];
    let folder = repo.own_path(Path::new(FOLDER))?;
    for entry in file::optional(folder.read_dir()).at("read", &folder)?.into_iter().flatten() {
        let path = entry.at("read", &folder)?.path();
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jsonl")) && !path.is_symlink()
        {
            paths.push(path);
        }
    }
    paths.sort();
    let (mut evidence, mut bad_lines) = (Vec::new(), Vec::new());
    for path in paths {
        let text = file::read_text(&path)?.unwrap_or_default();
        let (entries, bad) = jsonl::parse(&path, text.as_bytes(), |line| parse(line, &repo.main));
        evidence.extend(entries);
        bad_lines.extend(bad);
    }
    Ok((crate::store::distinct(evidence), bad_lines))
}

/// Reads a line that anyone may have typed. It cannot choose its own scope.
fn parse(line: &[u8], project: &Path) -> Result<Evidence, String> {
    if [b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"].iter().any(|it| line.starts_with(*it)) {
        return Err("a merge marker; delete this line and keep the entries around it".to_owned());
    }
    let fields: Map<String, Value> =
        serde_json::from_slice(line).map_err(|error| format!("not a JSON object ({error})"))?;
    let fields = fields
        .into_iter()
        .map(|(key, value)| (key.trim().to_lowercase(), value))
        .filter(|(key, _)| !["scope", "project", "diff"].contains(&key.as_str()))
        .filter(|(_, value)| !value.is_null() && value.as_str() != Some(""));
    let mut evidence: Evidence =
        serde_json::from_value(fields.collect()).map_err(|error| error.to_string())?;
    evidence.skill = evidence.skill.trim().trim_start_matches('/').to_owned();
    if evidence.skill.is_empty() || (evidence.issue.trim().is_empty() && !evidence.dismissed) {
        return Err("an entry needs \"skill\" and \"issue\"".to_owned());
    }
    if evidence.id.is_empty() {
        evidence.id = evidence.manual_id();
    }
    Ok(Evidence {
        scope: Scope::Project(project.to_owned()),
        project: project.to_owned(),
        ..evidence
    })
}
