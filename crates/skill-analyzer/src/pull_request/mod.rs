//! Carries a repository's proposals to its owners as one pull request, kept up to date.

mod address;
mod branch;
mod git;
mod github;
mod message;
mod origin;
mod scratch;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use skilllog_core::fact::{Evidence, Scope};
use skilllog_core::facts::{Facts, Unstored};
use skilllog_core::ledger::{self, PullRequests};
use skilllog_core::lesson::cited_id;
use skilllog_core::proposal::Route;
use skilllog_core::repo::Repo;
use skilllog_core::shared_log::{self, Publisher};
use skilllog_core::skill::{self, catalog, section};
use skilllog_core::store::Store;
use skilllog_host::{Host, failure};

use self::branch::Carried;
use self::github::{GitHub, PullRequest};
use self::origin::Origin;
use self::scratch::Scratch;
use crate::changelog::{self, Addition, Page};
use crate::plan::{self, Plan};
use crate::report::Report;

/// The one branch that we push. Dated branches would pile up.
pub const BRANCH: &str = "skilllog/improvements";

/// What became of the pull request or, in a dry run, what would.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub action: Action,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    None,
    Open,
    Update,
    Close,
}

/// Saves what became of the project's pull requests, for every later command on this machine.
pub fn learn(store: &Store, repo: &Repo) -> Result<()> {
    let pull_requests = GitHub::of(repo)?.list()?;
    Ok(github::heard(&pull_requests, repo).save(store, &repo.main)?)
}

/// Opens or updates the pull request. A dry run fetches, and pushes nothing.
pub fn run(host: &Host, repo: &Repo, dry_run: bool) -> Result<Report> {
    let (store, settings) = (host.store()?, host.settings()?);
    // Waiting would hide a run that hangs on the network.
    let busy = || failure("another run is working on a pull request", "let it finish, or end it");
    let _lock =
        if dry_run { None } else { Some(store.try_lock("pull-request")?.ok_or_else(busy)?) };
    let github = GitHub::of(repo)?;
    let origin = Origin::fetch(repo)?;
    let pull_requests = github.list()?;
    let heard = github::heard(&pull_requests, repo);
    if !dry_run {
        heard.save(&store, &repo.main)?;
    }

    let scratch = Scratch::new(repo, &origin.base)?;
    let unpushed = shared_log::read(repo).evidence;
    let load = |carried: &[ledger::Entry]| {
        let settled = [&heard.settled, &heard.unpulled, carried].concat();
        let unstored = Unstored { evidence: unpushed.clone(), ..Unstored::default() };
        let heard = PullRequests { settled, ..PullRequests::default() };
        Facts::load_with(&store, Some(&scratch.repo), unstored, Some(heard))
    };
    let base = load(&[])?;
    let mut carried = branch::resume(&scratch, &origin, &pull_requests, &base, &unpushed)?;
    let facts = if carried.is_continued { load(&carried.entries)? } else { base };
    let mut plan = plan::plan(&facts, &settings, host.now, message::ledger_room(&carried.entries))?;
    explain_unpushed_skills(&mut plan, repo, &scratch.repo, &origin);

    let mut report = Report::new(&plan, &facts, &settings, host, dry_run)?;
    let commit = commit(&scratch, &plan, &carried, &facts, host, &mut report)?;
    carried.entries.extend(plan.additions.iter().map(|it| it.entry.clone()));
    let additions = additions(&carried.entries, &facts, &scratch.repo);
    let files = scratch.changes_since(&origin.base)?;
    let page = Page::new(&additions, &files, Publisher::new(&host.layout, repo), host);
    let body = message::body(&page, &carried.entries, &github.changelogs());

    let open = pull_requests.iter().find(|it| it.is_open());
    let action = match open {
        None if additions.is_empty() => Action::None,
        None => Action::Open,
        Some(_) if additions.is_empty() && !carried.is_continued => Action::Close,
        Some(open) if commit.is_none() && is_current(open, &body) => Action::None,
        Some(_) => Action::Update,
    };
    let mut url = open.map(|it| it.url.clone());
    if !dry_run {
        let draft = Draft { commit, title: message::title(&additions), body };
        url = publish(action, open, &draft, &origin, &github)?.or(url);
        let open =
            if url.is_some() && action != Action::Close { carried.entries } else { Vec::new() };
        PullRequests { open, ..heard }.save(&store, &repo.main)?;
    }
    report.pull_request = Some(Outcome { action, url });
    Ok(report)
}

struct Draft {
    commit: Option<String>,
    title: String,
    body: String,
}

/// Returns the address of a pull request that it opened.
fn publish(
    action: Action,
    open: Option<&PullRequest>,
    draft: &Draft,
    origin: &Origin,
    github: &GitHub,
) -> Result<Option<String>> {
    let push = || draft.commit.as_deref().map_or(Ok(()), |commit| origin.push(Some(commit)));
    match (action, open) {
        (Action::Open, _) => {
            push()?;
            return github.create(&origin.default_branch, &draft.title, &draft.body).map(Some);
        }
        (Action::Update, Some(open)) => {
            push()?;
            // Lessons in the body of a closed pull request would count as refused, unseen.
            if !github.list()?.iter().any(|it| it.is_open() && it.url == open.url) {
                return Err(failure(format!("{} was closed just now", open.url), "run again"));
            }
            github.update(open, &draft.title, &draft.body)?;
        }
        (Action::Close, Some(open)) => {
            // The ledger goes with the body, so that this closing refuses nothing.
            github.close(open, message::WITHDRAWN)?;
            origin.push(None)?;
        }
        _ => {}
    }
    Ok(None)
}

/// Commits the plan and the withdrawals in the scratch tree, if there are any.
fn commit(
    scratch: &Scratch,
    plan: &Plan,
    carried: &Carried,
    facts: &Facts,
    host: &Host,
    report: &mut Report,
) -> Result<Option<String>> {
    let root = &scratch.repo.root;
    let mut files: BTreeMap<PathBuf, Vec<u8>> =
        plan.files.iter().map(|(file, change)| (root.join(file), change.after.clone())).collect();
    let mut withdrawn = 0;
    for entry in &carried.withdrawn {
        let Some(file) = skill_file(entry, facts, &scratch.repo) else { continue };
        let path = root.join(file);
        let bytes = files.get(&path).cloned().or_else(|| skill::read(&path));
        if let Some(bytes) = bytes.and_then(|bytes| section::remove(&bytes, &entry.lesson)) {
            files.insert(path, bytes);
            withdrawn += 1;
        }
    }
    if !plan.additions.is_empty() {
        let (file, change) = changelog::extend(plan, &scratch.repo, host)?;
        files.insert(root.join(&file), change.after);
        report.changelog = Some(file);
    }
    let message = message::commit(&plan.additions, withdrawn, report.changelog.as_deref());
    (!files.is_empty()).then(|| scratch.commit(&files, &message)).transpose()
}

/// The lessons of `entries` as they stand on the branch, where a reviewer may have edited them.
fn additions<'a>(entries: &[ledger::Entry], facts: &'a Facts, repo: &Repo) -> Vec<Addition<'a>> {
    let scope = Scope::Project(repo.main.clone());
    let evidence: FxHashMap<&str, &Evidence> =
        facts.evidence.iter().filter(|it| it.scope == scope).map(|it| (cited_id(it), it)).collect();
    let addition = |entry: &ledger::Entry| {
        let file = skill_file(entry, facts, repo)?;
        let lessons = section::lessons(&skill::read(&repo.root.join(&file))?);
        let section::Entry { kind, text, .. } =
            lessons.into_iter().find(|it| it.id == entry.lesson)?;
        let evidence = entry.evidence.iter().filter_map(|id| evidence.get(id.as_str()).copied());
        Some(Addition { entry: entry.clone(), file, kind, text, evidence: evidence.collect() })
    };
    entries.iter().filter_map(addition).collect()
}

fn skill_file(entry: &ledger::Entry, facts: &Facts, repo: &Repo) -> Option<String> {
    plan::path_in(repo, &facts.file_of(&Scope::Project(repo.main.clone()), &entry.skill)?)
}

/// A skill that only the user's checkout has is not gone.
fn explain_unpushed_skills(plan: &mut Plan, repo: &Repo, scratch: &Repo, origin: &Origin) {
    for proposal in &mut plan.others {
        if proposal.lesson.scope == &Scope::Project(repo.main.clone())
            && catalog::find_in(&scratch.root, proposal.lesson.skill).is_none()
            && catalog::find_in(&repo.root, proposal.lesson.skill).is_some()
        {
            let reason = format!("the skill is not on origin's {} yet", origin.default_branch);
            proposal.route = Route::Blocked { reason };
        }
    }
}

/// GitHub may change line endings and trim a body.
fn is_current(open: &PullRequest, body: &str) -> bool {
    open.body.trim().lines().eq(body.trim().lines())
}
