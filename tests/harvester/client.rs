//! How `claude` is found and started.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::thread;
use std::time::Duration;

use serde_json::json;
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;

use super::{
    calls, configure, harvest, received, reply, sandbox, whole_answer, work_round, workaround,
};
use crate::common::{Session, wait_until};

#[test]
fn it_gets_no_tools_and_no_inherited_key_unless_asked() {
    let sandbox = sandbox();
    let environment = |id: &str| {
        workaround(&sandbox, id).save(&sandbox);
        let command = sandbox.command("skill-harvester").env("CLAUDECODE", "1");
        command
            .env("ANTHROPIC_API_KEY", "key")
            .env("ANTHROPIC_AUTH_TOKEN", "token")
            .run()
            .success();
        received(&sandbox, "environment")
    };
    let plain = environment("a");
    assert!(!plain.contains("ANTHROPIC_") && !plain.contains("CLAUDECODE"), "{plain}");
    for variable in
        ["SKILLLOG_HARVESTING=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CONFIG_DIR="]
    {
        assert!(plain.contains(variable), "{variable}");
    }
    assert!(received(&sandbox, "arguments").starts_with("-p\n--safe-mode\n--tools\n\n"));

    configure(&sandbox, "use_api_key = true\nmodel = \"haiku\"");
    assert!(environment("b").contains("ANTHROPIC_API_KEY=key"));
    assert!(received(&sandbox, "arguments").contains("--model\nhaiku\n"));
}

#[test]
fn a_token_file_is_used_only_if_it_is_private() {
    let sandbox = sandbox();
    workaround(&sandbox, "a").save(&sandbox);
    let path = sandbox.write(sandbox.config.join("skilllog/oauth-token"), "made-up\r\n");
    fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
    harvest(&sandbox).exits(1).says("chmod 600");

    fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
    harvest(&sandbox).success();
    assert!(received(&sandbox, "environment").contains("CLAUDE_CODE_OAUTH_TOKEN=made-up\n"));
}

#[test]
fn a_missing_client_matters_only_when_there_is_something_to_send() {
    let sandbox = sandbox();
    configure(&sandbox, "claude = \"~/bin/claude\"");
    harvest(&sandbox).success();
    workaround(&sandbox, "a").save(&sandbox);
    harvest(&sandbox).exits(1).says("cannot find").says("install Claude Code");
}

#[test]
fn a_verbose_client_is_understood() {
    let sandbox = sandbox();
    workaround(&sandbox, "a").save(&sandbox);
    let result =
        json!({"type": "result", "is_error": false, "structured_output": whole_answer(json!({}))});
    reply(&sandbox, &json!([{"type": "system"}, result]).to_string(), 0);
    harvest(&sandbox).success().says("harvest done");
}

#[test]
fn the_deadline_ends_the_client_and_its_children() {
    let sandbox = sandbox();
    configure(&sandbox, "deadline_seconds = 2");
    workaround(&sandbox, "a").save(&sandbox);
    sandbox.fake("claude", "sleep 600 & echo $! > \"$HOME/child\"; wait");

    harvest(&sandbox).exits(1).says("no answer within 2 s");
    // On a busy machine the deadline may come before there is a child.
    if let Ok(child) = fs::read_to_string(sandbox.home.join("child")) {
        let state = || sandbox.run("ps", &["-o", "stat=", "-p", child.trim()]).stdout;
        wait_until("the child is gone", || {
            state().trim().chars().next().is_none_or(|it| it == 'Z')
        });
    }
}

#[test]
fn one_harvest_runs_at_a_time() {
    let sandbox = sandbox();
    work_round(Session::new("a", &sandbox.project), "a").save(&sandbox);
    let script = "cd \"$HOME/../claude\"; echo call >> calls\n\
                  until [ -e go ] || [ ! -e calls ]; do sleep 0.1; done; cat reply";
    sandbox.fake("claude", script);
    let mut first = sandbox.command("skill-harvester").spawn();
    wait_until("the first harvest calls", || calls(&sandbox) == 1);

    harvest(&sandbox).success().says("another harvest is running");
    sandbox.write(sandbox.root.join("claude/go"), "");
    assert!(first.wait().unwrap().success());
    assert_eq!(calls(&sandbox), 1);
}

/// The child of a killed harvest holds the lock until it has started `claude`.
#[test]
fn a_lock_that_outlives_its_harvest_for_a_moment_costs_no_night() {
    let sandbox = sandbox();
    workaround(&sandbox, "a").save(&sandbox);
    let store = Store::open(&Layout::new(sandbox.home.clone(), None)).unwrap();
    let lock = store.lock("harvester").unwrap();
    let mut next = sandbox.command("skill-harvester").spawn();
    thread::sleep(Duration::from_millis(300));
    drop(lock);
    assert!(next.wait().unwrap().success());
    assert_eq!(calls(&sandbox), 1);
}
