//! Real use, from our own record and the client's. A file's mtime is never one.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::FxHashMap;
use skilllog_core::Result;
use skilllog_core::auto::AutoSkill;
use skilllog_core::fact::{Activity, Run, SkillRead};
use skilllog_core::layout::Layout;
use skilllog_core::skill::catalog::AUTO_PREFIX;
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;

use crate::client::{Client, Usage};

/// The usual model and projects are those of this many days up to the latest work.
const RECENT_DAYS: i64 = 30;
/// Only this many of the recent projects have their skills weighed.
const MAX_PROJECTS: usize = 5;

pub(crate) struct Record {
    pub runs: Vec<Run>,
    reads: Vec<SkillRead>,
    activity: Vec<Activity>,
    totals: FxHashMap<String, Usage>,
}

impl Record {
    pub fn read(store: &Store) -> Result<Self> {
        let (runs, reads) = (store.read::<Run>()?, store.read::<SkillRead>()?);
        let mut totals = FxHashMap::<String, Usage>::default();
        let calls = runs.iter().map(|run| (&run.skill, run.timestamp));
        let uses = calls.chain(reads.iter().map(|read| (&read.skill, read.timestamp)));
        for (skill, last) in uses.filter(|(skill, _)| skill.starts_with(AUTO_PREFIX)) {
            let total = totals.entry(skill.clone()).or_insert(Usage { count: 0, last });
            *total = Usage { count: total.count + 1, last: total.last.max(last) };
        }
        Ok(Self { runs, reads, activity: store.read()?, totals })
    }

    /// The two records count the same uses, so the larger count holds.
    pub fn usage(&self, skill: &AutoSkill, client: &Client, layout: &Layout) -> Option<Usage> {
        let name = skill.canonical_name();
        // The client knows a plugin's skill by its `name`, and a link to it by the link's.
        let alias = skill.frontmatter.get("name").map(|alias| format!("{AUTO_PREFIX}{alias}"));
        let is_linked =
            |_: &Usage| is_same_folder(&layout.skills().join(&skill.name), &skill.folder);
        let counts = [
            self.totals.get(&name).copied(),
            client.usage(&name),
            alias.and_then(|alias| client.usage(&alias)),
            client.usage(&skill.name).filter(is_linked),
        ];
        let larger =
            |a: Usage, b: Usage| Usage { count: a.count.max(b.count), last: a.last.max(b.last) };
        counts.into_iter().flatten().reduce(larger)
    }

    /// Instants at which Claude Code was in use.
    pub fn signs_of_work(&self) -> impl Iterator<Item = Timestamp> {
        let runs = self.runs.iter().map(|run| run.timestamp);
        let reads = self.reads.iter().map(|read| read.timestamp);
        self.activity.iter().map(|hour| hour.timestamp).chain(runs).chain(reads)
    }

    /// The model with the most hours of recent work.
    pub fn usual_model(&self) -> Option<&str> {
        let since = self.activity.iter().map(|it| it.timestamp).max()?.plus_days(-RECENT_DAYS);
        let mut hours = FxHashMap::<&str, usize>::default();
        for hour in self.activity.iter().filter(|it| it.timestamp >= since && !it.model.is_empty())
        {
            *hours.entry(&hour.model).or_default() += 1;
        }
        hours.into_iter().max_by_key(|&(model, hours)| (hours, model)).map(|(model, _)| model)
    }

    /// The projects in which skills ran lately, and that have a `.claude` folder.
    pub fn recent_projects(&self) -> Vec<&Path> {
        let mut latest = FxHashMap::<&Path, Timestamp>::default();
        for run in self.runs.iter().filter(|run| run.project.is_absolute()) {
            let seen = latest.entry(&run.project).or_default();
            *seen = run.timestamp.max(*seen);
        }
        let since = latest.values().max().copied().unwrap_or_default().plus_days(-RECENT_DAYS);
        let mut projects: Vec<_> = latest.into_iter().filter(|(_, seen)| *seen >= since).collect();
        projects.sort_by_key(|&(project, seen)| (Reverse(seen), project));
        let projects = projects.into_iter().map(|(project, _)| project);
        projects.filter(|project| project.join(".claude").is_dir()).take(MAX_PROJECTS).collect()
    }
}

fn is_same_folder(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
