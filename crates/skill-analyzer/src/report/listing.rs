//! A list of proposals, each with where it goes and the words behind it.

use anyhow::Result;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use skilllog_core::fact::{Evidence, Scope, Signal};
use skilllog_core::facts::Facts;
use skilllog_core::proposal::{Proposal, Route};
use skilllog_core::text::{excerpt, one_line};
use skilllog_host::{Host, count, style, wrap};

use crate::changelog::{date_of, kind_name};

/// The latest entries of a lesson that are quoted. The others are counted.
const MAX_QUOTES: usize = 3;
/// A quotation is cut to about two lines.
const MAX_QUOTE_CHARS: usize = 130;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Listing {
    json: Box<RawValue>,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub length: usize,
}

impl Listing {
    /// `place` says where the proposal at an index goes.
    pub fn new(
        proposals: &[Proposal],
        host: &Host,
        place: impl Fn(usize) -> String,
    ) -> Result<Self> {
        let mut blocks = Vec::new();
        let mut last = None;
        for (at, proposal) in proposals.iter().enumerate() {
            let (skill, scope) = (proposal.lesson.skill, proposal.lesson.scope);
            let mut block = describe(proposal, host);
            if last.replace((skill, scope, &proposal.route))
                != Some((skill, scope, &proposal.route))
            {
                let place = style::dim(wrap(&one_line(&place(at)), "  ", "  "));
                block = format!("{}\n{place}\n{block}", style::heading(one_line(skill)));
            }
            blocks.push(block);
        }
        Ok(Self { json: to_raw_value(proposals)?, text: blocks.join("\n\n"), length: blocks.len() })
    }
}

fn describe(proposal: &Proposal, host: &Host) -> String {
    let lesson = &proposal.lesson;
    let mut lines = vec![
        style::good(wrap(&proposal.text, "  + ", "    ")),
        format!(
            "    {}  {}, {} severity, from {}{}",
            style::accent(&lesson.id),
            kind_name(proposal.kind()),
            lesson.severity,
            count(lesson.votes, "run"),
            if lesson.was_refused { ", refused before" } else { "" },
        ),
    ];
    if proposal.in_pull_request {
        lines.push("    This is already in a pull request.".to_owned());
    }
    let hidden = lesson.evidence.len().saturating_sub(MAX_QUOTES);
    lines.extend(lesson.evidence[hidden..].iter().map(|entry| quote(entry, host)));
    if hidden > 0 {
        lines.push(format!("    and {}", count(hidden, "earlier correction")));
    }
    lines.join("\n")
}

fn quote(entry: &Evidence, host: &Host) -> String {
    let date = date_of(entry, host.offset);
    let words = excerpt(&entry.issue, MAX_QUOTE_CHARS);
    let words = if entry.signal == Signal::HandEdit { words } else { format!("\"{words}\"") };
    let first = format!("    {date:10}  ");
    wrap(&words, &first, &" ".repeat(first.len()))
}

/// Why a proposal was not added here, and what becomes of it.
pub fn place(proposal: &Proposal, facts: &Facts) -> String {
    let name = |path| facts.layout().abbreviate(path);
    let is_here = |project| facts.here().is_some_and(|here| here.main == project);
    match (&proposal.route, proposal.lesson.scope) {
        (Route::Blocked { reason }, _) => format!("Cannot be added: {reason}."),
        (Route::Hook { reason }, _) => {
            format!(
                "Not edited, as {reason}. Once accepted, it is handed over when the skill runs."
            )
        }
        (Route::File { path }, Scope::Project(project)) if is_here(project.as_path()) => {
            format!("Not tracked by git: {}", name(path))
        }
        (Route::File { .. }, Scope::Project(project)) => {
            format!("In another project: {}", name(project))
        }
        (Route::File { path }, Scope::Auto) => format!("Auto skill: {}", name(path)),
        (Route::File { path }, _) => format!("Personal skill: {}", name(path)),
    }
}
