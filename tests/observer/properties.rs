//! When and how often a transcript is observed does not matter.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use skilllog_core::fact::{Activity, Evidence, Run};
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;
use skilllog_detector::Model;

use super::COMPLAINT;
use crate::common::Session;
use crate::transcript::generated::{extend, seeded};

const TEXTS: &[&str] = &[
    COMPLAINT,
    "違います。日付が抜けています。",
    "The dates are in the other file",
    "Thanks, now commit it",
    "You're right, I missed that. Fixing it now.",
    "Good question: nothing needs to change.",
];

/// What the store holds after observing each of `copies` in turn, without the revisions.
fn observed(folder: &Path, copies: &[&[u8]]) -> (Vec<Run>, Vec<Evidence>, Vec<Activity>) {
    let layout = Layout::new(folder.to_owned(), None);
    let (store, path) = (Store::open(&layout).unwrap(), folder.join("a.jsonl"));
    fs::create_dir(folder).unwrap();
    for copy in copies {
        fs::write(&path, copy).unwrap();
        skill_observer::observe(&path, &layout, &Model::built_in())
            .unwrap()
            .0
            .save(&store)
            .unwrap();
    }
    let runs = store.read().unwrap().into_iter().map(|run| Run { revision: 0, ..run });
    let evidence = store.read().unwrap().into_iter().map(|entry| Evidence { revision: 0, ..entry });
    (runs.collect(), evidence.filter(|entry| !entry.dismissed).collect(), store.read().unwrap())
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn observing_prefixes_and_the_whole_equals_observing_the_whole(
        steps in prop::collection::vec((any::<u8>(), select(TEXTS)), 1..24),
        cuts in prop::collection::vec(any::<Index>(), 1..8),
    ) {
        let start = Session::new("a", "/srv/shop").typed_skill("notes", "v1");
        let text = steps.iter().fold(start, |session, (step, text)| extend(session, *step, text)).to_jsonl();
        let whole = text.as_bytes();
        let mut copies: Vec<_> = cuts.iter().map(|cut| &whole[..cut.index(whole.len())]).collect();
        // A sweep that began early can finish after the hook.
        copies.extend([whole, copies[0]]);
        let folder = tempfile::tempdir().unwrap();
        prop_assert_eq!(observed(&folder.path().join("pieces"), &copies), observed(&folder.path().join("whole"), &[whole]));
    }
}
