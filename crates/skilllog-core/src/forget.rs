//! Erases evidence for good, and tells where its words may still be.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::change::Editor;
use crate::fact::{Decision, Evidence, Run, Tombstone, Verdict};
use crate::facts::{self, Facts, Unstored};
use crate::ledger::PullRequests;
use crate::lesson::cited_id;
use crate::repo::Repo;
use crate::store::Store;
use crate::timestamp::Timestamp;
use crate::{Result, id, shared_log};

/// What to forget. An entry that matches any part is forgotten.
#[derive(Debug, Default)]
pub struct Selection {
    pub ids: Vec<String>,
    pub skill: Option<String>,
    pub session: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Plan {
    /// The entries to erase, every reading and review of them included.
    pub evidence: Vec<Evidence>,
    /// The runs whose task is erased. They still count as use.
    pub runs: Vec<String>,
    /// The accepted lessons that were worded from them. They stay until they are undone.
    pub lessons: Vec<Decision>,
    /// The repositories whose changelogs, pull requests and history may hold the words.
    pub repositories: BTreeSet<PathBuf>,
    /// The ids that name no entry.
    pub unknown: Vec<String>,
    #[serde(skip)]
    tombstones: BTreeSet<String>,
    #[serde(skip)]
    shared: Vec<Evidence>,
    /// The working trees whose shared logs were searched.
    #[serde(skip)]
    logs: Vec<Repo>,
}

/// What is still only in a transcript needs its tombstone too, so `unstored` is searched as well.
pub fn plan(
    store: &Store,
    here: Option<&Repo>,
    unstored: Unstored,
    selection: &Selection,
) -> Result<Plan> {
    let is_named = |skill: &str, session: &str| {
        selection.skill.as_deref() == Some(skill) || selection.session.as_deref() == Some(session)
    };
    let mut shared = Vec::new();
    let logs = facts::repositories(store, here)?;
    for repo in &logs {
        shared.extend(shared_log::read(repo).evidence);
    }
    let mut evidence = store.read::<Evidence>()?;
    evidence.extend(unstored.evidence.into_iter().chain(shared.iter().cloned()));

    // An entry and its reviews quote the same words, so they go together.
    let origin = |it: &Evidence| cited_id(it).to_owned();
    let is_chosen =
        |it: &&Evidence| selection.ids.contains(&it.id) || is_named(&it.skill, &it.session_id);
    let origins: FxHashSet<String> =
        evidence.iter().filter(is_chosen).map(origin).chain(selection.ids.clone()).collect();
    let is_erased = |it: &Evidence| origins.contains(&origin(it)) && !it.issue.is_empty();
    evidence.retain(is_erased);
    shared.retain(is_erased);
    let evidence = crate::store::distinct(evidence);

    let mut runs = store.read::<Run>()?;
    runs.extend(unstored.runs);
    runs.retain(|it| is_named(&it.skill, &it.session_id));
    let mut tombstones: BTreeSet<String> =
        store.read::<Tombstone>()?.into_iter().map(|it| it.id).collect();
    tombstones.extend(evidence.iter().flat_map(|it| [it.id.clone(), origin(it)]));
    tombstones.extend(runs.iter().map(|it| it.id.clone()).chain(selection.session.clone()));

    // The store alone does not know the lessons that came by a pull request.
    let mut cited = Facts::load(store, here, Unstored::default())?.decisions;
    cited.retain(|it| it.evidence.iter().any(|id| origins.contains(id)));
    let in_pull_requests = PullRequests::cited(store)?;
    let proposed = evidence.iter().filter(|it| in_pull_requests.contains(cited_id(it)));
    let scopes = shared.iter().chain(proposed).map(|it| &it.scope);
    let scopes = scopes.chain(cited.iter().map(|it| &it.scope));
    Ok(Plan {
        runs: runs.into_iter().filter(|it| !it.task.is_empty()).map(|it| it.id).collect(),
        repositories: scopes.filter_map(|it| Some(Repo::find(it.project()?)?.main)).collect(),
        lessons: cited.into_iter().filter(|it| it.verdict == Verdict::Accepted).collect(),
        unknown: selection.ids.iter().filter(|it| !tombstones.contains(*it)).cloned().collect(),
        evidence,
        tombstones,
        shared,
        logs,
    })
}

/// The entries go last, so that the same command finishes the job after a crash.
pub fn apply(store: &Store, editor: &Editor, plan: &Plan, now: Timestamp) -> Result<()> {
    let tombstones: Vec<_> =
        plan.tombstones.iter().map(|id| Tombstone { id: id.clone() }).collect();
    store.append(&tombstones)?;
    crate::file::remove(&store.layout().report())?;
    let dismissals: Vec<Evidence> = plan.shared.iter().map(|it| dismissal(it, now)).collect();
    shared_log::share(store, &dismissals.iter().collect::<Vec<_>>())?;
    for repo in &plan.logs {
        shared_log::erase(store, repo, |id| plan.tombstones.contains(id))?;
    }
    erase_wording(store, editor)?;
    store.erase(|run: Run| {
        Some(if plan.tombstones.contains(&run.id) {
            Run { task: String::new(), ..run }
        } else {
            run
        })
    })?;
    store.erase(|entry: Evidence| Some(entry).filter(|it| !plan.tombstones.contains(&it.id)))
}

/// Erases the wording of lessons that came from forgotten entries and are no longer in force, and
/// the undo images that quote either.
pub fn erase_wording(store: &Store, editor: &Editor) -> Result<()> {
    let erased: FxHashSet<String> =
        store.read::<Tombstone>()?.into_iter().map(|it| it.id).collect();
    let decisions = store.read::<Decision>()?;
    let mut cited = Decision::current(&decisions);
    cited.retain(|it| it.evidence.iter().any(|id| erased.contains(id)));
    if cited.is_empty() {
        return Ok(());
    }
    let lessons: FxHashSet<&String> =
        cited.iter().filter(|it| it.verdict == Verdict::Refused).map(|it| &it.lesson).collect();
    // A skill names its lessons by id, and a changelog its entries.
    let ids = cited.iter().flat_map(|it| &it.evidence).filter(|id| erased.contains(*id));
    let marks = aho_corasick::AhoCorasick::new(ids.chain(lessons.iter().copied()))
        .expect("ids are few and short");
    editor.erase_images(|image| marks.is_match(image))?;
    store.erase(|it: Decision| {
        Some(if lessons.contains(&it.lesson) { Decision { text: String::new(), ..it } } else { it })
    })
}

/// The line that tells a shared log's other readers to leave an entry out.
fn dismissal(entry: &Evidence, now: Timestamp) -> Evidence {
    Evidence {
        id: id::of(&["forget", &entry.id]),
        timestamp: now,
        skill: entry.skill.clone(),
        scope: entry.scope.clone(),
        supersedes: Some(entry.id.clone()),
        dismissed: true,
        ..Evidence::default()
    }
}
