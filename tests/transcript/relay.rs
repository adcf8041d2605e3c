//! Two threads give what one does.

use std::fs::File;
use std::io::Write;
use std::panic;
use std::sync::Mutex;

use skilllog_core::transcript::{self, Event, MAX_LINE_BYTES};

use super::session;

fn prompts(count: usize) -> String {
    let line = session().user("NUMBER").records[1].to_string();
    (0..count).map(|number| line.replace("NUMBER", &number.to_string()) + "\n").collect()
}

fn file(text: &str) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

fn words(event: &Event) -> Option<String> {
    if let Event::Words(words) = event { Some(words.text.clone()) } else { None }
}

#[track_caller]
fn check(text: &str, turns: usize, unreadable_lines: usize) {
    let (mut plain, mut relayed, followed) = (Vec::new(), Vec::new(), Mutex::new(Vec::new()));
    let unreadable = transcript::events(text.as_bytes(), |_, event| plain.extend(words(event)));
    assert_eq!((plain.len(), unreadable.unwrap()), (turns, unreadable_lines));
    let unreadable = transcript::events_in_relay(
        &file(text),
        |_, event, jobs| {
            jobs.push_back(relayed.len());
            relayed.extend(words(event));
        },
        |job| followed.lock().unwrap().push(job),
    );
    assert_eq!(unreadable.unwrap(), unreadable_lines);
    assert!(plain == relayed);
    let mut followed = followed.into_inner().unwrap();
    followed.sort_unstable();
    assert!(followed.into_iter().eq(0..turns));
}

#[test]
fn long_damaged_and_unfinished_lines() {
    let long = session().user(&"long ".repeat(600_000)).records[1].to_string();
    check(&format!("{long}\noops\n{}{long}", prompts(9000)), 9002, 1);
    check(&format!("{}{}\n{}", prompts(2), "x".repeat(MAX_LINE_BYTES + 1), prompts(3)), 5, 1);
}

#[test]
fn a_file_that_ends_with_a_chunk() {
    check("", 0, 0);
    let last = prompts(1);
    for length in [(1 << 20) - 1, 1 << 20, (1 << 20) + 1] {
        check(&(" ".repeat(length - last.len() - 1) + "\n" + &last), 1, 0);
    }
}

#[test]
fn a_panic_on_either_thread_ends_the_reading() {
    let file = file(&prompts(9000));
    for (in_visit, in_follow_up) in [("0", ""), ("2500", ""), ("", "0"), ("", "2500")] {
        let read = || {
            transcript::events_in_relay(
                &file,
                |_, event, jobs| jobs.extend(words(event).inspect(|it| assert_ne!(it, in_visit))),
                |words| assert_ne!(words, in_follow_up),
            )
        };
        assert!(panic::catch_unwind(read).is_err());
    }
}
