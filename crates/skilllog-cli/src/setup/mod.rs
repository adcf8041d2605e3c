//! Everything that skilllog adds to a user's machine, as a plan that adds it or takes it away.

mod block;
mod call;
pub mod checks;
pub mod place;
pub mod plan;
pub mod programs;
pub mod schedule;
mod settings_json;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skilllog_core::job::Job;
use skilllog_core::layout::Layout;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::{file, text};
use skilllog_host::{Hint, Host};

use block::{Block, Markers};
use place::Place;
use plan::Plan;
use schedule::{Scheduler, TASKS, Task};
use settings_json::Entries;

/// The skills that we install, by name.
const SKILLS: [(&str, &str); 2] = [
    ("skill-log", include_str!("../../assets/skills/skill-log/SKILL.md")),
    ("skill-improve", include_str!("../../assets/skills/skill-improve/SKILL.md")),
];

/// The choices and paths of one set-up. `init` stores it, so that the next `init` keeps the
/// choices, and `doctor` and `uninstall` know what to look for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub scheduler: Scheduler,
    pub harvester: bool,
    pub language: Language,
    /// When `init` first ran. Nothing was missed before that.
    pub since: Timestamp,
    /// The folder of our five binaries.
    pub programs: PathBuf,
    /// The jobs' `PATH`.
    path: PathBuf,
    /// The jobs' `CLAUDE_CONFIG_DIR`, only if the user sets it: even set to the default folder,
    /// it moves the client's `.claude.json`.
    config: Option<PathBuf>,
    systemd_units: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Ja,
}

impl Setup {
    /// A set-up for the running binaries and this environment, with the default choices.
    pub fn new(host: &Host, scheduler: Scheduler) -> Result<Self> {
        let layout = &host.layout;
        let programs = programs::folder()?;
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty());
        let xdg_config =
            variable("XDG_CONFIG_HOME").map_or(layout.home.join(".config"), PathBuf::from);
        Ok(Self {
            scheduler,
            harvester: true,
            language: Language::of_user(layout),
            since: host.now,
            path: programs::search_path(&programs)?.into(),
            programs,
            config: variable("CLAUDE_CONFIG_DIR").map(|_| layout.config.components().collect()),
            systemd_units: xdg_config.join("systemd/user"),
        })
    }

    /// What `init` stored, if it ran.
    pub fn load(layout: &Layout) -> Result<Option<Self>> {
        let path = record(layout);
        let setup = file::read_text(&path)?.map(|text| serde_json::from_str(&text)).transpose();
        setup
            .with_context(|| format!("cannot read {}", layout.abbreviate(&path)))
            .hint("remove that file, then run `skilllog init`")
    }

    /// What `init` stored, or else the nearest thing to a set-up that was made by hand.
    pub fn load_or_infer(host: &Host) -> Result<Self> {
        if let Some(setup) = Self::load(&host.layout)? {
            return Ok(setup);
        }
        let scheduler = Scheduler::in_use(&host.layout).unwrap_or(Scheduler::None);
        let harvester =
            TASKS.iter().any(|it| it.job == Job::Harvester && scheduler.has(it, &host.layout));
        Ok(Self { harvester, ..Self::new(host, scheduler)? })
    }

    fn save(&self, layout: &Layout) -> Result<()> {
        file::create_private_folder(&folder(layout))?;
        Ok(file::replace(&record(layout), &serde_json::to_vec_pretty(self)?)?)
    }

    fn discard(layout: &Layout) -> Result<()> {
        Ok(file::remove(&record(layout))?)
    }

    /// Plans for all of this set-up to be there, or for none of it to be.
    pub fn plan(&self, plan: &mut Plan, wanted: bool) -> Result<()> {
        let layout = plan.layout;
        let entries = Entries { programs: &self.programs, home: &layout.home };
        plan.share(
            settings_json::place(layout),
            "hooks; allow saving and reading auto skills",
            &entries,
            wanted,
        )?;
        plan.share(
            claude_md(layout),
            "when Claude should save a skill",
            &self.language.block(),
            wanted,
        )?;
        for (name, text) in SKILLS {
            plan.own(layout.skills().join(name).join("SKILL.md"), text, wanted)?;
        }
        schedule::plan(plan, self, wanted)
    }

    /// The jobs that this set-up includes.
    pub fn tasks(&self) -> impl Iterator<Item = &'static Task> {
        TASKS.iter().filter(|task| self.runs(task))
    }

    fn runs(&self, task: &Task) -> bool {
        self.harvester || task.job != Job::Harvester
    }

    /// What a job needs beyond a scheduler's bare environment.
    fn variables(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let config = self.config.as_deref().map(|config| ("CLAUDE_CONFIG_DIR", config));
        [("PATH", &*self.path)].into_iter().chain(config)
    }
}

impl Language {
    /// That of the user's CLAUDE.md or, without one, of the locale.
    fn of_user(layout: &Layout) -> Self {
        let is_japanese = match claude_md(layout).read() {
            Ok(Some(text)) if !text.trim().is_empty() => text::is_japanese(&text),
            _ => std::env::var("LANG").is_ok_and(|locale| locale.starts_with("ja")),
        };
        if is_japanese { Self::Ja } else { Self::En }
    }

    /// The markers are comments, which Claude Code hides from the model.
    fn block(self) -> Block {
        let body = match self {
            Self::En => include_str!("../../assets/claude-md.en.md"),
            Self::Ja => include_str!("../../assets/claude-md.ja.md"),
        };
        let marker = |word| format!("<!-- {word} skilllog -->");
        Block {
            markers: Markers { begin: marker("BEGIN"), end: marker("END") },
            body: body.into(),
            may_use_crlf: true,
        }
    }
}

fn claude_md(layout: &Layout) -> Place {
    Place::File(layout.config.join("CLAUDE.md"))
}

/// Holds the stored set-up and the backups.
fn folder(layout: &Layout) -> PathBuf {
    layout.private().join("setup")
}

fn record(layout: &Layout) -> PathBuf {
    folder(layout).join("setup.json")
}
