//! Finds Claude Code and runs it with no tools, no hooks and no memory of the call.

mod process;
mod reply;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use skilllog_core::layout::Layout;
use skilllog_core::{file, settings};
use skilllog_host::{Hint, failure};

use self::process::{Exit, run_until};
pub use self::reply::{Failure, Fault};
use crate::answer::Answer;
use crate::prompt;

/// Holds a token from `claude setup-token`, for jobs that cannot reach the usual login.
const TOKEN_FILE: &str = "oauth-token";

/// With one of these set, the client bills the API instead of the subscription.
const API_KEYS: [&str; 2] = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];

/// A client that finds these takes itself for part of another session, and may refuse to start.
const SESSION_VARIABLES: [&str; 5] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_PROJECT_DIR",
];

const VARIABLES: [(&str, &str); 7] = [
    // Our own hooks do nothing under this.
    ("SKILLLOG_HARVESTING", "1"),
    // Otherwise `@path` in a prompt sends that file.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("MAX_STRUCTURED_OUTPUT_RETRIES", "2"),
    ("API_TIMEOUT_MS", "300000"),
    // Older models take a budget for thinking, and newer ones a level, which beats `--effort`.
    ("MAX_THINKING_TOKENS", "4096"),
    ("CLAUDE_CODE_EFFORT_LEVEL", "low"),
];

/// A client that takes longer to say who is logged in is killed.
const STATUS_DEADLINE: Duration = Duration::from_secs(30);

/// A client that the nightly job can use.
#[derive(Debug)]
pub struct Login {
    pub program: PathBuf,
    /// The client's word for how it logs in.
    pub method: String,
}

/// Finds `claude` and asks whether it is logged in, as a harvest started in `environment` would.
///
/// This calls no model. An error names the problem and carries its remedy as a hint.
pub fn login(
    layout: &Layout,
    settings: &settings::Harvester,
    environment: &[(&str, &OsStr)],
) -> Result<Login> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Status {
        logged_in: bool,
        #[serde(default)]
        auth_method: String,
    }

    let client = Client::find(
        layout,
        settings,
        environment.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
    )?;
    let exit = client.run(&["auth", "status"], "", STATUS_DEADLINE)?;
    let status = exit
        .and_then(|exit| serde_json::from_slice::<Status>(&exit.stdout).ok())
        .context("`claude auth status` gave no answer")
        .hint(reply::UPDATE_HINT)?;
    if !status.logged_in {
        return Err(failure("claude is not logged in", client.login_hint()));
    }
    Ok(Login { program: client.program, method: status.auth_method })
}

type Environment = BTreeMap<OsString, OsString>;

pub struct Client<'a> {
    layout: &'a Layout,
    settings: &'a settings::Harvester,
    program: PathBuf,
    /// All that the client gets.
    environment: Environment,
    /// An API key was kept from it.
    has_dropped_key: bool,
}

impl<'a> Client<'a> {
    /// `environment` is the one that the harvest was started in.
    pub fn find(
        layout: &'a Layout,
        settings: &'a settings::Harvester,
        mut environment: Environment,
    ) -> Result<Self> {
        let candidates = match &settings.claude {
            Some(path) => vec![layout.expand(path)],
            // A scheduler's PATH is short, so the installers' own folders are tried too.
            None => vec![
                "claude".into(),
                layout.home.join(".local/bin/claude"),
                layout.config.join("local/claude"),
            ],
        };
        let path = environment.get(OsStr::new("PATH"));
        let found = candidates.iter().find_map(|it| which::which_in(it, path, &layout.home).ok());
        let program =
            found.with_context(|| format!("cannot find {}", candidates[0].display())).hint(
                "install Claude Code, or set `claude` under [harvester] in the settings to its path",
            )?;

        let mut remove = |names: &[&str]| {
            names.iter().filter_map(|it| environment.remove(OsStr::new(it))).count()
        };
        remove(&SESSION_VARIABLES);
        let has_dropped_key = !settings.use_api_key && remove(&API_KEYS) > 0;
        environment.extend(VARIABLES.map(|(name, value)| (name.into(), value.into())));
        if let Some(folder) = environment.get_mut(OsStr::new("CLAUDE_CONFIG_DIR")) {
            // A relative path would mean another folder where the client starts.
            *folder = layout.config.clone().into();
        }
        if let Some(token) = read_token(&layout.private().join(TOKEN_FILE))? {
            environment.insert("CLAUDE_CODE_OAUTH_TOKEN".into(), token.into());
        }
        Ok(Self {
            layout,
            settings,
            program: std::path::absolute(program)?,
            environment,
            has_dropped_key,
        })
    }

    /// Makes one call to the model.
    pub fn ask(&self, prompt: &str) -> Result<Answer, Failure> {
        let budget = self.settings.max_usd_per_call.to_string();
        let schema = prompt::schema().to_string();
        let arguments = [
            &["-p", "--safe-mode", "--tools", "", "--strict-mcp-config"][..],
            &["--disable-slash-commands", "--no-session-persistence"],
            &["--system-prompt", prompt::SYSTEM, "--model", &self.settings.model],
            &["--effort", "low", "--max-turns", "3", "--max-budget-usd", &budget],
            &["--verbose", "--output-format", "json", "--json-schema", &schema],
        ];
        let seconds = self.settings.deadline_seconds;
        match self.run(&arguments.concat(), prompt, Duration::from_secs(seconds)) {
            Ok(Some(exit)) => reply::read(&exit, &self.login_hint()),
            Ok(None) => Err(Failure {
                fault: Fault::Unknown,
                error: failure(
                    format!("claude gave no answer within {seconds} s and was stopped"),
                    "check the network, or raise `deadline_seconds` under [harvester]",
                ),
            }),
            Err(error) => Err(Failure { fault: Fault::Service, error }),
        }
    }

    fn login_hint(&self) -> String {
        if self.has_dropped_key {
            return "run `claude` and log in; the API key in the environment is used only with \
                    `use_api_key = true` under [harvester]"
                .to_owned();
        }
        format!(
            "run `claude` and log in; if only the scheduled job fails, save a token from \
             `claude setup-token` in {} with mode 600",
            self.layout.abbreviate(&self.layout.private().join(TOKEN_FILE))
        )
    }

    /// Runs the client in an empty folder. `None` means that it passed the deadline.
    fn run(&self, arguments: &[&str], input: &str, deadline: Duration) -> Result<Option<Exit>> {
        let mut command = Command::new(&self.program);
        command.args(arguments).env_clear().envs(&self.environment);
        run_until(command, input, deadline)
            .with_context(|| format!("cannot run {}", self.program.display()))
            .hint("check that `claude --version` works, and that the temporary folder has room")
    }
}

fn read_token(path: &Path) -> Result<Option<String>> {
    let Some(text) = file::read_text(path)? else { return Ok(None) };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 != 0 {
        let path = path.display();
        return Err(failure(format!("others may read {path}"), format!("run `chmod 600 {path}`")));
    }
    Ok(Some(text.trim().to_owned()).filter(|token| !token.is_empty()))
}
