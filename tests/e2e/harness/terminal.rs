//! An interactive session, typed into through a tmux server of its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Claude;
use crate::common::{Output, eventually};

/// What the client shows while it works.
const BUSY: &str = "esc to interrupt";

/// What opens the line that the person types on.
const PROMPT: char = '❯';

/// A running client. Dropping it closes the terminal.
pub struct Terminal<'a> {
    claude: &'a Claude<'a>,
    socket: String,
}

impl<'a> Terminal<'a> {
    pub(super) fn open(claude: &'a Claude<'a>, args: &[&str]) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let serial = OPENED.fetch_add(1, Ordering::Relaxed);
        let socket = format!("{}/tmux-{serial}", claude.sandbox.root.display());
        let terminal = Self { claude, socket };
        let window = ["new-session", "-d", "-x", "200", "-y", "100"];
        let client = ["claude", "--permission-mode", "manual"];
        terminal.tmux(&[&window[..], &client, args].concat()).success();
        terminal.wait("the prompt is shown", |screen| input_line(screen).is_some());
        terminal
    }

    /// Sends one line, and waits until the model has ended its turn. A permission prompt on the
    /// way fails the test.
    #[track_caller]
    pub fn say(&self, line: &str) {
        let before = self.claude.api.turns();
        self.send(line);
        self.wait("the model has answered", |screen| {
            assert!(!screen.contains("Esc to cancel"), "the client asks a question:\n{screen}");
            self.claude.api.turns() > before
        });
        self.wait("the turn is over", |screen| !screen.contains(BUSY));
    }

    /// Sends one line, and does not wait for an answer.
    #[track_caller]
    pub fn send(&self, line: &str) {
        self.tmux(&["send-keys", "-l", "--", line]).success();
        // An Enter that arrives together with the text would be taken as part of a paste.
        let start: String = line.chars().take(20).collect();
        let is_typed = |screen: &str| input_line(screen).is_some_and(|l| l.contains(start.trim()));
        self.wait("the line is typed", is_typed);
        self.press("Enter");
    }

    /// Presses a key by its tmux name, such as `Enter`, `Escape`, `Tab` or `Down`.
    #[track_caller]
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]).success();
    }

    /// Waits until `text` is on the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait(&format!("{text:?} is shown"), |screen| screen.contains(text));
    }

    /// What the person sees now.
    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"]).stdout
    }

    /// Types `/exit` and waits for the client to end. Async hooks may still be running.
    #[track_caller]
    pub fn exit(self) {
        self.send("/exit");
        self.wait("the client has ended", |_| self.tmux(&["has-session"]).code != 0);
    }

    #[track_caller]
    fn wait(&self, what: &str, happened: impl Fn(&str) -> bool) {
        let happened = eventually(|| happened(&self.screen()));
        assert!(happened, "gave up waiting until {what}; the screen:\n{}", self.screen());
    }

    fn tmux(&self, args: &[&str]) -> Output {
        let server = ["-u", "-f", "/dev/null", "-S", &self.socket];
        self.claude.command("tmux").args(&server).args(args).run()
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

/// The line in the input box: the last prompt that stands right under a rule.
fn input_line(screen: &str) -> Option<&str> {
    let lines: Vec<_> = screen.lines().collect();
    let is_box = |pair: &&[&str]| pair[0].starts_with('─') && pair[1].starts_with(PROMPT);
    lines.windows(2).rfind(is_box).map(|pair| pair[1])
}
