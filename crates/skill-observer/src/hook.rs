//! The SessionEnd hook. Whatever happens it prints nothing; it records how it ended instead.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use serde::Deserialize;
use skilllog_core::job::Job;
use skilllog_core::observation::Resolver;
use skilllog_core::transcript::history;
use skilllog_detector::Model;
use skilllog_host::hook::{self, REINSTALL};
use skilllog_host::{Host, failure};

use crate::facts::{Facts, Saved};
use crate::observe::observe_in_parts;
use crate::reading::lock;

#[derive(Deserialize)]
struct Payload {
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
}

/// `argument` is a mistake in the hook's entry. It is reported, but costs no session.
pub fn run(argument: Option<OsString>) {
    if hook::is_inside_harvester() {
        return;
    }
    let Ok(host) = Host::from_environment() else { return };
    // If not even the failure can be recorded, `doctor` notices the missing runs.
    let _ = host.job(Job::Observer, || {
        let message = hook::quietly(|| observe_session(&host))?;
        match argument {
            None => Ok(message),
            Some(argument) => Err(failure(format!("unknown argument {argument:?}"), REINSTALL)),
        }
    });
}

fn observe_session(host: &Host) -> Result<String> {
    let payload = hook::payload()?;
    let Some(path) = locate(payload, host)? else {
        return Ok("the session left no transcript".to_owned());
    };
    let (store, model) = (host.store()?, Model::built_in());
    let resolver = Resolver::new(&host.layout);
    let saves = Mutex::new(Vec::new());
    let save = |facts: Facts| {
        let saved = facts.save(&store);
        lock(&saves).push(saved);
    };
    observe_in_parts(&path, &resolver, &model, save)?;
    for entry in history::list(&history::subagent_folder(&path)).0 {
        // A subagent's file that cannot be read is left to the sweep, which reports it.
        let _ = observe_in_parts(&entry.path, &resolver, &model, save);
    }
    let mut total = Saved::default();
    for saved in lock(&saves).drain(..) {
        let Saved { runs, corrections } = saved?;
        total.runs += runs;
        total.corrections += corrections;
    }
    Ok(total.to_string())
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
