//! `skilllog status`, which is also the bare command: every skill at a glance.

mod text;

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;
use skilllog_core::effect::{self, Effect};
use skilllog_core::fact::Scope;
use skilllog_core::job::{self, Outcome};
use skilllog_core::lesson::Accepted;
use skilllog_core::overview::{self, Record};
use skilllog_core::proposal::{Proposal, proposals};
use skilllog_core::skill::catalog;
use skilllog_core::timestamp::Timestamp;
use skilllog_host::Host;

use crate::history;

const EXAMPLES: &str = "\
Examples:
  skilllog          The same as `skilllog status`
  skilllog --all    Leave nothing out
  skilllog --json   The skills, proposals, lessons and failing jobs, for scripts";

/// Show your skills' runs, corrections, last use and waiting proposals
///
/// Skills with a waiting proposal come first, then the most corrected, then the most used. A long
/// list is cut, and says how much it leaves out.
#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Show every skill, lesson and proposal
    #[arg(long)]
    all: bool,
    /// Print JSON, which is always complete
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    skills: Vec<Record<'a>>,
    proposals: Vec<Proposal<'a>>,
    lessons: Vec<LessonInForce<'a>>,
    failures: Vec<Outcome>,
}

#[derive(Serialize)]
struct LessonInForce<'a> {
    id: &'a str,
    skill: &'a str,
    scope: &'a Scope,
    text: &'a str,
    effect: Effect,
    #[serde(skip)]
    accepted: Timestamp,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let settings = host.settings()?;
    let facts = history::load(host)?;
    let analysis = facts.analyze(&settings);
    let effects = effect::measure(&analysis.accepted, &facts);
    let lessons =
        analysis.accepted.iter().zip(effects).map(|(Accepted { decision, .. }, effect)| {
            LessonInForce {
                id: &decision.lesson,
                skill: &decision.skill,
                scope: &decision.scope,
                text: &decision.text,
                effect,
                accepted: decision.timestamp,
            }
        });
    let proposals = proposals(analysis.ready, &facts);
    let mut skills = overview::skills(&facts, &proposals);
    let installed = catalog::all(&host.layout, Some(&host.cwd));
    let seen: HashSet<_> = skills.iter().map(|it| (it.skill, it.scope)).collect();
    let unused = installed.iter().filter(|it| !seen.contains(&(&*it.name, &it.scope)));
    skills.extend(unused.map(|it| Record::unused(&it.name, &it.scope)));
    let failures = job::failures(&host.store()?);
    let status = Status { skills, proposals, lessons: lessons.collect(), failures };
    match arguments.json {
        true => host.printer.json(&status),
        false => host.printer.line(text::render(&status, arguments.all, host)),
    }
}
