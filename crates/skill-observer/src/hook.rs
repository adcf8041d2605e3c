//! The SessionEnd hook. Whatever happens it prints nothing; it records how it ended instead.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context, Result};
use serde::Deserialize;
use skilllog_core::job::Job;
use skilllog_core::transcript::history;
use skilllog_detector::Model;
use skilllog_host::{Hint, Host, failure};

use crate::observe;

/// After this long without a whole payload the hook gives up, and leaves the session to a sweep.
const PAYLOAD_DEADLINE: Duration = Duration::from_secs(2);

const REINSTALL: &str = "run `skilllog init` to repair the hook, then `skill-observer sweep`";

#[derive(Deserialize)]
struct Payload {
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
}

/// `argument` is a mistake in the hook's entry. It is reported, but costs no session.
pub fn run(argument: Option<OsString>) {
    if env::var_os("SKILLLOG_HARVESTING").is_some() {
        return;
    }
    panic::set_hook(Box::new(|_| {}));
    let Ok(host) = Host::from_environment() else { return };
    // If not even the failure can be recorded, `doctor` notices the missing runs.
    let _ = host.job(Job::Observer, || {
        let message = panic::catch_unwind(AssertUnwindSafe(|| observe_session(&host)))
            .unwrap_or_else(|_| Err(failure("the observer crashed", "please report this bug")))?;
        match argument {
            None => Ok(message),
            Some(argument) => Err(failure(format!("unknown argument {argument:?}"), REINSTALL)),
        }
    });
}

fn observe_session(host: &Host) -> Result<String> {
    let payload = read_payload().context("cannot read the hook's input").hint(REINSTALL)?;
    let Some(path) = locate(payload, host)? else {
        return Ok("the session left no transcript".to_owned());
    };
    let model = Model::built_in();
    let (mut facts, _) = observe(&path, &host.layout, &model)?;
    // A subagent's file that cannot be read must not cost the session. A sweep reports it.
    for entry in history::list(&history::subagent_folder(&path)).0 {
        if let Ok((found, _)) = observe(&entry.path, &host.layout, &model) {
            facts.extend(found);
        }
    }
    Ok(facts.save(&host.store()?)?.to_string())
}

/// Reads one JSON value. The client may leave stdin open, so this cannot wait for its end.
fn read_payload() -> Result<Payload> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        sender
            .send(Payload::deserialize(&mut serde_json::Deserializer::from_reader(
                io::stdin().lock(),
            )))
            .is_ok()
    })?;
    Ok(receiver.recv_timeout(PAYLOAD_DEADLINE).context("none came in time")??)
}

/// In a worktree the payload's path can be wrong, and the file can have moved.
fn locate(payload: Payload, host: &Host) -> Result<Option<PathBuf>> {
    match (payload.transcript_path.map(|path| host.layout.expand(&path)), payload.session_id) {
        (Some(path), _) if path.try_exists().unwrap_or(true) => Ok(Some(path)),
        (_, Some(session_id)) => Ok(history::find(&host.layout.projects(), &session_id)?),
        (Some(_), None) => Ok(None),
        (None, None) => Err(failure("the hook's input names no session", REINSTALL)),
    }
}
