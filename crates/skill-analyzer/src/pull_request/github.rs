//! Lists, opens and updates our pull requests through `gh`.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use skilllog_core::ledger::{self, PullRequests};
use skilllog_core::repo::{self, Repo};
use skilllog_core::text::redact;
use skilllog_core::timestamp::Timestamp;
use skilllog_host::failure;
use tempfile::NamedTempFile;

use super::BRANCH;
use super::address::Address;
use super::git::has_pulled;
use super::origin::Origin;

/// Older pull requests from the branch are not read. One a day would take 27 years to get here.
const MAX_PULL_REQUESTS: &str = "10000";

const FIELDS: &str = "number,url,state,body,isCrossRepository,headRefOid,mergeCommit,closedAt";

/// How `gh` exits when nobody is logged in.
const NOT_AUTHENTICATED: i32 = 4;

const ACTIONS_SETTING: &str = "Allow GitHub Actions to create and approve pull requests";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PullRequest {
    number: u64,
    pub url: String,
    state: State,
    pub body: String,
    is_cross_repository: bool,
    pub head_ref_oid: String,
    merge_commit: Option<Commit>,
    closed_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum State {
    #[default]
    Open,
    Closed,
    Merged,
}

#[derive(Clone, Debug, Deserialize)]
struct Commit {
    oid: String,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    pub fn ledger(&self) -> Vec<ledger::Entry> {
        ledger::parse(Path::new(""), self.body.as_bytes()).0
    }
}

/// What `pull_requests` mean for a checkout.
pub fn heard(pull_requests: &[PullRequest], repo: &Repo) -> PullRequests {
    let mut heard = PullRequests::default();
    for pull_request in pull_requests {
        let list = match &pull_request.merge_commit {
            _ if pull_request.is_open() => &mut heard.open,
            Some(commit) if !has_pulled(repo, &commit.oid) => &mut heard.unpulled,
            _ => &mut heard.settled,
        };
        list.extend(pull_request.ledger().into_iter().map(|entry| ledger::Entry {
            timestamp: pull_request.closed_at.unwrap_or(entry.timestamp),
            ..entry
        }));
    }
    heard
}

/// The GitHub repository behind `origin`.
pub struct GitHub<'a> {
    repo: &'a Repo,
    address: Option<Address>,
}

impl<'a> GitHub<'a> {
    pub fn of(repo: &'a Repo) -> Result<Self> {
        let hint = "add it with `git remote add origin URL`, or run `skill-analyzer` without --pr";
        let url = Origin::url(repo)
            .ok_or_else(|| failure("this repository has no remote called origin", hint))?;
        Ok(Self { repo, address: Address::parse(&url) })
    }

    /// Those from our branch, oldest first. Anyone can name a fork's branch alike, and write any
    /// ledger in its pull request, so forks are left out.
    pub fn list(&self) -> Result<Vec<PullRequest>> {
        let arguments =
            ["pr", "list", "--head", BRANCH, "--state", "all", "--limit", MAX_PULL_REQUESTS];
        let listing =
            self.run(self.gh().args(arguments).args(["--json", FIELDS]), "list the pull requests")?;
        let mut pull_requests: Vec<PullRequest> =
            serde_json::from_str(&listing).context("cannot read what `gh pr list` printed")?;
        pull_requests.retain(|it| !it.is_cross_repository);
        pull_requests.sort_by_key(|it| it.number);
        Ok(pull_requests)
    }

    /// The folder of changelogs on our branch, as a link where its address is known.
    pub fn changelogs(&self) -> String {
        let folder = ledger::CHANGELOGS;
        self.address.as_ref().map_or(folder.to_owned(), |Address { host, path }| {
            format!("[{folder}](https://{host}/{path}/tree/{BRANCH}/{folder})")
        })
    }

    /// Opens a pull request, and returns its address.
    pub fn create(&self, base: &str, title: &str, body: &str) -> Result<String> {
        let body = temporary(body)?;
        let mut gh = self.gh();
        gh.args(["pr", "create", "--head", BRANCH, "--base", base, "--title", title]);
        let created = self.run(gh.arg("--body-file").arg(body.path()), "open the pull request");
        created.map_err(|error| {
            let remedy = match error.to_string().contains("not permitted to create") {
                true => format!(
                    "turn on \"{ACTIONS_SETTING}\" under Settings > Actions > General, in the \
                     repository and in its organization"
                ),
                false => skilllog_host::hint_of(&error).unwrap_or_default(),
            };
            let link = self.address.as_ref().map_or_else(String::new, |Address { host, path }| {
                format!(" at https://{host}/{path}/compare/{base}...{BRANCH}?expand=1")
            });
            failure(
                error,
                format!("{remedy}. {BRANCH} is pushed, so you can also open it by hand{link}"),
            )
        })
    }

    pub fn update(&self, pull_request: &PullRequest, title: &str, body: &str) -> Result<()> {
        self.patch(pull_request, &json!({ "title": title, "body": body }))
    }

    pub fn close(&self, pull_request: &PullRequest, body: &str) -> Result<()> {
        self.patch(pull_request, &json!({ "state": "closed", "body": body }))
    }

    /// `gh pr edit` fails in releases before 2.82.1, so this calls the API.
    fn patch(&self, pull_request: &PullRequest, fields: &Value) -> Result<()> {
        let repository =
            pull_request.url.rsplit_once("/pull/").and_then(|(url, _)| Address::parse(url));
        let Address { host, path } =
            repository.context("`gh` gave no address for the pull request")?;
        let input = temporary(&fields.to_string())?;
        let endpoint = format!("repos/{path}/pulls/{}", pull_request.number);
        let mut gh = self.gh();
        gh.args(["api", "-X", "PATCH", &endpoint, "--hostname", &host, "--input"])
            .arg(input.path());
        self.run(&mut gh, "update the pull request").map(drop)
    }

    fn gh(&self) -> Command {
        let mut gh = Command::new("gh");
        gh.current_dir(&self.repo.root).stdin(Stdio::null());
        gh.env("GH_PROMPT_DISABLED", "1")
            .env("NO_COLOR", "1")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("GH_FORCE_TTY");
        // Among several remotes `gh` prefers `upstream`, but the branch is on `origin`.
        let remotes = repo::output(repo::git(&self.repo.root).arg("remote")).unwrap_or_default();
        if let (Some(Address { host, path }), 2..) = (&self.address, remotes.lines().count()) {
            gh.env("GH_REPO", format!("{host}/{path}"));
        }
        gh
    }

    fn run(&self, gh: &mut Command, purpose: &str) -> Result<String> {
        let output = match gh.output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(failure(
                    "`gh` is not on PATH",
                    "install the GitHub CLI, then run `gh auth login`",
                ));
            }
            result => result.context("cannot start `gh`")?,
        };
        let hint = match output.status.code() {
            Some(0) => return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            Some(NOT_AUTHENTICATED) => "run `gh auth login`, or set GH_TOKEN",
            _ => "check `gh auth status`; a workflow needs `pull-requests: write`",
        };
        let said = redact(String::from_utf8_lossy(&output.stderr).trim());
        Err(failure(format!("cannot {purpose}: {said}"), hint))
    }
}

/// A body is too long for an argument on some systems.
fn temporary(text: &str) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}
