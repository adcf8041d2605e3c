use super::*;

#[track_caller]
fn check_description(yaml: &str, expected: Option<&str>) {
    let file = format!("---\n{yaml}\nname: a\n---\nBody\n");
    for file in [format!("\u{feff}{}", file.replace('\n', "\r\n")), file] {
        let frontmatter = read(file.as_bytes());
        assert_eq!(frontmatter.get("description"), expected);
        assert_eq!(frontmatter.get("name"), Some("a"));
        assert_eq!(body(file.as_bytes()).trim_ascii(), b"Body");
    }
}

#[track_caller]
fn check_set(yaml: &str, expected: &str) {
    let file = |yaml| format!("---\r\n{yaml}\r\n---\r\nstatus: body");
    let changed = set(file(yaml).as_bytes(), "status", "stale").unwrap();
    assert_eq!(String::from_utf8(changed).unwrap(), file(expected));
}

#[test]
fn values_are_read_in_every_spelling() {
    check_description("description: Ships it # why", Some("Ships it"));
    check_description("\"description\" : 'It''s'", Some("It's"));
    check_description("description: >-\n  Ships\n  it\n\n# note", Some("Ships it"));
    check_description("description: 1.10", Some("1.10"));
    check_description("description: old\ndescription: new", Some("new"));
    check_description("description:", None);
}

#[test]
fn invalid_yaml_costs_nothing() {
    check_description("description: Use when: it\n  breaks", Some("Use when: it breaks"));
    let nested = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
    check_description(&format!("description: {nested}"), Some(&nested));
    check_description("hint: [a] [b]\ndescription: 配備する", Some("配備する"));
}

#[test]
fn nested_keys_and_later_blocks_are_not_top_level() {
    assert_eq!(read(b"---\nmetadata:\n  author: auto\n---\n").get("author"), None);
    assert_eq!(read(b"Intro\n---\nauthor: auto\n---\n").get("author"), None);
}

#[test]
fn setting_a_key_changes_only_its_value() {
    check_set("status:   \"active\" # mine\r\na: b", "status:   \"stale\" # mine\r\na: b");
    check_set("status:\r\na: b", "status: stale\r\na: b");
    check_set("status: >\r\n  in use\r\n\r\na: b", "status: stale\r\n\r\na: b");
    check_set("meta:\r\n  status: x", "meta:\r\n  status: x\r\nstatus: stale");
    assert_eq!(set(b"No frontmatter", "status", "stale"), Err(NoFrontmatter));
}

#[test]
fn a_line_without_a_plain_key_is_no_part_of_the_word_before_it() {
    for line in ["last checked: May", "version:1.0", "hint:\u{a0}b", "担当：私", "Mine."] {
        check_set(
            &format!("status: 'active' # a\r\n{line}"),
            &format!("status: 'stale' # a\r\n{line}"),
        );
        let file = format!("---\npinned: true\n{line}\n---\n");
        assert!(read(file.as_bytes()).is_true("pinned"));
        assert_eq!(remove(file.as_bytes(), "pinned"), format!("---\n{line}\n---\n").as_bytes());
    }
    assert_eq!(faults(b"---\nname: a\nlast checked: May\n---\n"), []);
}

#[test]
fn removing_a_new_key_restores_the_bytes() {
    let file = b"---\nname: a\xff\n# note\n\n---";
    let hidden = set(file, "disable-model-invocation", "true").unwrap();
    assert!(read(&hidden).is_true("disable-model-invocation"));
    assert_eq!(remove(&hidden, "disable-model-invocation"), file);
}

#[test]
fn a_quoted_value_comes_back_whole() {
    let text = "Use when: \"a\" ------- b #1 \\ 日本語 \u{ffff}";
    let file = format!("---\ndescription: {}\n---\n", quote(text));
    assert_eq!(read(file.as_bytes()).get("description"), Some(text));
    assert_eq!(faults(file.as_bytes()), []);
}

#[test]
fn what_the_client_drops_is_a_fault() {
    let key = || "description".to_owned();
    let long = format!("---\ndescription: {}\n---\n", "a".repeat(2000));
    for (file, fault) in [
        ("\n---\nname: a\n---\n", Fault::NotFirst),
        ("---\nname: a\n", Fault::Unclosed),
        ("---\nname: a\nhint:\u{a0}b\n---\n", Fault::StrayLine { line: "hint: b".into() }),
        ("---\rname: a\r---\rText.\r", Fault::CrEndings),
        ("---\rname: a\r---\rText.\n", Fault::CrEndings),
        ("-\0-\0-\0\n\0", Fault::NotText),
        ("---\ndescription: When: a\n  and b\n---\n", Fault::InvalidYaml { key: key() }),
        ("---\ndescription: \"a --- b\"\n---\n", Fault::DashesInValue { key: key() }),
        ("---\ndescription: Fixes #12\n---\n", Fault::CutByComment),
        (&long, Fault::DescriptionTooLong),
    ] {
        assert_eq!(faults(file.as_bytes()), [fault]);
    }
}

#[test]
fn what_the_client_repairs_is_no_fault() {
    assert_eq!(faults(b"---\ndescription: When: a\nhint: [a] [b]\nm:\n\ta: b\n---\n"), []);
    assert_eq!(faults(b"Just a prompt\n"), []);
}

/// Found by fuzzing.
#[test]
fn a_value_that_looks_like_its_own_syntax_is_replaced_whole() {
    for value in ["|\n |", ">\n >", "'a'''''''#''"] {
        let file = format!("---\nstatus: {value}\n---\n");
        assert_eq!(set(file.as_bytes(), "status", "stale").unwrap(), b"---\nstatus: stale\n---\n");
    }
}
