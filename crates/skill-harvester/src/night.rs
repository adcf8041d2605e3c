//! One night's harvest: makes the calls, acts on each valid answer, and only then moves on.

use std::collections::BTreeSet;
use std::env;

use anyhow::Result;
use skilllog_core::facts::Facts;
use skilllog_core::job::{self, Job};
use skilllog_core::settings::Settings;
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;
use skilllog_host::{Hint, Host, failure};

use crate::answer::Answer;
use crate::backlog::Backlog;
use crate::call::Call;
use crate::candidate::{self, Outcome};
use crate::client::{Client, Failure, Fault};
use crate::prompt::Library;
use crate::queue::Queue;
use crate::refusal::Refusal;
use crate::report::Report;
use crate::review;
use crate::setbacks::Setbacks;
use crate::watermark::Watermark;

/// Harvests, and says what it did. `retry` ignores the wait after failures and all setting aside.
pub fn harvest(
    host: &Host,
    store: &Store,
    settings: &Settings,
    retry: bool,
    as_json: bool,
) -> Result<String> {
    let mut setbacks = Setbacks::load(&host.layout)?;
    if retry {
        setbacks.forgive();
    }
    if let Some(end) = setbacks.waiting_until(host.now) {
        return Err(waiting(host, store, end));
    }
    let backlog = Backlog::gather(store, settings, &setbacks, host.now)?;
    let mut queue = Queue::new(backlog.digests, &setbacks, &settings.harvester)?;
    let mut night = Night {
        host,
        store,
        settings,
        watermark: backlog.watermark,
        setbacks,
        report: Report { set_aside: backlog.skipped.set_aside, ..Report::default() },
    };
    let result = night.work_through(&mut queue, backlog.facts.as_ref());
    night.setbacks.end_run(result.is_ok(), host.now);
    let result = result.and(night.setbacks.save(&host.layout));
    let result = result.and_then(|()| match backlog.errors.into_iter().next() {
        Some(error) => Err(error).hint("all else was harvested; check that path"),
        None => Ok(()),
    });
    let waiting: BTreeSet<&str> = queue.waiting().map(|it| &*it.session.id).collect();
    let report = Report { waiting: waiting.len(), ..night.report };

    // Nothing is printed before the work is done, so a closed pipe cannot cut it short.
    let printed = if as_json {
        host.printer.json(&report)
    } else {
        let summary = result.is_ok().then(|| report.summary());
        report
            .lines(&host.layout)
            .into_iter()
            .chain(summary)
            .try_for_each(|it| host.printer.line(it))
    };
    result.and(printed).map(|()| report.summary())
}

/// The failure stays in view while the harvester waits.
fn waiting(host: &Host, store: &Store, end: Timestamp) -> anyhow::Error {
    const OPENING: &str = "waiting after repeated failures";
    let last = job::last(store, Job::Harvester).filter(|it| !it.ok);
    if let Some(last) = last.as_ref().filter(|it| it.message.starts_with(OPENING)) {
        return failure(&last.message, last.hint.clone().unwrap_or_default());
    }
    let (cause, hint) = last.map(|it| (it.message, it.hint)).unwrap_or_default();
    let (hour, minute, _) = end.local(host.offset).to_hms();
    let retry = "`skill-harvester --retry` does not wait";
    failure(
        format!("{OPENING}, until {hour}:{minute:02}: {cause}"),
        hint.map_or(retry.to_owned(), |hint| format!("{hint}; {retry}")),
    )
}

struct Night<'a> {
    host: &'a Host,
    store: &'a Store,
    settings: &'a Settings,
    watermark: Watermark,
    setbacks: Setbacks,
    report: Report,
}

impl Night<'_> {
    /// The error is that of the call that ended the night, or else of the first that failed.
    fn work_through(&mut self, queue: &mut Queue, facts: Option<&Facts>) -> Result<()> {
        let layout = &self.host.layout;
        let cap = self.settings.harvester.max_new_skills;
        let mut result = Ok(());
        let mut is_in_doubt = false;
        while queue.waiting().next().is_some() && (cap == 0 || self.report.saved() < cap) {
            // Each call sees the skills that the earlier ones made.
            let mut library = Library::load(layout, self.settings, facts)?;
            let Some(call) = queue.next_call(&mut library, cap - self.report.saved()) else {
                break;
            };
            let client = Client::find(layout, &self.settings.harvester, env::vars_os().collect())?;
            self.report.calls += 1;
            self.report.bytes += call.bytes();
            let outcome = client.ask(&call.prompt).and_then(|answer| {
                let acted = self.act(&call, &answer, &library);
                acted.map_err(|error| Failure { fault: Fault::Unknown, error })
            });
            let Err(Failure { fault, error }) = outcome else {
                self.setbacks.clear(&call.sessions(), self.host.now);
                continue;
            };
            self.report.failed_calls += 1;
            if fault != Fault::Service {
                self.setbacks.blame(&call.sessions(), self.host.now);
            }
            match fault {
                Fault::Input => {}
                // One more call tells a session that hangs the client from a client that hangs.
                Fault::Unknown if !is_in_doubt => is_in_doubt = true,
                Fault::Unknown | Fault::Service => return Err(error),
            }
            result = result.and(Err(error));
        }
        if result.is_ok() && self.watermark != Watermark::load(layout)? {
            self.watermark.save(layout)?;
        }
        result
    }

    /// Every write here may be repeated, so a run that is killed before the last one loses nothing.
    fn act(&mut self, call: &Call, answer: &Answer, library: &Library) -> Result<()> {
        let now = self.host.now;
        let reviewed = review::record(self.store, call, answer, library, now)?;
        self.report.evidence.extend(reviewed.entries);

        let mut refusals = reviewed.refusals;
        let declined = answer.refusals.iter();
        refusals.extend(
            declined.map(|it| Refusal::new(&it.topic, &it.reason, call.turn(&it.turn), now)),
        );
        refusals.extend(answer.misfits.iter().map(|it| {
            let turn = it.turn.as_ref().and_then(|label| call.turn(label));
            Refusal::new(&it.place, "it does not fit the schema", turn, now)
        }));
        let mut unfinished = BTreeSet::new();
        let cap = self.settings.harvester.max_new_skills;
        for candidate in &answer.skills {
            match candidate::offer(
                candidate,
                call,
                self.report.saved() < cap,
                self.store,
                self.host,
            )? {
                Outcome::Created(skill) => self.report.created.push(skill),
                Outcome::Revived(skill) => self.report.revived.push(skill),
                Outcome::Deferred(turns) if cap > 0 => {
                    self.report.deferred += 1;
                    unfinished.extend(turns.iter().map(|turn| &turn.session.id));
                }
                Outcome::Deferred(turns) => {
                    let reason = "`max_new_skills` is 0";
                    refusals.push(Refusal::new(
                        &candidate.name,
                        reason,
                        turns.first().copied(),
                        now,
                    ));
                }
                Outcome::Refused(refusal) => refusals.push(refusal),
            }
        }
        self.store.append(&refusals)?;
        self.report.refusals.extend(refusals);

        let finished = call.digests.iter().filter(|it| !unfinished.contains(&it.session.id));
        finished.flat_map(|it| it.exchanges()).for_each(|it| self.watermark.answered.add(it));
        self.watermark.save(&self.host.layout)
    }
}
