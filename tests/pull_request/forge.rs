//! Stands in for GitHub: a bare repository, its pull requests, and a `gh` that knows them.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::{Output, Sandbox};

pub const BRANCH: &str = "skilllog/improvements";
pub const URL: &str = "http://github.localhost/ann/shop";
pub const SKILL: &str = ".claude/skills/deploy/SKILL.md";

/// Lists what the forge last wrote down, and leaves each write in a file for it.
const GH: &str = r#"
command="$1 $2"
for argument; do
    case "$previous" in
        --title) printf %s "$argument" > "$FORGE/title" ;;
        --body-file | --input) input=$argument ;;
    esac
    previous=$argument
done
case "$command" in
    "pr list") cat "$FORGE/list" ;;
    "pr create")
        if [ -e "$FORGE/refusal" ]; then cat "$FORGE/refusal" >&2; exit 1; fi
        cp "$input" "$FORGE/created"; cat "$FORGE/next" ;;
    "api -X") cp "$input" "$FORGE/patched" ;;
    *) exit 64 ;;
esac
"#;

/// The pull requests as `gh pr list --json` prints them, oldest first.
#[derive(Clone, Default)]
pub struct PullRequests(pub Arc<Mutex<Vec<Value>>>);

impl PullRequests {
    pub fn create(&self, title: &str, body: &str) -> Value {
        let mut all = self.0.lock().unwrap();
        let number = all.len() + 1;
        all.push(json!({
            "number": number, "url": format!("{URL}/pull/{number}"), "state": "OPEN",
            "title": title, "body": body, "isCrossRepository": false, "headRefOid": "",
            "mergeCommit": null, "closedAt": null,
        }));
        all[number - 1].clone()
    }

    /// Sets fields of the latest one.
    pub fn patch(&self, fields: &Value) {
        let mut all = self.0.lock().unwrap();
        let latest = all.last_mut().unwrap();
        for (key, value) in fields.as_object().unwrap() {
            latest[key] = if value == "closed" { json!("CLOSED") } else { value.clone() };
        }
    }
}

pub struct Forge {
    /// Its project is the maintainer's clone, in which merges and reviews are made.
    pub server: Sandbox,
    pub pull_requests: PullRequests,
    bare: PathBuf,
}

impl Forge {
    /// A repository that tracks the skills `deploy` and `notes`.
    pub fn new() -> Self {
        let server = Sandbox::new();
        let bare = server.root.join("shop.git");
        server.git(&["init", "--quiet", "--bare", "--initial-branch=main", bare.to_str().unwrap()]);
        server.project_skill("deploy", "Build, then ship.");
        server.project_skill("notes", "Keep it short.");
        server.write("src/main.c", "int main;\n");
        server.commit("Add skills");
        let forge = Self { server, pull_requests: PullRequests::default(), bare };
        forge.connect(&forge.server);
        forge.server.git(&["push", "--quiet", "--set-upstream", "origin", "main"]);
        forge
    }

    /// Another machine, with an empty home and a clone.
    pub fn machine(&self) -> Sandbox {
        self.clone_with(&[])
    }

    /// Runs the workflow's command as Actions does: an empty home, and one commit fetched.
    pub fn ci(&self) -> Output {
        self.ci_in("UTC")
    }

    /// The date follows `zone`, which is how a test gets another day.
    pub fn ci_in(&self, zone: &str) -> Output {
        self.run_in(&self.clone_with(&["--depth=1"]), &["--pr"], zone)
    }

    pub fn analyzer(&self, machine: &Sandbox, arguments: &[&str]) -> Output {
        self.run_in(machine, arguments, "UTC")
    }

    pub fn count(&self) -> usize {
        self.pull_requests.0.lock().unwrap().len()
    }

    /// A field of the latest pull request.
    pub fn latest(&self, field: &str) -> String {
        self.pull_requests.0.lock().unwrap().last().unwrap()[field].as_str().unwrap().to_owned()
    }

    /// Runs git in the bare repository.
    pub fn git(&self, arguments: &[&str]) -> String {
        self.server.git(&[&["-C", self.bare.to_str().unwrap()], arguments].concat())
    }

    pub fn on_branch(&self, file: &str) -> String {
        self.git(&["show", &format!("{BRANCH}:{file}")])
    }

    /// Makes a commit on `branch` as a maintainer.
    pub fn edit(&self, branch: &str, edit: impl FnOnce(&Sandbox)) {
        self.server.git(&["fetch", "--quiet"]);
        self.server.git(&["checkout", "--quiet", "--detach", &format!("origin/{branch}")]);
        edit(&self.server);
        self.server.commit("Edit by a maintainer");
        self.server.git(&["push", "--quiet", "origin", &format!("HEAD:{branch}")]);
    }

    /// Squashes the latest pull request into `main`, and leaves its branch.
    pub fn merge(&self) {
        self.edit("main", |it| drop(it.git(&["merge", "--squash", &format!("origin/{BRANCH}")])));
        self.close();
        let commit = json!({ "oid": self.git(&["rev-parse", "main"]) });
        self.pull_requests.patch(&json!({ "state": "MERGED", "mergeCommit": commit }));
    }

    pub fn close(&self) {
        let head = self.git(&["rev-parse", BRANCH]);
        let fields =
            json!({ "state": "CLOSED", "headRefOid": head, "closedAt": "2027-01-02T03:04:05Z" });
        self.pull_requests.patch(&fields);
    }

    fn connect(&self, machine: &Sandbox) {
        machine.git(&["remote", "add", "origin", URL]);
        machine.git(&["config", &format!("url.file://{}.insteadOf", self.bare.display()), URL]);
        machine.fake("gh", &format!("FORGE='{}'\n{GH}", self.server.root.display()));
    }

    fn clone_with(&self, options: &[&str]) -> Sandbox {
        let machine = Sandbox::new();
        self.connect(&machine);
        machine.git(&[&["fetch", "--quiet", "origin", "main"], options].concat());
        machine.git(&["checkout", "--quiet", "-B", "main", "--track", "origin/main"]);
        machine
    }

    fn run_in(&self, machine: &Sandbox, arguments: &[&str], zone: &str) -> Output {
        let path = |name: &str| self.server.root.join(name);
        let take = |name: &str| {
            fs::read_to_string(path(name)).ok().inspect(|_| fs::remove_file(path(name)).unwrap())
        };
        fs::write(path("list"), json!(*self.pull_requests.0.lock().unwrap()).to_string()).unwrap();
        fs::write(path("next"), format!("{URL}/pull/{}\n", self.count() + 1)).unwrap();
        let output = machine.command("skill-analyzer").args(arguments).env("TZ", zone).run();
        if let Some(body) = take("created") {
            self.pull_requests.create(&take("title").unwrap(), &body);
        }
        if let Some(fields) = take("patched") {
            self.pull_requests.patch(&serde_json::from_str(&fields).unwrap());
        }
        output
    }
}

/// Commits everything on a machine, and brings it to `main`.
pub fn push(machine: &Sandbox) {
    machine.commit("Work");
    machine.git(&["pull", "--quiet", "--rebase"]);
    machine.git(&["push", "--quiet"]);
}
