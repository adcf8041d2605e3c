use serde_json::json;

use super::*;

fn install_from(programs: &str, text: &str) -> Result<String> {
    SettingsJson::parse(text)?.install(Path::new(programs), Path::new("/home/u"))
}

fn install(text: &str) -> String {
    install_from("/home/u/bin", text).unwrap()
}

fn remove(text: &str, original: &str) -> String {
    SettingsJson::parse(text).unwrap().remove(&SettingsJson::parse(original).unwrap())
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

fn with_session_end(entries: Value) -> String {
    format!("{:#}\n", json!({ "hooks": { "SessionEnd": [{ "hooks": entries }] } }))
}

#[test]
fn removing_gives_back_the_bytes_of_a_formatted_file() {
    let spaces = "{\n  \"model\": \"opus\",\n  \"permissions\": {\n    \"allow\": [\n      \"Read\"\n    ]\n  },\n  \"env\": { \"名前\": \"\\u00e9\" }\n}\n";
    let others = with_session_end(json!([{ "type": "command", "command": "notify" }]));
    let variants = [
        spaces.to_owned(),
        spaces.replace("  ", "\t"),
        spaces.replace('\n', "\r\n"),
        spaces.trim_end().to_owned(),
        format!("\u{feff}{spaces}"),
        others,
    ];
    for text in variants {
        let installed = install(&text);
        assert_eq!(parsed(&installed)["hooks"].as_object().unwrap().len(), HOOKS.len());
        assert_eq!(install(&installed), installed);
        assert_eq!(remove(&installed, &text), text);
    }
}

#[test]
fn empty_lists_that_the_user_had_stay() {
    let text = r#"{"hooks":{"SessionEnd":[]},"permissions":{}}"#;
    assert_eq!(parsed(&remove(&install(text), text)), parsed(text));
}

#[test]
fn only_our_command_leaves_a_shared_group() {
    let theirs = json!({ "command": "my-skill-observer" });
    let wrapped = json!({ "command": "/opt/skill-observer && notify" });
    let text = with_session_end(json!([theirs, { "command": "/opt/skill-observer" }, wrapped]));
    assert_eq!(remove(&text, "{}"), with_session_end(json!([theirs, wrapped])));
}

#[test]
fn a_hook_follows_moved_binaries_and_keeps_the_users_options() {
    let text = with_session_end(json!([{ "command": "/old/skill-observer", "timeout": 9 }]));
    let installed = parsed(&install_from("/it's new", &text).unwrap());
    let entry = json!({ "command": "\"/it's new/skill-observer\"", "timeout": 9 });
    assert_eq!(installed["hooks"]["SessionEnd"], json!([{ "hooks": [entry] }]));
}

#[test]
fn a_hook_written_by_hand_is_left_as_it_is() {
    for entry in [
        json!({ "command": "~/bin/skill-observer" }),
        json!({ "command": "\"$HOME/bin/skill-observer\"" }),
        json!({ "command": "/home/u/bin/skill-observer", "args": [] }),
    ] {
        let installed = parsed(&install(&with_session_end(json!([entry]))));
        assert_eq!(installed["hooks"]["SessionEnd"], json!([{ "hooks": [entry] }]));
    }
}

#[test]
fn the_last_of_two_equal_keys_gets_the_hooks() {
    let installed = parsed(&install(r#"{"hooks": {}, "hooks": {}}"#));
    assert!(installed["hooks"]["SessionEnd"].is_array());
}

#[test]
fn a_file_that_claude_code_would_ignore_is_refused() {
    for (text, cause) in [
        ("{\"a\": 1,}", "trailing comma at line 1"),
        ("{\n// note\n}", "line 2"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"SessionEnd": {}}}"#, "`SessionEnd` is not a list"),
        (r#"{"permissions": null}"#, "`permissions` is not an object"),
    ] {
        let error = format!("{:#}", install_from("/bin", text).unwrap_err());
        assert!(error.contains(cause), "{text}: {error}");
    }
}
