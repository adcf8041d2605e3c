//! The weekly pass: plans, acts, and reports.

use anyhow::Result;
use serde::Serialize;
use skilllog_core::store::Store;
use skilllog_host::{Host, count};

use crate::clock::Moment;
use crate::library::{Budget, Day, Library};
use crate::listing::Listing;
use crate::plan::{self, Action, Round, Step};
use crate::proposal::{self, Proposal};
use crate::session::Session;
use crate::skill::Skill;
use crate::snapshot::Snapshot;
use crate::{index, past};

/// What a pass did, or would do, and the library after it.
#[derive(Debug, Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub date: String,
    pub snapshot: Option<Snapshot>,
    pub steps: Vec<Step>,
    pub proposals: Vec<Proposal>,
    pub skills: Vec<Skill>,
    /// The skills in the auto folder that are not the curator's.
    pub left_alone: Vec<String>,
    pub curve: Vec<Day>,
    pub listing: Listing,
    pub budget: Budget,
    pub warnings: Vec<String>,
    /// What could not be done. The other steps were made all the same.
    #[serde(skip)]
    pub failures: Vec<anyhow::Error>,
}

/// What [`curate`] would do. Takes no lock and writes nothing.
pub(crate) fn preview(host: &Host, moment: Moment) -> Result<Report> {
    let mut library = Library::read(host, moment)?;
    let steps = plan::plan(&mut library).into_iter().flatten().map(|(step, _)| step).collect();
    let proposals = proposal::find(&library, &host.store()?)?;
    Ok(Report { dry_run: true, ..Report::new(library, steps, proposals) })
}

pub fn curate(host: &Host, moment: Moment) -> Result<Report> {
    let store = host.store()?;
    let mut session = Session::open(host, &store, moment, past::COMMAND)?;
    store.append(&session.library.new_sightings)?;
    let (mut steps, mut failures) = (Vec::new(), Vec::new());
    let mut failed = Vec::new();
    for mut round in plan::plan(&mut session.library) {
        round.retain(|(step, _)| !failed.contains(&step.skill));
        for (step, result) in make(&mut session, round)? {
            match result {
                Ok(()) => steps.push(step),
                Err(error) => {
                    let action = step.action.summary();
                    failures.push(error.context(format!("{}: cannot {action}", step.skill)));
                    failed.push(step.skill);
                }
            }
        }
    }
    if !failed.is_empty() {
        session.read_again()?;
    }
    finish(session, &store, steps, failures)
}

fn make(session: &mut Session, round: Round) -> Result<Vec<(Step, Result<()>)>> {
    if round.is_empty() {
        return Ok(Vec::new());
    }
    let (steps, plans): (Vec<_>, Vec<_>) = round.into_iter().unzip();
    let results = session.editor()?.apply_each(plans)?;
    let results = results.into_iter().map(|result| result.map(drop).map_err(Into::into));
    Ok(steps.into_iter().zip(results).collect())
}

fn finish(
    session: Session,
    store: &Store,
    steps: Vec<Step>,
    mut failures: Vec<anyhow::Error>,
) -> Result<Report> {
    failures.extend(index::sync(&session.library).err());
    let proposals = proposal::find(&session.library, store)?;
    failures.extend(proposal::write(&session.library.layout, &proposals).err());
    failures.extend(session.prune_snapshots().err());
    let report = Report::new(session.library, steps, proposals);
    Ok(Report { snapshot: session.snapshot, failures, ..report })
}

impl Report {
    fn new(library: Library, mut steps: Vec<Step>, proposals: Vec<Proposal>) -> Self {
        steps.sort_by_key(|step| step.action);
        Self {
            dry_run: false,
            date: library.moment.today().to_string(),
            snapshot: None,
            steps,
            proposals,
            left_alone: library.left_alone(),
            curve: library.curve(),
            listing: library.listing(),
            budget: library.budget(),
            skills: library.skills,
            warnings: library.warnings,
            failures: Vec::new(),
        }
    }

    /// One line for the record of the job.
    pub fn summary(&self) -> String {
        let done = Action::ALL.into_iter().filter_map(|action| {
            let steps = self.steps.iter().filter(|step| step.action == action).count();
            (steps > 0).then(|| format!("{steps} {}", action.done()))
        });
        let mut parts: Vec<String> = done.collect();
        if parts.is_empty() {
            parts.push("nothing to change".to_owned());
        }
        parts.push(count(self.proposals.len(), "proposal"));
        parts.join(", ")
    }
}
