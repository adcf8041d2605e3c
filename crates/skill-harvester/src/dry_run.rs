//! Shows what the next run would send. It calls nothing and writes nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};
use skilllog_core::settings::Settings;
use skilllog_core::text::{excerpt, printable};
use skilllog_host::{Host, count, style};

use crate::backlog::{Backlog, Skipped};
use crate::call::{Call, kilobytes};
use crate::digest::Digest;
use crate::prompt::{self, Library};
use crate::queue::Queue;
use crate::setbacks::Setbacks;

/// A longer path is cut in the output.
const PATH_CHARS: usize = 200;

pub fn show(host: &Host, settings: &Settings, retry: bool, as_json: bool) -> Result<()> {
    let mut setbacks = Setbacks::load(&host.layout)?;
    if retry {
        setbacks.forgive();
    }
    let backlog = Backlog::gather(&host.store()?, settings, &setbacks, host.now)?;
    for error in backlog.errors {
        host.printer.warn(format_args!("{:#}", anyhow::Error::from(error)));
    }
    let mut queue = Queue::new(backlog.digests, &setbacks, &settings.harvester)?;
    let mut library = Library::load(&host.layout, settings, backlog.facts.as_ref())?;
    let new_skills = settings.harvester.max_new_skills;
    let calls: Vec<Call> =
        std::iter::from_fn(|| queue.next_call(&mut library, new_skills)).collect();
    let bytes: usize = calls.iter().map(Call::bytes).sum();
    let sent = || calls.iter().flat_map(|call| &call.digests);
    let waiting = sessions(queue.waiting());

    if as_json {
        return host.printer.json(&json!({
            "sessions": sessions(sent()),
            "bytes": bytes,
            "model": settings.harvester.model,
            "system_prompt": prompt::SYSTEM,
            "schema": prompt::schema(),
            "calls": calls.iter().map(call_json).collect::<Value>(),
            "waiting": waiting,
            "skipped": backlog.skipped,
            "transcript_bytes": backlog.bytes_read,
            "digest_bytes": sent().chain(queue.waiting()).map(|it| it.text.len()).sum::<usize>(),
        }));
    }

    for (call, number) in calls.iter().zip(1..) {
        host.printer.line(style::heading(format!(
            "Call {number}: {}, {}",
            count(call.sessions().len(), "session"),
            kilobytes(call.bytes())
        )))?;
        host.printer.line(printable(&call.prompt))?;
    }
    let folders = [Some(host.layout.projects()), settings.harvester.conversations.clone()];
    let folders =
        folders.iter().flatten().map(|it| excerpt(&host.layout.abbreviate(it), PATH_CHARS));
    host.printer.line(match calls.len() {
        0 => format!("Nothing new to send in {}.", folders.collect::<Vec<_>>().join(" or ")),
        calls => format!(
            "Would send {} in {}, {} with the instructions.",
            count(sessions(sent()).len(), "session"),
            count(calls, "call"),
            kilobytes(bytes)
        ),
    })?;
    if !waiting.is_empty() {
        host.printer
            .line(format!("Left for later nights: {}.", count(waiting.len(), "session")))?;
    }
    describe(&backlog.skipped).map_or(Ok(()), |line| host.printer.line(line))
}

fn sessions<'a>(digests: impl Iterator<Item = &'a Digest>) -> BTreeSet<&'a str> {
    digests.map(|digest| digest.session.id.as_str()).collect()
}

fn call_json(call: &Call) -> Value {
    json!({ "sessions": call.sessions(), "bytes": call.bytes(), "prompt": call.prompt })
}

fn describe(skipped: &Skipped) -> Option<String> {
    let reasons = [
        (skipped.no_trigger, "with no trigger"),
        (skipped.automated, "automated"),
        (skipped.active, "still going on"),
        (skipped.excluded, "excluded"),
        (skipped.forgotten, "forgotten"),
        (skipped.set_aside, "set aside after failures"),
    ];
    let given = reasons.iter().filter(|(number, _)| *number > 0);
    let parts: Vec<String> = given.map(|(number, reason)| format!("{number} {reason}")).collect();
    (!parts.is_empty()).then(|| format!("Skipped: {}.", parts.join(", ")))
}
