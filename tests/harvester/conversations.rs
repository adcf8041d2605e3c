//! The folder of Markdown conversations.

use super::{calls, configure, harvest, prompts, sandbox, watermark};

const CHAT: &str = "---
title: Backups
---
**user**: The restore fails with an error about roles.

**assistant**: Skip the owners:

```sh
pg_restore --no-owner dump.sql
```

---

**user**: That worked, thanks.

**assistant**: Good.
";

#[test]
fn an_export_that_rewrites_every_file_sends_only_new_turns() {
    let sandbox = sandbox();
    configure(&sandbox, "conversations = \"~/raw/conversations\"");
    let export = |text: &str| sandbox.write(sandbox.home.join("raw/conversations/a.md"), text);
    export(CHAT);
    let first = prompts(&sandbox);
    assert!(
        first.contains("wrote $ pg_restore --no-owner") && first.contains("That worked"),
        "{first}"
    );
    harvest(&sandbox).success();

    let unanswered = format!("{CHAT}\n---\n\n**user**: バックアップでエラーが出ます\n");
    export(&unanswered.replace("title: Backups", "exported: today"));
    harvest(&sandbox).success();
    assert_eq!(calls(&sandbox), 1);

    export(&format!("{unanswered}\n**assistant**:\n```\npg_dump --clean shop\n```\n"));
    let second = prompts(&sandbox);
    assert!(second.contains("pg_dump --clean") && !second.contains("pg_restore"), "{second}");
}

#[test]
fn a_change_of_white_space_sends_nothing_again() {
    let sandbox = sandbox();
    configure(&sandbox, "conversations = \"chats\"");
    let export = |text: &str| sandbox.write(sandbox.home.join("chats/a.md"), text);
    export(CHAT);
    harvest(&sandbox).success();
    assert_eq!(calls(&sandbox), 1);
    for (from, to) in [("\n", "\n\n"), ("\n", "  \n"), ("\n", "\n\t"), ("\n", "\r"), (" ", "\n")] {
        export(&CHAT.replace(from, to));
        assert_eq!(prompts(&sandbox), "", "{to:?}");
    }
    export(&CHAT.replace("roles", "owners"));
    assert!(prompts(&sandbox).contains("about owners"));
}

#[test]
fn a_watermark_without_fingerprints_still_holds_and_gains_them() {
    let sandbox = sandbox();
    configure(&sandbox, "conversations = \"chats\"");
    sandbox.write(sandbox.home.join("chats/a.md"), CHAT);
    sandbox.write(
        watermark(&sandbox),
        r#"{"answered": {"3d69dca80c3fdf03": 5, "ee8eae63ffa891a3": 1}}"#,
    );
    harvest(&sandbox).success();
    sandbox.write(sandbox.home.join("chats/a.md"), CHAT.replace(' ', "  "));
    harvest(&sandbox).success();
    assert_eq!(calls(&sandbox), 0);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_prompt() {
    let sandbox = sandbox();
    let prompt = |text: &str| {
        sandbox.write("chats/a.md", text);
        sandbox.run("skill-harvester", &["--dry-run", "--conversations", "chats"]).success().stdout
    };
    let windows =
        format!("\u{feff}{}", CHAT.replace('\n', "\r\n").replace("**user**:", "**User:**"));
    assert!(prompt(CHAT).contains("pg_restore"));
    assert_eq!(prompt(&windows), prompt(CHAT));
}

#[test]
fn a_missing_folder_is_reported_after_the_rest_is_harvested() {
    let sandbox = sandbox();
    configure(&sandbox, "conversations = \"nowhere\"");
    super::workaround(&sandbox, "web").save(&sandbox);
    harvest(&sandbox).exits(1).says("nowhere");
    assert_eq!((calls(&sandbox), prompts(&sandbox)), (1, String::new()));
}

#[test]
fn a_folder_in_another_format_is_not_taken_for_a_quiet_night() {
    let sandbox = sandbox();
    configure(&sandbox, "conversations = \"chats\"");
    sandbox.write(sandbox.home.join("chats/a.md"), CHAT.replace("**user**:", "## User\n"));
    harvest(&sandbox).exits(1).says("`**user**:`");
    sandbox.write(sandbox.home.join("chats/b.md"), CHAT);
    harvest(&sandbox).success();
}
