//! Keeping the auto skills' share of the listing within its budget.

use super::*;

/// A skill whose line in the listing takes 300 characters.
fn wide_skill(sandbox: &Sandbox, name: &str, created: &str) -> PathBuf {
    sandbox.auto_skill(name, created, &name.repeat(300)[..290 - name.len()])
}

fn small_model(sandbox: &Sandbox) {
    sandbox.write(sandbox.config.join("settings.json"), r#"{"model": "claude-sonnet-4-5"}"#);
}

#[test]
fn stale_skills_leave_first_then_the_least_recently_used_and_never_pinned_or_new_ones() {
    let sandbox = Sandbox::new();
    for name in ["never", "pinned", "recent", "earlier"] {
        wide_skill(&sandbox, name, "2023-01-01");
    }
    let stale = wide_skill(&sandbox, "stale", "2023-01-01");
    sandbox.write(&stale, sandbox.read(&stale).replace("active", "stale"));
    wide_skill(&sandbox, "new", &date(-10));
    client_usage(
        &sandbox,
        &[("auto:recent", 1, -1), ("auto:earlier", 9, -5), ("auto:stale", 1, -40)],
    );
    on(&sandbox, 0, &["pin", "pinned"]).success();
    for (budget, expected) in [
        (1800, &[][..]),
        (1799, &["unlist stale"]),
        (1500, &["unlist never"]),
        (1200, &["unlist earlier"]),
        (0, &["unlist recent"]),
        (1200, &["relist recent"]),
    ] {
        settings(&sandbox, &format!("budget = {budget}"));
        assert_eq!(pass(&sandbox, 0), expected, "{budget}");
    }
    assert_eq!(pass(&sandbox, 4), ["unlist new", "relist earlier"]);
}

#[test]
fn the_index_names_unlisted_skills_as_plain_text_and_goes_when_they_return() {
    let sandbox = Sandbox::new();
    let file = sandbox.auto_skill("logs", "2023-01-01", "Runs !`date` on @notes.md for $1");
    let original = sandbox.read(&file);
    settings(&sandbox, "budget = 0");
    pass(&sandbox, 0);
    let flagged = original.replace("active\n", "active\ndisable-model-invocation: true\n");
    assert_eq!(sandbox.read(&file), flagged);
    let index = sandbox.read(auto(&sandbox).join("skill-index/SKILL.md"));
    let line =
        r"- auto:logs: Runs ! `date` on \@notes.md for $ 1 (~/.claude/skills/auto/logs/SKILL.md)";
    assert_eq!(index.lines().last(), Some(line));
    assert_eq!(manifest(&sandbox), json!(["./logs", "./skill-index"]));

    settings(&sandbox, "");
    assert_eq!(pass(&sandbox, 1), ["relist logs"]);
    assert_eq!(sandbox.read(&file), original);
    assert!(!auto(&sandbox).join("skill-index").exists());
}

#[test]
fn a_skill_that_its_owner_made_typed_only_stays_so_and_out_of_the_index() {
    let sandbox = Sandbox::new();
    let file = old_skill(&sandbox, "logs");
    sandbox.write(
        &file,
        sandbox.read(&file).replace("status", "disable-model-invocation: true\nstatus"),
    );
    assert_eq!(pass(&sandbox, 0), NOTHING);
    assert_eq!(manifest(&sandbox), json!(["./logs"]));
}

#[test]
fn a_persons_skill_with_the_index_name_is_not_overwritten() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(auto(&sandbox).join("skill-index/SKILL.md"), "Mine.");
    old_skill(&sandbox, "logs");
    settings(&sandbox, "budget = 0");
    on(&sandbox, 0, &[]).exits(1).says("in the way");
    assert_eq!(sandbox.read(file), "Mine.");
}

#[test]
fn the_default_budget_is_what_others_leave_for_the_usual_model_and_at_least_a_thousand() {
    let sandbox = Sandbox::new();
    let allowed = || on(&sandbox, 0, &["--json"]).json()["budget"]["allowed"].clone();
    assert_eq!(allowed(), 30_000 - 6_450);
    let hours = [(1, "claude-opus-4-5"), (2, "claude-opus-4-5"), (3, "claude-opus-5")];
    store(&sandbox).append(&hours.map(|(at, model)| Activity::new(day(at), model))).unwrap();
    assert_eq!(allowed(), 8_000 - 6_450);
    sandbox.project_skill("release", "Tag it.");
    assert_eq!(allowed(), 8_000 - 6_450 - "- release: Use for release tasks.\n".len());
    sandbox.write(
        ".claude/commands/long.md",
        format!("---\ndescription: {}\n---\n", "長".repeat(300)),
    );
    assert_eq!(allowed(), 1_000);
}

#[test]
fn when_a_hand_written_skill_still_loses_its_description_the_setting_is_named() {
    let sandbox = Sandbox::new();
    small_model(&sandbox);
    let text = format!("---\ndescription: {}\n---\n", "x".repeat(1500));
    sandbox.write(sandbox.config.join("skills/mine/SKILL.md"), text);
    wide_skill(&sandbox, "logs", &date(0));
    client_usage(&sandbox, &[("auto:logs", 1, 0)]);
    on(&sandbox, 0, &[]).says("mine (personal)").says(r#""skillListingBudgetFraction": 0.011"#);
}
