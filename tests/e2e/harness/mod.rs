//! Drives the real Claude Code client inside a [`Sandbox`].

mod api;
mod terminal;

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::json;

use crate::common::{Cmd, Output, REPOSITORY, Sandbox};
use api::Api;
pub use api::{Request, Step};
pub use terminal::Terminal;

const API_KEY: &str = "dummy-key";

/// The client, on the sandbox's `PATH` as `claude`, and the API that it talks to.
pub struct Claude<'a> {
    sandbox: &'a Sandbox,
    api: Api,
}

impl<'a> Claude<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        require_offline();
        sandbox.link("claude", client_path());
        let past_the_first_run_questions = json!({
            "hasCompletedOnboarding": true,
            "theme": "dark",
            "customApiKeyResponses": { "approved": [API_KEY] },
            "projects": { sandbox.project.to_str().unwrap(): { "hasTrustDialogAccepted": true } },
        });
        sandbox
            .write(sandbox.config.join(".claude.json"), past_the_first_run_questions.to_string());
        Self { sandbox, api: Api::start() }
    }

    /// Scripts the model: when a new message holds `cue`, it takes `steps`, one per request.
    ///
    /// Of several cues, the one that comes last in the messages wins, and then the newer script.
    /// With no cue, or no step left, the model says "Done."
    pub fn on(&self, cue: &str, steps: impl IntoIterator<Item = Step>) {
        self.api.script(cue, steps.into_iter().collect());
    }

    /// Runs `claude -p ARGS`. Its transcript is marked as automated, so prefer [`Self::open`]
    /// for anything that should count as a person's words.
    pub fn print(&self, args: &[&str]) -> Output {
        self.command("claude").arg("-p").args(args).run()
    }

    /// Starts `claude ARGS` in a terminal, and waits for its prompt. It asks for every permission
    /// that the settings do not grant.
    pub fn open(&self, args: &[&str]) -> Terminal<'_> {
        Terminal::open(self, args)
    }

    /// A sandbox command whose environment leads `claude` to the scripted API.
    pub fn command(&self, program: &str) -> Cmd<'a> {
        self.sandbox
            .command(program)
            .env("ANTHROPIC_BASE_URL", self.url())
            .env("ANTHROPIC_API_KEY", API_KEY)
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("CLAUDE_CODE_TMPDIR", self.sandbox.root.join("tmp"))
            .env("SHELL", "/bin/bash")
            .env("TERM", "xterm-256color")
    }

    /// Stores a made-up subscription login and the API's address in the config folder, where a
    /// client finds them even under a scheduler's bare environment. Call it before `init`.
    pub fn log_in(&self) {
        let login = json!({ "claudeAiOauth": {
            "accessToken": "dummy-token",
            "expiresAt": 4_102_444_800_000_u64,
            "scopes": ["user:inference", "user:profile"],
            "subscriptionType": "max",
        }});
        let settings = json!({ "env": {
            "ANTHROPIC_BASE_URL": self.url(),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }});
        self.sandbox.write(self.sandbox.config.join(".credentials.json"), login.to_string());
        self.sandbox.write(self.sandbox.config.join("settings.json"), settings.to_string());
    }

    /// Where the scripted API listens.
    pub fn url(&self) -> &str {
        &self.api.url
    }

    /// Every request so far, oldest first, except side requests such as a session's title.
    pub fn requests(&self) -> Vec<Request> {
        self.api.requests()
    }

    /// The latest of [`Self::requests`].
    #[track_caller]
    pub fn last_request(&self) -> Request {
        self.requests().pop().expect("the client has sent no request")
    }
}

fn client_path() -> PathBuf {
    let pinned = || Path::new(REPOSITORY).join("tests/e2e/node_modules/.bin/claude");
    let path = env::var_os("CLAUDE_BIN").map_or_else(pinned, PathBuf::from);
    path.canonicalize().unwrap_or_else(|error| {
        panic!("no client at {}: {error}; use `just e2e`, or set CLAUDE_BIN", path.display())
    })
}

/// Refuses to start the client outside the network namespace that `offline.sh` makes.
pub fn require_offline() {
    let current = fs::read_link("/proc/self/ns/net").ok();
    let offline = env::var_os("OFFLINE_NAMESPACE").map(PathBuf::from);
    assert!(
        offline.is_some() && offline == current,
        "this process may have a network; `just e2e` runs these tests without one"
    );
}
