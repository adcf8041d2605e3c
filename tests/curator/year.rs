//! A seeded year of use, with a pass every week, on a model with a small context.

use std::path::Path;

use fastrand::Rng;
use skill_curator::{Action, Moment, Report, State};
use skilllog_core::fact::{Run, Scope};
use skilllog_core::skill::frontmatter;
use skilllog_host::{Host, Printer};

use super::*;
use crate::common::Node;

/// Longer than the time to the archive.
const HOLIDAY: std::ops::Range<i64> = 150..250;
const FIRST_WEEKS: i64 = 21;

#[derive(Clone, Copy, PartialEq)]
enum Habit {
    Daily,
    Quarterly,
    Never,
}

struct Made {
    name: String,
    habit: Habit,
    day: i64,
    files: Tree,
}

#[test]
fn a_year_loses_nothing_changes_nothing_hand_written_and_keeps_the_listing_bounded() {
    let sandbox = Sandbox::new();
    let store = store(&sandbox);
    let mut rng = Rng::with_seed(6);
    let hand_written = write_by_hand(&sandbox);
    let mut made: Vec<Made> = Vec::new();
    let mut actions = Vec::new();
    for number in 0..365 {
        if !HOLIDAY.contains(&number) && number % 7 < 5 {
            let new = match number {
                ..FIRST_WEEKS => (64 - made.len()).min(5),
                _ => usize::from(rng.bool()),
            };
            for _ in 0..new {
                made.push(make(&sandbox, &mut rng, made.len(), number));
            }
            work(&store, &made, number);
        }
        if number % 7 == 6 {
            let report = curate(&sandbox, number);
            check_week(&report, &made, number);
            actions.extend(report.steps.iter().map(|step| step.action));
        }
    }

    assert!(made.len() > 128, "{}", made.len());
    assert!(Action::ALL.iter().all(|action| actions.contains(action)));
    assert!(fs::read_dir(auto(&sandbox).join(".snapshots")).unwrap().count() <= 20);
    let now = tree(&sandbox.home);
    assert!(hand_written.iter().all(|(path, node)| now.get(path) == Some(node)));
    for skill in &made {
        let places = ["", ".archive"].map(|place| auto(&sandbox).join(place).join(&skill.name));
        let found: Vec<_> = places.iter().filter(|place| place.exists()).collect();
        assert_eq!(found.len(), 1, "{}", skill.name);
        assert_eq!(content(found[0]), skill.files);
    }
}

fn check_week(report: &Report, made: &[Made], number: i64) {
    assert!(report.failures.is_empty(), "{:?}", report.failures);
    let is_away = HOLIDAY.contains(&(number - 6)) && HOLIDAY.contains(&number);
    let ages = |action| matches!(action, Action::MarkStale | Action::Archive);
    assert!(!is_away || !report.steps.iter().any(|step| ages(step.action)), "day {number}");

    let mut new_cost = 0;
    for made in made {
        let skill = report.skills.iter().find(|it| it.name[5..] == made.name).unwrap();
        if number - made.day < 14 {
            assert!(skill.is_listed(), "day {number}: {}", skill.name);
            new_cost += format!("- {}: {}\n", skill.name, skill.description).len();
        }
        match made.habit {
            Habit::Daily => assert_eq!(skill.state, State::Active, "day {number}"),
            Habit::Quarterly => assert_ne!(skill.state, State::Archived, "day {number}"),
            Habit::Never => assert_eq!(skill.is_archived(), skill.idle_days >= 90),
        }
    }
    // Only skills in their first two weeks, and the index beside them, can go over the budget.
    let budget = report.budget;
    assert!(budget.used <= budget.allowed.max(new_cost + 200), "day {number}: {budget:?}");
    if number > FIRST_WEEKS + 14 {
        assert!(report.listing.wanted <= 8_000, "day {number}: {:?}", report.listing);
    }
}

fn curate(sandbox: &Sandbox, number: i64) -> Report {
    let host = Host {
        layout: store(sandbox).layout().clone(),
        cwd: sandbox.home.clone(),
        now: day(number),
        offset: UtcOffset::UTC,
        printer: Printer,
    };
    skill_curator::curate(&host, Moment::new(&host, None)).unwrap()
}

/// Returns everything in the home folder, none of which may change.
fn write_by_hand(sandbox: &Sandbox) -> Tree {
    let claims =
        "---\ndescription: Mine.\nauthor: auto\ncreated: 2020-01-01\nstatus: active\n---\n";
    sandbox.personal_skill("release", "Tag it.");
    sandbox.project_skill("deploy", "Ship it.");
    sandbox.write(sandbox.config.join("skills/claims/SKILL.md"), claims);
    sandbox.write(auto(sandbox).join("visitor/SKILL.md"), claims.replace("auto", "Kim"));
    let dotfile = sandbox.write(sandbox.home.join("dotfiles/shared/SKILL.md"), claims);
    symlink(dotfile.parent().unwrap(), auto(sandbox).join("linked-folder")).unwrap();
    fs::create_dir(auto(sandbox).join("linked-file")).unwrap();
    symlink(&dotfile, auto(sandbox).join("linked-file/SKILL.md")).unwrap();
    symlink("gone", auto(sandbox).join("dangling")).unwrap();
    tree(&sandbox.home)
}

fn make(sandbox: &Sandbox, rng: &mut Rng, serial: usize, day: i64) -> Made {
    let name = format!("task-{serial}");
    let description: String = (0..rng.usize(60..100)).map(|_| rng.lowercase()).collect();
    let file = sandbox.auto_skill(&name, &date(day), &description);
    if rng.usize(..4) == 0 {
        let script = sandbox.write(file.with_file_name("run.sh"), &description);
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
        symlink("run.sh", file.with_file_name("run")).unwrap();
    }
    let habit = match rng.usize(..20) {
        0 => Habit::Daily,
        1..=4 => Habit::Quarterly,
        _ => Habit::Never,
    };
    Made { name, habit, day, files: content(file.parent().unwrap()) }
}

fn work(store: &Store, made: &[Made], number: i64) {
    let used = made.iter().filter(|skill| match skill.habit {
        Habit::Daily => true,
        Habit::Quarterly => (number - skill.day) % 91 == 0,
        Habit::Never => false,
    });
    let runs = used.map(|skill| Run {
        id: format!("{number} {}", skill.name),
        timestamp: day(number),
        skill: format!("auto:{}", skill.name),
        scope: Scope::Auto,
        ..Run::default()
    });
    store.append_unsynced(&runs.collect::<Vec<_>>()).unwrap();
    store.append_unsynced(&[Activity::new(day(number), "claude-sonnet-4-5")]).unwrap();
}

/// A skill's folder, apart from the two keys that the curator sets.
fn content(folder: &Path) -> Tree {
    let mut files = tree(folder);
    if let Some(Node::File { text, .. }) = files.get_mut(&PathBuf::from("SKILL.md")) {
        let active = frontmatter::set(text.as_bytes(), "status", "active").unwrap();
        *text =
            String::from_utf8(frontmatter::remove(&active, "disable-model-invocation")).unwrap();
    }
    files
}
