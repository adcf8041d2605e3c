use std::fs;

use super::*;
use crate::fact::Evidence;

fn store() -> (tempfile::TempDir, Store) {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(&Layout::new(home.path().to_owned(), None)).unwrap();
    (home, store)
}

fn entry(id: &str) -> Evidence {
    Evidence {
        id: id.into(),
        skill: "deploy".into(),
        issue: "日本語".into(),
        ..Evidence::default()
    }
}

fn ids(store: &Store) -> Vec<String> {
    let (evidence, bad_lines) = store.read_checked::<Evidence>().unwrap();
    assert_eq!(bad_lines, []);
    evidence.into_iter().map(|evidence| evidence.id).collect()
}

#[test]
fn reading_creates_nothing() {
    let (home, store) = store();
    assert!(ids(&store).is_empty());
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn a_fact_is_stored_once_with_or_without_the_cache() {
    let (_home, store) = store();
    assert_eq!(store.append(&[entry("a"), entry("b"), entry("a")]).unwrap().len(), 2);
    assert_eq!(store.append(&[entry("b"), entry("c")]).unwrap(), [&entry("c")]);
    fs::remove_dir_all(store.layout.cache()).unwrap();
    assert!(store.append(&[entry("a"), entry("c")]).unwrap().is_empty());
    assert_eq!(fs::read_to_string(store.path::<Evidence>()).unwrap().lines().count(), 3);
}

#[test]
fn a_write_cut_at_any_byte_is_finished_by_the_next() {
    let (_home, store) = store();
    let facts = [entry("a"), Evidence { confidence: Some(0.5), ..entry("b") }];
    store.append_unsynced(&facts).unwrap();
    let path = store.path::<Evidence>();
    let whole = fs::read(&path).unwrap();
    for length in 0..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        store.append_unsynced(&facts).unwrap();
        assert_eq!(ids(&store), ["a", "b"], "cut at {length}");
    }
}

#[test]
fn a_fuller_reading_replaces_an_earlier_one() {
    let (_home, store) = store();
    let dismissed = Evidence { revision: 2, dismissed: true, ..entry("a") };
    assert!(store.append(std::slice::from_ref(&dismissed)).unwrap().is_empty());
    store.append(&[entry("a")]).unwrap();
    assert!(store.append(&[Evidence { revision: 1, ..entry("a") }]).unwrap().is_empty());
    store.append(std::slice::from_ref(&dismissed)).unwrap();
    assert_eq!(store.read::<Evidence>().unwrap(), [dismissed]);
}

#[test]
fn what_was_erased_does_not_come_back() {
    let (_home, store) = store();
    store.append(&[entry("a"), entry("b")]).unwrap();
    store.append(&[Tombstone { id: "a".into() }]).unwrap();
    store.erase(|evidence: Evidence| (evidence.id != "a").then_some(evidence)).unwrap();
    store.append(&[entry("a"), entry("b")]).unwrap();
    assert_eq!(ids(&store), ["b"]);
}

#[test]
fn a_later_format_is_refused() {
    let (_home, store) = store();
    store.create().unwrap();
    fs::write(store.layout.private().join("format"), "2\n").unwrap();
    assert!(matches!(Store::open(&store.layout), Err(Error::StoreFormat { .. })));
}

#[test]
fn every_fact_is_found_in_a_large_or_damaged_index() {
    let (_home, store) = store();
    let facts: Vec<_> = (0..5000).map(|number| entry(&number.to_string())).collect();
    for end in (500..=facts.len()).step_by(500) {
        assert_eq!(store.append_unsynced(&facts[..end]).unwrap().len(), 500);
    }
    let path = store.layout.cache().join("evidence.index");
    let whole = fs::read(&path).unwrap();
    let scrambled = [&whole[..32], &[0xFF; 8], &whole[40..]].concat();
    for index in [&whole, &scrambled, &whole[..whole.len() / 2], &whole[8..]] {
        fs::write(&path, index).unwrap();
        assert!(store.append_unsynced(&facts).unwrap().is_empty());
    }
}
