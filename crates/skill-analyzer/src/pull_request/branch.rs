//! Decides where today's work starts: on the branch under review, or afresh on the default branch.

use anyhow::Result;
use rustc_hash::FxHashSet;
use skilllog_core::fact::{Evidence, Scope, Verdict};
use skilllog_core::facts::Facts;
use skilllog_core::lesson::cited_id;
use skilllog_core::{ledger, shared_log};
use skilllog_host::failure;

use super::BRANCH;
use super::github::PullRequest;
use super::origin::Origin;
use super::scratch::Scratch;

/// What the branch already proposes.
#[derive(Default)]
pub struct Carried {
    /// The lessons under review, with those that a reviewer took out.
    pub entries: Vec<ledger::Entry>,
    /// Those that were refused elsewhere or lost their evidence, and are to be taken out.
    pub withdrawn: Vec<ledger::Entry>,
    /// The scratch tree holds the branch with the default branch merged in.
    pub is_continued: bool,
}

/// `scratch` holds the default branch, and `base` was read from it. `unpushed` is the user's log.
pub fn resume(
    scratch: &Scratch,
    origin: &Origin,
    pull_requests: &[PullRequest],
    base: &Facts,
    unpushed: &[Evidence],
) -> Result<Carried> {
    let open = pull_requests.iter().find(|it| it.is_open());
    let is_left_over =
        |tip: &str| open.is_none() && pull_requests.iter().any(|it| it.head_ref_oid == tip);
    let Some(tip) = origin.tip.as_deref().filter(|tip| !is_left_over(tip)) else {
        return Ok(Carried::default());
    };
    let mut seen: FxHashSet<String> =
        ledger::read(&scratch.repo).0.into_iter().map(|it| it.lesson).collect();
    let pushed = shared_log::read(&scratch.repo).evidence;
    let settled = Settled::new(base, pushed.iter().chain(unpushed), &scratch.repo.main);

    scratch.reset(tip)?;
    // A reviewer may have deleted a lesson from the changelog too, but the body still has it.
    let mut entries =
        [ledger::read(&scratch.repo).0, open.map(PullRequest::ledger).unwrap_or_default()].concat();
    entries.retain(|entry| seen.insert(entry.lesson.clone()));
    let (mut stale, entries): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|it| settled.covers(it));

    match (scratch.merge(origin)?, origin.has_reviewers_commits(tip)?) {
        (false, true) => Err(failure(
            format!(
                "{BRANCH} has a reviewer's commits and conflicts with {}",
                origin.default_branch
            ),
            "resolve the conflict in its pull request; until then, new evidence stays pending",
        )),
        (true, is_reviewed) if is_reviewed || stale.is_empty() => {
            stale.retain(|it| !settled.accepted.contains(it.lesson.as_str()));
            Ok(Carried { entries, withdrawn: stale, is_continued: true })
        }
        _ => scratch.reset(&origin.base).map(|()| Carried::default()),
    }
}

/// What became of lessons and their evidence outside the pull request.
struct Settled<'a> {
    accepted: FxHashSet<&'a str>,
    /// The ids of decided lessons, and of the entries that they cite.
    spent: FxHashSet<&'a str>,
    dismissed: FxHashSet<&'a str>,
    standing: FxHashSet<&'a str>,
}

impl<'a> Settled<'a> {
    fn new(
        base: &'a Facts,
        logged: impl Iterator<Item = &'a Evidence>,
        project: &std::path::Path,
    ) -> Self {
        let scope = Scope::Project(project.to_owned());
        let decisions = || base.decisions.iter().filter(|it| it.scope == scope);
        let accepted = decisions().filter(|it| it.verdict == Verdict::Accepted);
        Self {
            accepted: accepted.map(|it| it.lesson.as_str()).collect(),
            spent: decisions()
                .flat_map(|it| it.evidence.iter().chain([&it.lesson]))
                .map(String::as_str)
                .collect(),
            dismissed: logged.filter(|it| it.dismissed).map(cited_id).collect(),
            standing: base.evidence.iter().filter(|it| it.scope == scope).map(cited_id).collect(),
        }
    }

    /// An entry that is merely unknown here proves nothing: it may be on someone's own machine.
    fn covers(&self, entry: &ledger::Entry) -> bool {
        let cited = || entry.evidence.iter().map(String::as_str);
        cited().chain([entry.lesson.as_str()]).any(|id| self.spent.contains(id))
            || cited().any(|id| self.dismissed.contains(id) && !self.standing.contains(id))
    }
}
