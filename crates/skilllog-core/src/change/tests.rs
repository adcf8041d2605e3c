use std::fs;
use std::path::Path;

use super::*;
use crate::Error;
use crate::layout::Layout;

fn store() -> (tempfile::TempDir, Store) {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(&Layout::new(home.path().to_owned(), None)).unwrap();
    (home, store)
}

fn editor(store: &Store) -> Editor<'_> {
    Editor::open(store, "test", Timestamp::from_millis(1)).unwrap()
}

fn write(path: &Path, before: &str, after: &str) -> Edit {
    Edit::Write { path: path.to_owned(), before: Some(before.into()), after: Some(after.into()) }
}

fn plan(edits: Vec<Edit>) -> Plan {
    Plan { edits, ..Plan::default() }
}

/// Marks a skill stale and archives it.
fn archiving(home: &Path) -> Plan {
    let path = home.join("skill/SKILL.md");
    file::replace(&path, b"status: active\n").unwrap();
    let archive = Edit::Move { from: home.join("skill"), to: home.join("archive/skill") };
    plan(vec![write(&path, "status: active\n", "status: stale\n"), archive])
}

#[test]
fn undo_reverses_a_write_and_a_move() {
    let (home, store) = store();
    let change = editor(&store).apply(archiving(home.path())).unwrap();
    assert!(!home.path().join("skill").exists());
    editor(&store).undo(&change).unwrap();
    assert_eq!(fs::read(home.path().join("skill/SKILL.md")).unwrap(), b"status: active\n");
    assert!(standing(&history(&store).unwrap()).is_empty());
    assert!(!home.path().join("archive").exists());
}

fn creating(path: PathBuf) -> Plan {
    plan(vec![Edit::Write { path, before: None, after: Some(b"new".into()) }])
}

#[test]
fn undo_removes_the_folders_that_the_change_created_and_no_other() {
    for theirs in ["", "a", "a/b", "a/b/c"] {
        let (home, store) = store();
        let top = home.path().join("top");
        fs::create_dir_all(top.join(theirs)).unwrap();
        let change = editor(&store).apply(creating(top.join("a/b/c/file"))).unwrap();
        editor(&store).undo(&change).unwrap();
        assert_eq!(top.join(theirs).read_dir().unwrap().count(), 0, "{theirs}");
    }
}

#[test]
fn a_folder_goes_with_the_last_change_that_needs_it() {
    let (home, store) = store();
    let folder = home.path().join("docs/log");
    let changes = ["1", "2"].map(|it| editor(&store).apply(creating(folder.join(it))).unwrap());
    editor(&store).undo(&changes[0]).unwrap();
    assert!(folder.join("2").exists());
    editor(&store).undo(&changes[1]).unwrap();
    assert!(!home.path().join("docs").exists());
}

#[test]
fn a_change_without_a_record_of_folders_takes_only_its_files_own() {
    let (home, store) = store();
    let change = editor(&store).apply(creating(home.path().join("auto/name/file"))).unwrap();
    editor(&store).undo(&Change { folders: None, ..change }).unwrap();
    assert_eq!(home.path().join("auto").read_dir().unwrap().count(), 0);
}

#[test]
fn a_change_that_is_rolled_back_leaves_no_folder() {
    let (home, store) = store();
    let failing = plan(vec![write(&home.path().join("missing"), "a", "b")]);
    let plans = vec![creating(home.path().join("docs/log/file")), failing];
    assert!(editor(&store).apply_all(plans).is_err());
    assert!(!home.path().join("docs").exists());
}

#[test]
fn undo_keeps_later_edits_and_refuses_to_overwrite_them() {
    let (home, store) = store();
    let path = home.path().join("SKILL.md");
    fs::write(&path, "a\nb\nc\n").unwrap();
    let change = editor(&store).apply(plan(vec![write(&path, "a\nb\nc\n", "a\nB\nc\n")])).unwrap();
    fs::write(&path, "a\nB, reworded\nc\n").unwrap();
    assert!(matches!(editor(&store).undo(&change), Err(Error::EditedSince { .. })));
    fs::write(&path, "first\na\nB\nc\nlast\n").unwrap();
    editor(&store).undo(&change).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "first\na\nb\nc\nlast\n");
}

#[test]
fn a_change_that_fails_halfway_is_rolled_back() {
    let (home, store) = store();
    fs::create_dir_all(home.path().join("archive/skill")).unwrap();
    assert!(matches!(editor(&store).apply(archiving(home.path())), Err(Error::Occupied { .. })));
    assert_eq!(fs::read(home.path().join("skill/SKILL.md")).unwrap(), b"status: active\n");
    assert_eq!(history(&store).unwrap(), []);
}

#[test]
fn the_next_editor_finishes_a_change_killed_at_any_step() {
    for reached in 0..=2 {
        let (home, store) = store();
        let mut killed = editor(&store);
        let pending = killed.prepare(archiving(home.path()), None).unwrap();
        fs::write(journal(&store), serde_json::to_vec(&[&pending]).unwrap()).unwrap();
        step::perform(&pending.change.steps[..reached], &killed.images).unwrap();
        drop(killed);
        editor(&store);
        let archived = fs::read(home.path().join("archive/skill/SKILL.md")).unwrap();
        assert_eq!(archived, b"status: stale\n");
        assert_eq!(history(&store).unwrap(), [pending.change]);
    }
}

#[test]
fn independent_changes_succeed_or_fail_by_themselves() {
    let (home, store) = store();
    let homes = ["a", "b", "c"].map(|name| home.path().join(name));
    fs::create_dir_all(homes[1].join("archive/skill")).unwrap();
    let plans = homes.iter().map(|home| archiving(home)).collect();
    let results = editor(&store).apply_each(plans).unwrap();
    assert!(matches!(results[1], Err(Error::Occupied { .. })));
    assert_eq!(homes.map(|home| home.join("skill").exists()), [false, true, false]);
    assert_eq!(history(&store).unwrap(), results.into_iter().flatten().collect::<Vec<_>>());
}

#[test]
fn changes_to_one_file_are_all_recorded_wherever_the_kill_fell() {
    for reached in 0..=3 {
        let (home, store) = store();
        let path = home.path().join("SKILL.md");
        fs::write(&path, "a").unwrap();
        let mut killed = editor(&store);
        let pending = [("a", "ab"), ("ab", "abc"), ("abc", "abcd")]
            .map(|(before, after)| killed.prepare(plan(vec![write(&path, before, after)]), None));
        let pending = pending.map(Result::unwrap);
        killed.write_journal(&pending).unwrap();
        for it in &pending[..reached] {
            step::perform(&it.change.steps, &killed.images).unwrap();
        }
        drop(killed);
        assert_eq!(editor(&store).recovered(), pending.map(|it| it.change));
        assert_eq!(fs::read(&path).unwrap(), b"abcd");
    }
}

#[test]
fn changes_in_order_are_made_together_or_not_at_all() {
    let (home, store) = store();
    let homes = ["a", "b"].map(|name| home.path().join(name));
    fs::create_dir_all(homes[1].join("archive/skill")).unwrap();
    assert!(editor(&store).apply_all(homes.iter().map(|it| archiving(it)).collect()).is_err());
    assert_eq!(fs::read(homes[0].join("skill/SKILL.md")).unwrap(), b"status: active\n");
    assert_eq!(history(&store).unwrap(), []);
}

#[test]
fn erasing_one_packed_image_leaves_the_others() {
    let (home, store) = store();
    let plans = ["kept", "secret"].map(|text| {
        let path = home.path().join(text);
        fs::write(&path, text).unwrap();
        plan(vec![write(&path, text, "new")])
    });
    let changes = editor(&store).apply_each(plans.into()).unwrap();
    editor(&store).erase_images(|bytes| bytes.windows(6).any(|it| it == b"secret")).unwrap();
    let undone = changes.iter().flatten().map(|change| editor(&store).undo(change).is_ok());
    assert_eq!(undone.collect::<Vec<_>>(), [true, false]);
    assert_eq!(fs::read(home.path().join("kept")).unwrap(), b"kept");
}

#[test]
fn changes_to_one_file_are_made_together_and_undone_one_by_one() {
    let (home, store) = store();
    let [path, link, other] = ["file", "link", "other"].map(|name| home.path().join(name));
    fs::write(&path, "1").unwrap();
    fs::write(&other, "theirs").unwrap();
    std::os::unix::fs::symlink(&path, &link).unwrap();
    let plans = |other_was| {
        let edits = [write(&path, "1", "2"), write(&other, other_was, "b"), write(&link, "2", "3")];
        edits.map(|edit| plan(vec![edit])).into()
    };
    let read = || fs::read_to_string(&path).unwrap();

    assert!(matches!(editor(&store).apply_all(plans("a")), Err(Error::EditedSince { .. })));
    assert_eq!((read(), history(&store).unwrap().len()), ("1".into(), 0));
    let changes = editor(&store).apply_all(plans("theirs")).unwrap();
    assert_eq!(read(), "3");
    for (change, expected) in [(&changes[2], "2"), (&changes[0], "1")] {
        editor(&store).undo(change).unwrap();
        assert_eq!(read(), expected);
    }
}
