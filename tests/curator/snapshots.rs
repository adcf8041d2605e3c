//! Snapshots, and rolling back to one.

use super::*;

fn names(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("skill-curator", &["rollback"]).stdout.lines().map(str::to_owned).collect()
}

#[test]
fn a_snapshot_brings_back_links_and_modes_even_with_nothing_else_left() {
    let sandbox = Sandbox::new();
    let folder = old_skill(&sandbox, "logs").parent().unwrap().to_owned();
    let script = sandbox.write(folder.join("long name ".repeat(20)).join("回す.sh"), b"\xff\0");
    fs::set_permissions(script, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("/nowhere", folder.join("dangling")).unwrap();
    symlink("..", folder.join("loop")).unwrap();
    symlink(&sandbox.project, auto(&sandbox).join("outside")).unwrap();
    let before = skills(&sandbox);
    pass(&sandbox, 0);
    pass(&sandbox, 90);
    fs::remove_dir_all(auto(&sandbox).join(".archive")).unwrap();
    fs::remove_file(auto(&sandbox).join("outside")).unwrap();
    on(&sandbox, 90, &["rollback", &names(&sandbox)[0]]).success();
    assert_eq!(skills(&sandbox), before);
    assert_eq!(pass(&sandbox, 91), NOTHING);
}

#[test]
fn rolling_back_a_pass_leaves_no_copies() {
    let sandbox = Sandbox::new();
    for name in ["logs", "mail"] {
        old_skill(&sandbox, name);
    }
    let before = skills(&sandbox);
    client_usage(&sandbox, &[("auto:mail", 1, 10)]);
    settings(&sandbox, "budget = 0");
    for number in [0, 30, 90] {
        pass(&sandbox, number);
    }
    on(&sandbox, 90, &["rollback", &date(0)]).success().says("Rolled 2 skills back");
    assert_eq!(skills(&sandbox), before);
    assert_eq!(tree(&auto(&sandbox).join(".archive")), Tree::new());
    assert_eq!(pass(&sandbox, 91), NOTHING);
}

#[test]
fn a_rollback_keeps_what_was_made_or_edited_since() {
    let sandbox = Sandbox::new();
    let [edited, adopted] = ["edited", "adopted"].map(|name| old_skill(&sandbox, name));
    let original = sandbox.read(&edited);
    on(&sandbox, 0, &["pin", "edited"]).success();
    sandbox.write(&edited, format!("{original}2. Later.\n"));
    sandbox.write(edited.with_file_name("notes.txt"), "Notes.");
    sandbox.write(&adopted, "Mine now.");
    let later = old_skill(&sandbox, "later");
    let version = tree(edited.parent().unwrap());

    let output = on(&sandbox, 1, &["rollback", "2024-01-01_1.tar"]).success();
    output.says("the later version in .archive/edited~2").says("adopted is not the curator's");
    assert_eq!(sandbox.read(&edited), original);
    assert_eq!(tree(&auto(&sandbox).join(".archive/edited~2")), version);
    assert_eq!(sandbox.read(adopted), "Mine now.");
    assert!(later.exists());

    on(&sandbox, 1, &["rollback", "2024-01-02_2"]).success();
    assert_eq!(tree(edited.parent().unwrap()), version);
    sandbox.run("skilllog", &["undo"]).success();
    assert_eq!(sandbox.read(&edited), original);
    sandbox.run("skilllog", &["undo"]).success();
    assert_eq!(tree(edited.parent().unwrap()), version);
}

#[test]
fn snapshots_are_bounded_but_not_pruned_by_a_rollback() {
    let sandbox = Sandbox::new();
    old_skill(&sandbox, "logs");
    settings(&sandbox, "snapshots = 2");
    for (number, command) in [(5, "pin"), (4, "unpin"), (3, "pin")] {
        on(&sandbox, number, &[command, "logs"]).success();
    }
    assert_eq!(names(&sandbox), ["2024-01-05_2", "2024-01-04_3"]);
    on(&sandbox, 6, &["rollback", "2024-01-04_3"]).success();
    assert_eq!(names(&sandbox), ["2024-01-05_2", "2024-01-04_3", "2024-01-07_4"]);
    on(&sandbox, 6, &["rollback", "../../x"]).exits(1).says("there is no snapshot");
}

#[test]
fn without_a_snapshot_nothing_changes() {
    let sandbox = Sandbox::new();
    old_skill(&sandbox, "logs");
    pass(&sandbox, 0);
    sandbox.write(auto(&sandbox).join(".snapshots"), "in the way");
    let before = tree(&auto(&sandbox));
    for args in [&[][..], &["archive", "logs"]] {
        on(&sandbox, 90, args).exits(1).says("no snapshot could be taken");
        assert_eq!(tree(&auto(&sandbox)), before);
    }
}

#[test]
fn a_snapshot_that_was_cut_short_is_refused() {
    let sandbox = Sandbox::new();
    let file = old_skill(&sandbox, "logs");
    on(&sandbox, 0, &["pin", "logs"]).success();
    let snapshot = auto(&sandbox).join(".snapshots/2024-01-01_1.tar");
    sandbox.write(&snapshot, &fs::read(&snapshot).unwrap()[..1100]);
    let before = sandbox.read(&file);
    on(&sandbox, 0, &["rollback", "2024-01-01_1"]).exits(1).says("cannot unpack");
    assert_eq!(sandbox.read(&file), before);
}
