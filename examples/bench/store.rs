//! The rows for the commands that read the store and the skills.

use std::fs::File;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;
use skilllog_core::fact::{Activity, Category, Evidence, Run, Scope, Source as Origin};
use skilllog_core::timestamp::Timestamp;
use skilllog_core::{auto, id, observation};

use crate::machine::Machine;
use crate::measure::{Job, Sample};
use crate::row;
use crate::text::{code, complaint, noun, prose, request};
use crate::transcripts::Source;

const FACTS_PER_SKILL: usize = 200;
const FACTS_PER_TRANSCRIPT: usize = 2000;
/// One run in this many is corrected.
const CORRECTION_PERIOD: usize = 4;
const HISTORY_DAYS: i64 = 365;

const COMMANDS: &[(&str, &str)] = &[
    ("Status", "skilllog"),
    ("Analyzer, dry run", "skill-analyzer --dry-run"),
    ("Report", "skilllog report"),
    ("Harvester, dry run", "skill-harvester --dry-run"),
];

pub fn commands(source: &Source, seed: u64) -> Result<()> {
    let (small, large) = (in_use(10_000, source, seed)?, in_use(100_000, source, seed)?);
    for (name, command) in COMMANDS {
        let job = Job::ours(command)?;
        let (tenth, whole) = (job.repeat(&small, 9)?, job.repeat(&large, 5)?);
        let growth = format!(
            "{:.1}× the time for a tenth of the input ({:.1} ms)",
            whole.wall_ms / tenth.wall_ms,
            tenth.wall_ms
        );
        row(&format!("{name}, 100,000 facts, 500 skills"), whole, &[growth])?;
    }
    let start =
        json!({"hook_event_name": "SessionStart", "source": "startup", "cwd": large.project});
    let run = json!({"hook_event_name": "PostToolUse", "tool_input": {"skill": skill_name(7)}, "cwd": large.project});
    for (name, payload) in [("SessionStart hook", start), ("Skill-run hook", run)] {
        let empty = Job::other("true", [""; 0])?.repeat(&large, 51)?;
        let hook = Job::ours("skilllog hook")?.stdin(payload).repeat(&large, 51)?;
        large.check_jobs()?;
        row(
            &format!("{name}, 100,000 facts"),
            hook,
            &[format!("{:.1} ms above an empty process", hook.wall_ms - empty.wall_ms)],
        )?;
    }
    // Last and only once, because it changes the skills.
    row("Analyzer, adding every proposal", Job::ours("skill-analyzer")?.run(&large)?, &[])
}

/// A year of daily work, in which each auto skill was last used on some random day.
pub fn curator(seed: u64) -> Result<()> {
    let mut samples = Vec::new();
    for _ in 0..3 {
        let (machine, rng) = (Machine::new()?, &mut Rng::with_seed(seed));
        let mut runs = Vec::new();
        for number in 0..1000 {
            let name = format!("{}-{}-{number}", noun(rng), noun(rng));
            let created = days_ago(HISTORY_DAYS).date(time::UtcOffset::UTC);
            let keys = format!("author: auto\ncreated: {created}\nstatus: active\n");
            machine.write(
                machine.layout.auto_skills().join(&name).join("SKILL.md"),
                &skill(&name, &keys, rng),
            )?;
            let (skill, timestamp) = (format!("auto:{name}"), days_ago(rng.i64(1..100)));
            runs.push(Run {
                id: id::of(&[&skill]),
                timestamp,
                skill,
                scope: Scope::Auto,
                ..Run::default()
            });
        }
        auto::sync_manifest(&machine.layout)?;
        let activity: Vec<_> = (1..HISTORY_DAYS)
            .map(|days| Activity::new(days_ago(days), "claude-sonnet-4-5"))
            .collect();
        machine.store()?.append(&runs)?;
        machine.store()?.append(&activity)?;
        samples.push([
            Job::ours("skill-curator --dry-run")?.run(&machine)?,
            Job::ours("skill-curator")?.run(&machine)?,
            Job::ours("skill-curator")?.run(&machine)?,
        ]);
    }
    for (column, name) in ["dry run", "first pass", "next pass"].into_iter().enumerate() {
        let samples: Vec<_> = samples.iter().map(|round| round[column]).collect();
        row(&format!("Curator, 1,000 skills, {name}"), Sample::summarize(&samples), &[])?;
    }
    Ok(())
}

/// Adds this many runs and corrections to the store, and their skills to the project.
pub fn fill(machine: &Machine, facts: usize, seed: u64) -> Result<()> {
    let rng = &mut Rng::with_seed(seed);
    let file = |name: &str| machine.project.join(".claude/skills").join(name).join("SKILL.md");
    let skills = facts / FACTS_PER_SKILL;
    for name in (0..skills).map(skill_name) {
        machine.write(file(&name), &skill(&name, "", rng))?;
    }
    machine.git(&["add", "--all"])?;
    let (mut runs, mut evidence) = (Vec::new(), Vec::new());
    while runs.len() + evidence.len() < facts {
        // A few skills get much of the use.
        let skill = skill_name((rng.f64().powi(2) * skills as f64) as usize);
        let run = Run {
            id: format!("{:016x}", rng.u64(..)),
            timestamp: days_ago(rng.i64(1..HISTORY_DAYS)),
            scope: Scope::Project(machine.project.clone()),
            project: machine.project.clone(),
            file: Some(file(&skill)),
            skill,
            task: request(rng),
            session_id: format!("{:032x}", rng.u128(..)),
            uuid: format!("{:032x}", rng.u128(..)),
            revision: 1,
        };
        if runs.len() % CORRECTION_PERIOD == 0 {
            evidence.push(observation::blame(correction(&run, rng), &run));
        }
        runs.push(run);
    }
    machine.store()?.append(&runs)?;
    machine.store()?.append(&evidence)?;
    Ok(())
}

/// A machine with a full store, and recent transcripts that have been swept but not harvested.
fn in_use(facts: usize, source: &Source, seed: u64) -> Result<Machine> {
    let machine = Machine::new()?;
    fill(&machine, facts, seed)?;
    for number in 0..facts / FACTS_PER_TRANSCRIPT {
        let path = machine.layout.projects().join(format!("shop/{number}.jsonl"));
        let file = File::open(machine.write(path, &source.usual(number, &machine.project)?)?)?;
        file.set_modified(SystemTime::now() - Duration::from_hours(20))?;
    }
    Job::ours("skill-observer sweep")?.run(&machine)?;
    Ok(machine)
}

fn correction(run: &Run, rng: &mut Rng) -> Evidence {
    Evidence {
        id: id::of(&[&run.id]),
        timestamp: run.timestamp,
        session_id: run.session_id.clone(),
        source: Origin::AutoObserver,
        issue: complaint(rng),
        category: Category::ALL[rng.usize(..Category::ALL.len())],
        reusable: rng.u8(..4) == 0,
        confidence: Some(0.8),
        diff: rng.bool().then(|| code(rng, 400)),
        ..Evidence::default()
    }
}

fn skill(name: &str, more_keys: &str, rng: &mut Rng) -> String {
    let description =
        format!("Use when the {} {} fails after a {} change.", noun(rng), noun(rng), noun(rng));
    let sections = ["Procedure", "Pitfalls", "Verification"]
        .map(|heading| format!("## {heading}\n\n{}\n", prose(rng, 600)));
    format!(
        "---\nname: {name}\ndescription: {description}\n{more_keys}---\n\n{}",
        sections.join("\n")
    )
}

fn skill_name(number: usize) -> String {
    format!("skill-{number}")
}

fn days_ago(days: i64) -> Timestamp {
    Timestamp::from(SystemTime::now()).plus_days(-days)
}
