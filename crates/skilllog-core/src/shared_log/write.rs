//! Decides what may go into a repository's log, and appends it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::read::{self, Line, read_where};
use super::{Publisher, Sharing, sharing};
use crate::fact::{Decision, Evidence, Scope, Verdict};
use crate::layout::Layout;
use crate::repo::Repo;
use crate::skill::catalog::{self, Access};
use crate::store::{Fact, Store};
use crate::{At, Result, file, id, jsonl, ledger};

/// For up to this many ids, only the lines that hold one are parsed, which keeps a hook quick.
const MAX_SEARCHED_IDS: usize = 32;

/// A lesson with more entries takes several lines, so that none is too long to be read back.
const IDS_PER_LINE: usize = 500;

const LOCK: &str = "shared-log";

/// Appends each entry to its repository's log, where the user opted in and git tracks the skill.
pub fn share(store: &Store, evidence: &[&Evidence]) -> Result<()> {
    if evidence.is_empty() {
        return Ok(());
    }
    for_each_repository(store, |sharing, repo| {
        // A reading that takes back an earlier one names no project.
        let concerns = |it: &&Evidence| {
            it.scope.project() == Some(&repo.main) || it.project == repo.main || it.dismissed
        };
        let evidence: Vec<&Evidence> = evidence.iter().copied().filter(concerns).collect();
        if evidence.is_empty() {
            return Ok(());
        }
        let _lock = store.lock(LOCK)?;
        let lines = unshared(store.layout(), repo, &evidence);
        let owned = lines
            .iter()
            .map(|it| (if it.session_id.is_empty() { &it.id } else { &it.session_id }, it));
        append(sharing, repo, owned)
    })
}

/// The lines that sharing `evidence` would add to the log of `repo`.
pub fn unshared(layout: &Layout, repo: &Repo, evidence: &[&Evidence]) -> Vec<Evidence> {
    let ids = evidence.iter().flat_map(|it| [&it.id].into_iter().chain(&it.supersedes));
    let ids: Vec<memmem::Finder> = ids.map(memmem::Finder::new).collect();
    let log = read_where(repo, |line| {
        ids.len() > MAX_SEARCHED_IDS || ids.iter().any(|id| id.find(line).is_some())
    });
    let logged: FxHashMap<&str, &Evidence> = log.evidence.iter().map(|it| (it.id(), it)).collect();
    let publisher = Publisher::new(layout, repo);
    let mut tracked = Tracked::new(layout, repo);
    let line_for = |entry: &Evidence| {
        let earlier =
            [&entry.id].into_iter().chain(&entry.supersedes).find_map(|id| logged.get(&**id));
        match (tracked.holds(&entry.scope, &entry.skill), earlier) {
            (true, _) if !entry.dismissed => Some(publisher.entry(entry)),
            (true, None) => Some(retraction(entry, &entry.skill)),
            (_, Some(earlier)) => Some(retraction(entry, &earlier.skill)),
            (false, None) => None,
        }
    };
    let mut lines: Vec<Evidence> = evidence.iter().copied().filter_map(line_for).collect();
    lines.retain(|line| line.admits(logged.get(line.id()).copied()));
    lines.sort_by(|a, b| (a.timestamp, &a.id).cmp(&(b.timestamp, &b.id)));
    lines
}

/// Takes an entry of `skill` back. It says nothing of why: the correction may have turned out to
/// be about a private skill.
fn retraction(entry: &Evidence, skill: &str) -> Evidence {
    Evidence {
        id: entry.id.clone(),
        timestamp: entry.timestamp,
        skill: skill.to_owned(),
        source: entry.source,
        supersedes: entry.supersedes.clone(),
        revision: entry.revision,
        dismissed: true,
        ..Evidence::default()
    }
}

/// Logs the ids behind what this user accepted, refused or undid, so that CI does not propose it.
pub fn share_decisions(store: &Store) -> Result<()> {
    let decisions = store.read::<Decision>()?;
    let decisions = Decision::current(&decisions);
    for_each_repository(store, |sharing, repo| {
        let _lock = store.lock(LOCK)?;
        let lessons = |entries: Vec<ledger::Entry>| entries.into_iter().map(|it| it.lesson);
        let log = read_where(repo, |line| memmem::find(line, b"\"lesson\"").is_some());
        let logged: FxHashSet<String> = lessons(log.decided).collect();
        let in_changelogs: FxHashSet<String> = lessons(ledger::read(repo).0).collect();
        let mut tracked = Tracked::new(store.layout(), repo);
        let entries: Vec<ledger::Entry> = decisions
            .iter()
            .filter(|it| !logged.contains(&it.lesson))
            .filter(|it| it.verdict == Verdict::Refused || !in_changelogs.contains(&it.lesson))
            .filter(|it| tracked.holds(&it.scope, &it.skill))
            .flat_map(|it| {
                let part = |ids: &[String]| ledger::Entry {
                    evidence: ids.to_vec(),
                    ..ledger::Entry::of(it)
                };
                it.evidence.chunks(IDS_PER_LINE).map(part)
            })
            .collect();
        append(sharing, repo, entries.iter().map(|it| (&it.lesson, it)))
    })
}

/// Shares the decisions, and later readings of logged entries, that a failure kept back. An entry
/// that the user took out of the log stays out.
pub fn catch_up(store: &Store) -> Result<()> {
    let mut logged = FxHashMap::default();
    for repo in sharing(store)?.iter().filter_map(Sharing::repo) {
        logged.extend(
            read_where(&repo, |_| true).evidence.into_iter().map(|it| (it.id, it.revision)),
        );
    }
    if !logged.is_empty() {
        let mut evidence = store.read::<Evidence>()?;
        evidence.retain(|it| logged.get(&it.id).is_some_and(|&revision| revision < it.revision));
        share(store, &evidence.iter().collect::<Vec<_>>())?;
    }
    share_decisions(store)
}

/// Takes the lines of these entries out of a working tree's log. Every other byte stays.
pub fn erase(store: &Store, repo: &Repo, is_erased: impl Fn(&str) -> bool) -> Result<()> {
    let _lock = store.lock(LOCK)?;
    let is_kept = |line: &&[u8]| match read::parse(jsonl::trim(line)) {
        Ok(Line::Evidence(entry)) => entry.issue.is_empty() || !is_erased(&entry.id),
        _ => true,
    };
    for path in read::files(repo, &mut Vec::new()) {
        let bytes = repo.read_own(&path, &mut Vec::new());
        let kept: Vec<&[u8]> =
            bytes.split_inclusive(|&byte| byte == b'\n').filter(is_kept).collect();
        let kept = kept.concat();
        if kept != bytes {
            file::replace(&path, &kept)?;
        }
    }
    Ok(())
}

/// One repository that cannot be written does not keep the others from their lines.
fn for_each_repository(store: &Store, write: impl Fn(&Sharing, &Repo) -> Result<()>) -> Result<()> {
    let sharing = sharing(store)?;
    let results: Vec<_> = sharing.iter().filter_map(|it| Some(write(it, &it.repo()?))).collect();
    results.into_iter().collect()
}

/// In a team, the lines of one owner, such as a session, get a file of their own.
fn append<'a, T: Serialize + 'a>(
    sharing: &Sharing,
    repo: &Repo,
    lines: impl Iterator<Item = (&'a String, &'a T)>,
) -> Result<()> {
    let mut files = BTreeMap::<PathBuf, Vec<u8>>::new();
    for (owner, line) in lines {
        let mut path = sharing.destination().to_owned();
        if sharing.team {
            path.push(format!("{}.jsonl", id::of(&[owner])));
        }
        jsonl::push(files.entry(path.clone()).or_default(), line).at("write", &path)?;
    }
    for (relative, lines) in files {
        let path = repo.own_path(&relative)?;
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
            jsonl::append(&jsonl::open(&path)?, &lines)
        };
        write().at("write", &path)?;
    }
    Ok(())
}

/// Tells which skills a repository tracks, and asks git once for each.
struct Tracked<'a> {
    layout: &'a Layout,
    repo: &'a Repo,
    finder: catalog::Finder,
    known: FxHashMap<String, bool>,
}

impl<'a> Tracked<'a> {
    fn new(layout: &'a Layout, repo: &'a Repo) -> Self {
        Self { layout, repo, finder: catalog::Finder::default(), known: FxHashMap::default() }
    }

    fn holds(&mut self, scope: &Scope, name: &str) -> bool {
        let is_tracked = || {
            let file = self.finder.find_in(&self.repo.root, name);
            // In a repository of dotfiles, git tracks personal skills too.
            catalog::access(self.layout, scope, file.as_deref()) != Access::LinkedOutside
                && file.is_some_and(|file| self.repo.tracks(&file))
        };
        matches!(scope, Scope::Project(main) if *main == self.repo.main)
            && *self.known.entry(name.to_owned()).or_insert_with(is_tracked)
    }
}
