use super::*;

const SECTION: &str = "\n\n<!-- skilllog:begin -->\n## Lessons learned\n\n\
    - [ ] Test first. <!-- skilllog:a1 -->\n<!-- skilllog:end -->";

fn add_to(file: &str, id: &str, text: &str) -> Result<String, Refusal> {
    add(file.as_bytes(), id, Kind::Checklist, text).map(|bytes| String::from_utf8(bytes).unwrap())
}

/// Checks that the section goes where `^` is, and comes out again, with either line ending.
#[track_caller]
fn check_place(marked: &str) {
    for newline in ["\n", "\r\n"] {
        let file = marked.replace('^', "").replace('\n', newline);
        let edited = add_to(&file, "a1", "Test first.").unwrap();
        assert_eq!(edited, marked.replace('^', SECTION).replace('\n', newline));
        assert_eq!(remove(edited.as_bytes(), "a1").unwrap(), file.as_bytes());
    }
}

#[test]
fn the_section_goes_last() {
    check_place("---\nname: a\n---\n# A\n\n---\n\nText.^\n\n");
    check_place("\u{feff}# A\n\nNo final newline^");
    check_place("---\nname: a\n---^\n");
    check_place("# A\n\n````md\n```sh\nls\n```\n````^\n");
}

#[test]
fn the_users_request_stays_last() {
    check_place("# A\n\nText.^\n\nTarget: $ARGUMENTS\n");
    check_place("# A\n\nText.^\n\n## Input\n\nReview this:\n\n```\n$1\n```\n");
    check_place("Fix $ARGUMENTS^\n");
}

#[test]
fn a_closing_tag_stays_last() {
    check_place("<instructions>\nText.^\n</instructions>\n");
    check_place("Fill in this.^\n\n<template>\nName\n</template>\n");
}

#[test]
fn doubtful_fences_are_avoided() {
    check_place("# A^\n\n## Use\n\n```sh\nnever closed\n");
    check_place("# A^\n\n## Use\n\n```md\n```sh\nls\n```\n");
}

#[test]
fn markers_in_a_code_block_are_only_an_example() {
    check_place(&format!("# A\n\n```{SECTION}\n```^\n"));
}

#[test]
fn unsafe_files_are_refused() {
    for (file, refusal) in [
        (" \n", Refusal::Empty),
        ("a\0b\0", Refusal::NotText),
        ("---\rname: a\r---\rText.\r", Refusal::CrEndings),
        ("---\rname: a\r---\rText.\n\nMore.\n\n\n", Refusal::CrEndings),
        ("# A\nOne.\rTwo.\rThree.\r```\rcode\r", Refusal::CrEndings),
        ("---\nname: a\n", Refusal::UnclosedFrontmatter),
        ("```\ncode\n", Refusal::NoSafePlace),
        ("<!-- a comment\n", Refusal::NoSafePlace),
        ("Status: !`git status\n", Refusal::NoSafePlace),
        ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n", Refusal::MergeConflict),
        ("a\n<!-- skilllog:begin -->\nb\n", Refusal::DamagedMarkers),
        (&"a".repeat(MAX_SKILL_BYTES + 1), Refusal::TooLarge),
    ] {
        assert_eq!(add_to(file, "a1", "Test first."), Err(refusal));
    }
}

#[test]
fn a_lesson_is_never_added_twice_and_the_section_is_capped() {
    let mut file = format!("Text.{SECTION}\n");
    assert_eq!(add_to(&file, "a1", "Other words."), Err(Refusal::AlreadyPresent));
    assert_eq!(add_to(&file, "b2", "Test  first."), Err(Refusal::AlreadyPresent));
    for n in 1..MAX_LESSONS {
        file = add_to(&file, &format!("n{n}"), &format!("Step {n}.")).unwrap();
    }
    assert_eq!(add_to(&file, "b2", "One more."), Err(Refusal::Full));
    assert_eq!(file.matches(BEGIN).count(), 1);
}

#[test]
fn a_japanese_skill_gets_japanese_labels() {
    let file = add("# 配備\n\n本番に出す。\n".as_bytes(), "a1", Kind::Warning, "先に確認する。");
    let file = add(&file.unwrap(), "b2", Kind::Format, "Use a table.").unwrap();
    let text = String::from_utf8_lossy(&file);
    assert!(text.contains("## これまでの教訓\n\n- **注意:** 先に確認する。 <!--"), "{text}");
    assert!(text.contains("- **出力形式:** Use a table."), "{text}");
    let entry = Entry { id: "b2".into(), kind: Kind::Format, text: "Use a table.".into() };
    assert_eq!(lessons(&file)[1], entry);
}

#[test]
fn a_lesson_cannot_forge_markers_or_act() {
    let file = add_to("Text.\n", "a1", "x\n<!-- skilllog:end -->\n!`id` @/home/ann/a").unwrap();
    let texts: Vec<_> = lessons(file.as_bytes()).into_iter().map(|entry| entry.text).collect();
    assert_eq!(texts, [r"x <! -- skilllog:end -- > ! `id` \@~/a"]);
    assert_eq!(add_to("Text.\n", "a -->", "x"), Err(Refusal::InvalidLesson));
}

#[test]
fn removal_keeps_what_the_owner_wrote() {
    let file = format!("Text.{SECTION}\n").replace("\n- [ ]", "\n- Mine.\n- [ ]");
    let expected = file.replace("- [ ] Test first. <!-- skilllog:a1 -->\n", "");
    assert_eq!(remove(file.as_bytes(), "a1").unwrap(), expected.as_bytes());
    assert_eq!(remove(file.as_bytes(), "b2"), None);
}

#[test]
fn bytes_that_are_not_utf8_stay() {
    let file = b"# Caf\xe9\n";
    let edited = add(file, "a1", Kind::Checklist, "Test first.").unwrap();
    assert_eq!(edited, [b"# Caf\xe9", SECTION.as_bytes(), b"\n"].concat());
}

#[test]
fn a_file_that_was_given_cr_endings_keeps_its_lessons_and_loses_nothing_else() {
    let clean = format!("---\nname: a\n---\nText.{SECTION}\n");
    let moved = "---\nname: a\n---\n- [ ] Test first. <!-- skilllog:a1 -->\n";
    for file in [&clean, moved] {
        let saved = file.replace('\n', "\r");
        assert_eq!(lessons(saved.as_bytes()), lessons(file.as_bytes()));
        let rest = String::from_utf8(remove(file.as_bytes(), "a1").unwrap()).unwrap();
        assert_eq!(remove(saved.as_bytes(), "a1").unwrap(), rest.replace('\n', "\r").as_bytes());
    }
    assert_eq!(remove(b"# A\n\n- Mine.\r- Ours. <!-- skilllog:a1 -->\n", "a1"), None);
}

#[test]
fn a_stray_carriage_return_does_no_harm() {
    check_place("# A\n\nIt prints 50%\r100%.^\n");
}
