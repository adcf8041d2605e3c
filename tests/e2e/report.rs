//! The report in real Chromium, served from loopback and inspected through a frame.

use std::os::unix::fs::MetadataExt;
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::harness::require_offline;
use crate::common::Sandbox;
use crate::report::{page, populate};

const INSPECTOR: &str = include_str!("report.html");
const HOSTILE: &str = r#""'></title></style></svg></pre><img class=planted src=/leak onerror=parent.ran=1><script class=planted>parent.ran=1</script>`<i class=planted>`"#;

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_is_inert_even_without_the_policy() {
    let sandbox = Sandbox::new();
    populate(&sandbox, 8, HOSTILE);
    let seen =
        inspect(&sandbox, &page(&sandbox).replace("Content-Security-Policy", "Disabled"), 360);
    assert_eq!(
        [&seen["planted"], &seen["ran"], &seen["requests"]],
        [&json!(0), &json!(0), &json!([])]
    );
    assert!(seen["text"].as_str().unwrap().contains(HOSTILE));
}

#[test]
#[ignore = "needs Chromium"]
fn the_policy_would_stop_markup_that_got_through() {
    let sandbox = Sandbox::new();
    let page = page(&sandbox).replace("<main>", HOSTILE);
    let seen = inspect(&sandbox, &page, 360);
    assert_eq!(
        [&seen["planted"], &seen["ran"], &seen["requests"]],
        [&json!(3), &json!(0), &json!([])]
    );

    let seen = inspect(&sandbox, &page.replace("Content-Security-Policy", "Disabled"), 360);
    assert_eq!([&seen["ran"], &seen["requests"]], [&json!(1), &json!(["/leak"])]);
}

#[test]
#[ignore = "needs Chromium"]
fn it_is_styled_loads_nothing_and_fits_every_width() {
    let sandbox = Sandbox::new();
    populate(
        &sandbox,
        120,
        &format!("{}{}", "W".repeat(150), "必ず日付を見出しに書く。".repeat(9)),
    );
    let page = page(&sandbox);
    for width in [320, 360, 768, 1280] {
        let seen = inspect(&sandbox, &page, width);
        assert_eq!(seen["styleSheets"], 1);
        assert_eq!([&seen["overflowing"], &seen["requests"]], [&json!([]); 2], "at {width} px");
    }
}

/// What the inspector finds in `page`, and as `requests` whatever else the browser asked for.
fn inspect(sandbox: &Sandbox, page: &str, width: usize) -> Value {
    require_offline();
    let chromium = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .find_map(|it| which::which(it).ok());
    let chromium = chromium.expect("Chromium is on PATH");
    let server = Server::http("127.0.0.1:0").unwrap();
    let profile = tempfile::tempdir_in(&sandbox.root).unwrap();
    let mut command = sandbox
        .command(chromium.to_str().unwrap())
        .args(&["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"])
        .args(&["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("http://{}/", server.server_addr()));
    // Chromium's own sandbox refuses to start as root.
    if sandbox.root.metadata().unwrap().uid() == 0 {
        command = command.arg("--no-sandbox");
    }
    let inspector = INSPECTOR.replace("WIDTH", &width.to_string());
    let (output, requests) = thread::scope(|scope| {
        let requests = scope.spawn(|| serve(&server, &inspector, page));
        let output = scope.spawn(|| command.run()).join();
        server.unblock();
        (output.unwrap().success(), requests.join().unwrap())
    });
    let findings = output.stdout.split('\u{1f50e}').nth(1).expect("the inspector has run");
    let mut seen: Value = serde_json::from_str(findings).unwrap();
    seen["requests"] = json!(requests);
    seen
}

fn serve(server: &Server, inspector: &str, page: &str) -> Vec<String> {
    let mut others = Vec::new();
    for request in server.incoming_requests() {
        let body = match request.url() {
            "/" => inspector,
            "/report" => page,
            other => {
                others.push(other.to_owned());
                ""
            }
        };
        let html: Header = "Content-Type: text/html".parse().unwrap();
        request.respond(Response::from_data(body).with_header(html)).unwrap();
    }
    others
}
