//! The sandbox keeps every other test away from the real machine, so it is tested too.

use crate::common::Sandbox;

#[test]
fn commands_inherit_nothing_from_the_test_run() {
    let output = Sandbox::new().run("env", &[]).success().says("HOME=[HOME]\n");
    assert!(!output.stdout.contains("CARGO"), "{output}");
}

#[test]
fn programs_that_reach_outside_the_home_are_fakes() {
    let sandbox = Sandbox::new();
    for program in ["crontab", "systemctl", "launchctl", "claude", "gh"] {
        let found = sandbox.run("sh", &["-c", r#"command -v "$0""#, program]);
        assert_eq!(found.stdout, format!("[SANDBOX]/bin/{program}\n"));
    }
    sandbox.run("claude", &[]).exits(127).says("not available in this sandbox");
}
