//! Every writer is killed at random moments. Nothing may be lost or torn, and the same command,
//! run again, must end where an undisturbed one does.
//!
//! `SKILLLOG_KILLS` sets the number of kills, `SKILLLOG_SEED` their moments, and
//! `SKILLLOG_WRITER` picks one writer.

mod state;
mod writers;

use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;

use self::state::State;
use self::writers::{WRITERS, Writer};
use crate::common::{Cmd, Sandbox};

/// Enough to notice a broken test. `just faults` makes a thousand.
const QUICK_KILLS: usize = 2 * WRITERS.len();

/// Gives the command's children its stdout too, so that waiting for it waits for orphans.
const LAUNCHER: &str = r#"exec "$@" 3>&1"#;

#[test]
#[expect(clippy::print_stdout, reason = "`just faults` reports where the kills fell")]
fn a_killed_writer_loses_nothing_and_the_next_run_finishes() {
    let number = |name| env::var(name).ok().map(|text| text.parse::<usize>().unwrap());
    let kills = number("SKILLLOG_KILLS").unwrap_or(QUICK_KILLS).div_ceil(WRITERS.len());
    let mut rng = Rng::with_seed(number("SKILLLOG_SEED").unwrap_or(8) as u64);
    each_writer(|trial| {
        let (mut killed, mut midway) = (0, 0);
        let mut aim = trial.duration;
        while killed < kills {
            let delay = aim.mul_f64(0.5 + rng.f64());
            if !trial.kill_after(delay) {
                aim = aim.mul_f64(0.8);
                continue;
            }
            let has_written = trial.check(&format!("killed after {delay:?}")).has_written;
            (killed, midway) = (killed + 1, midway + usize::from(has_written));
            // Much of a run is reading, so the aim drifts to where the writing is.
            aim = aim.mul_f64(if has_written { 1.0 } else { 1.2 });
        }
        println!("{}: {killed} kills, {midway} after its first write", trial.writer.name);
    });
}

#[test]
#[ignore = "needs strace: just faults"]
#[expect(clippy::print_stdout, reason = "`just faults` reports the number of kills")]
fn a_kill_before_any_one_write_loses_nothing() {
    each_writer(|trial| {
        let mut kills = 0;
        for calls in ["write", "pwrite64", "/^rename", "/^unlink", "/^(mk|rm)dir", "ftruncate"] {
            for number in 1.. {
                let inject = format!("--inject={calls}:signal=KILL:when={number}");
                let strace = ["strace", "-f", "--detach-on=execve", "-o", "/dev/null", &inject];
                let output = trial.start_over(&strace).run();
                if output.code != 128 + 9 {
                    output.success();
                    break;
                }
                trial.check(&inject);
                kills += 1;
            }
        }
        assert!(kills > 0, "{} was never killed", trial.writer.name);
        println!("{}: killed before each of {kills} writes", trial.writer.name);
    });
}

/// Goes on after a writer fails, so that one run shows them all.
pub fn each_writer(mut test: impl FnMut(&Trial)) {
    let only = env::var("SKILLLOG_WRITER").unwrap_or_default();
    let failed = WRITERS
        .iter()
        .filter(|writer| writer.name.starts_with(&only))
        .filter(|writer| catch_unwind(AssertUnwindSafe(|| test(&Trial::new(writer)))).is_err());
    let failed: Vec<&str> = failed.map(|writer| writer.name).collect();
    assert!(failed.is_empty(), "{failed:?}");
}

/// One writer in a home that can be put back, with what an undisturbed run makes of it.
pub struct Trial {
    sandbox: Sandbox,
    pub writer: &'static Writer,
    stdin: String,
    before: State,
    after: State,
    duration: Duration,
}

/// How far a disturbed run came.
pub struct Progress {
    pub has_written: bool,
    pub has_finished: bool,
}

impl Trial {
    fn new(writer: &'static Writer) -> Self {
        let sandbox = Sandbox::new();
        let stdin = writer.prepare(&sandbox);
        let pristine = sandbox.root.join("pristine");
        fs::create_dir(&pristine).unwrap();
        let copy = sandbox.command("cp").args(&["-a", "home", "crontab", "pristine"]);
        copy.current_dir(&sandbox.root).run().success();

        let before = State::of(&sandbox);
        let start = Instant::now();
        sandbox.command("env").args(writer.command).stdin(&stdin).run().success();
        let (duration, after) = (start.elapsed(), State::of(&sandbox));
        assert!(after.differences(&before).next().is_some(), "{} wrote nothing", writer.name);
        Self { sandbox, writer, stdin, before, after, duration }
    }

    /// Puts the home back, and prepares the writer's command as the last arguments of `wrapper`.
    pub fn start_over(&self, wrapper: &[&str]) -> Cmd<'_> {
        fs::remove_dir_all(&self.sandbox.home).unwrap();
        let copy = self.sandbox.command("cp").args(&["-a", "pristine/.", "."]);
        copy.current_dir(&self.sandbox.root).run().success();
        self.command(wrapper)
    }

    /// Checks what a disturbed run left, runs the command again, and checks that too.
    pub fn check(&self, fault: &str) -> Progress {
        let name = self.writer.name;
        let left = State::of(&self.sandbox);
        let damage = left.damage(&self.before, &self.after);
        assert!(damage.is_empty(), "{name}, {fault}: {damage:#?}");

        // It may well say that there is nothing left to do.
        let output = self.command(&["env"]).run();
        assert!(output.code <= 1, "{name}, {fault}, then\n{output}");
        if let Some(job) = self.writer.then {
            self.sandbox.run("env", job).success();
        }
        let differences: Vec<_> = State::of(&self.sandbox).differences(&self.after).collect();
        assert!(differences.is_empty(), "{name}, {fault}, then\n{output}\n{differences:#?}");
        Progress {
            has_written: left.differences(&self.before).next().is_some(),
            has_finished: left.differences(&self.after).next().is_none(),
        }
    }

    /// Whether the writer was still running.
    fn kill_after(&self, delay: Duration) -> bool {
        let mut child = self.start_over(&["sh", "-c", LAUNCHER, "sh"]).spawn();
        thread::sleep(delay);
        child.kill().unwrap();
        child.wait_with_output().unwrap().status.signal().is_some()
    }

    fn command(&self, wrapper: &[&str]) -> Cmd<'_> {
        let command = self.sandbox.command(wrapper[0]).args(&wrapper[1..]);
        command.args(self.writer.command).stdin(&self.stdin)
    }
}
