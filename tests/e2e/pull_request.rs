//! From a typed correction through a pull request to the model, with the real client and the real
//! `gh`, which talks to a mock on a socket.

use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::harness::{Claude, Step};
use crate::common::{Output, Sandbox, wait_until};
use crate::pull_request::forge::{BRANCH, Forge, PullRequests, push};

/// Puts the real `gh` on the machine's `PATH`, logged in to a mock of GitHub's API.
fn install_gh(machine: &Sandbox, pull_requests: &PullRequests) {
    machine.link("gh", which::which("gh").expect("this test needs gh"));
    // With a second remote, the analyzer names the repository, which git's rewritten URL does not.
    machine.git(&["remote", "add", "upstream", "http://github.localhost/other/shop"]);
    let socket = machine.root.join("github.sock");
    let settings = format!("version: \"1\"\nhttp_unix_socket: {}\n", socket.display());
    machine.write(machine.home.join(".config/gh/config.yml"), settings);
    machine.write(
        machine.home.join(".config/gh/hosts.yml"),
        "github.localhost:\n  oauth_token: dummy\n  user: ann\n",
    );
    let (server, pull_requests) = (Server::http_unix(&socket).unwrap(), pull_requests.clone());
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            let answer = answer(request.url(), &body, &pull_requests).to_string();
            let json = Header::from_bytes("Content-Type", "application/json").unwrap();
            request.respond(Response::from_string(answer).with_header(json)).unwrap();
        }
    });
}

fn answer(url: &str, body: &Value, pull_requests: &PullRequests) -> Value {
    let (query, variables) = (body["query"].as_str().unwrap_or_default(), &body["variables"]);
    let all = pull_requests.0.lock().unwrap().clone();
    let data = if url == format!("/repos/ann/shop/pulls/{}", all.len()) {
        pull_requests.patch(body);
        Value::Null
    } else if query.contains("createPullRequest") {
        let input = |key: &str| variables["input"][key].as_str().unwrap();
        assert_eq!((input("baseRefName"), input("headRefName")), ("main", BRANCH));
        let url = pull_requests.create(input("title"), input("body"))["url"].clone();
        json!({ "createPullRequest": { "pullRequest": { "id": "P", "url": url } } })
    } else if query.contains("pullRequests(") {
        assert_eq!(variables["owner"], "ann");
        let states = variables.get("state").or(variables.get("states")).and_then(Value::as_array);
        let is_asked_for = |it: &&Value| states.is_none_or(|states| states.contains(&it["state"]));
        let nodes: Vec<_> = all.iter().filter(is_asked_for).collect();
        json!({ "repository": { "pullRequests": { "totalCount": nodes.len(), "nodes": nodes } } })
    } else if query.contains("RepositoryInfo") {
        json!({ "repository": {
            "id": "R", "name": "shop", "owner": { "login": "ann" }, "viewerPermission": "WRITE",
            "defaultBranchRef": { "name": "main" },
        } })
    } else {
        return json!({ "errors": [{ "message": format!("the mock does not know {url} {query}") }] });
    };
    json!({ "data": data })
}

fn ci(forge: &Forge) -> Output {
    let runner = forge.machine();
    install_gh(&runner, &forge.pull_requests);
    runner.run("skill-analyzer", &["--pr"]).success()
}

/// Runs a skill in two sessions, types the correction in each, and pushes what the hook logged.
fn correct_twice(claude: &Claude, machine: &Sandbox, skill: &str, correction: &str) {
    let logged = || machine.read(".claude/skill-logs.jsonl").matches(correction).count();
    claude.on(correction, [Step::text("You're right, I missed that. Sorry.")]);
    for session in 1..=2 {
        let terminal = claude.open(&[]);
        terminal.say(&format!("/{skill} for version {session}"));
        terminal.say(correction);
        terminal.exit();
        wait_until("the hook shares the correction", || logged() == session);
    }
    push(machine);
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_merged_lesson_reaches_the_model_and_a_closed_one_does_not() {
    let forge = Forge::new();
    let ann = forge.machine();
    let claude = Claude::new(&ann);
    install_gh(&ann, &forge.pull_requests);
    ann.run("skilllog", &["init", "--yes", "--scheduler", "none"]).success();
    ann.run("skilllog", &["init", "--project", "--yes"]).success();
    ann.write(".claude/skill-logs.jsonl", "");
    let receives = |skill: &str, lesson: &str| {
        ann.git(&["pull", "--quiet", "--rebase"]);
        claude.print(&[&format!("/{skill}")]).success();
        claude.last_request().contains(lesson)
    };

    correct_twice(&claude, &ann, "deploy", "No, that's wrong. Run the database migrations first.");
    ci(&forge).says("Opened");
    assert!(!receives("deploy", "database migrations"));
    forge.pull_requests.patch(&json!({ "title": "", "body": "Emptied by mistake" }));
    ci(&forge).says("Updated");
    assert!(forge.latest("body").contains("No, that's wrong. Run the database migrations first."));
    forge.merge();
    assert!(receives("deploy", "Run the database migrations first."));

    correct_twice(&claude, &ann, "notes", "No, that's wrong. Put the meeting date in the heading.");
    ci(&forge).says("pull/2");
    forge.close();
    ci(&forge).says("No new lesson");
    ann.run("skill-analyzer", &["--dry-run"]).says("Would add 1 lesson");
    ann.run("skill-analyzer", &["--scheduled"]).success();
    ann.run("skill-analyzer", &[]).success().says("No new lesson");
    assert!(!receives("notes", "meeting date"));
}
