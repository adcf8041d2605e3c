//! One proposal as a person sees it: the diff, and the words behind it.

use similar::{ChangeTag, TextDiff};
use skilllog_core::change::Edit;
use skilllog_core::fact::{Evidence, Signal, Source};
use skilllog_core::proposal::{Drafts, Proposal, Route};
use skilllog_core::text::{excerpt, one_line};
use skilllog_host::{Host, count, style, wrap};

/// Earlier entries are only counted; `--json` has them all.
const MAX_ENTRIES: usize = 6;
const QUOTE_CHARS: usize = 300;
const CONTEXT_CHARS: usize = 76;

/// Ends with an empty line.
pub fn card(proposal: &Proposal, host: &Host) -> String {
    let lesson = &proposal.lesson;
    let mut lines = vec![format!(
        "{} {} {}",
        style::accent(&lesson.id),
        style::heading(one_line(lesson.skill)),
        style::dim(format_args!(
            "({}) {}, {}, {}",
            one_line(&lesson.scope.place()),
            lesson.category,
            lesson.severity,
            count(lesson.votes, "run")
        )),
    )];
    let added = || style::good(wrap(&one_line(&proposal.text), "  + ", "    "));
    let aside = |text: String| style::dim(wrap(&one_line(&text), "  ", "  "));
    match &proposal.route {
        Route::File { path } => {
            lines.push(style::dim(format_args!("  {}", one_line(&host.layout.abbreviate(path)))));
            lines.extend(diff(proposal, host).unwrap_or_else(|| vec![added()]));
        }
        Route::Hook { reason } => {
            lines.extend([aside(format!("A hook will hand this over, since {reason}.")), added()])
        }
        Route::Blocked { reason } => {
            lines.extend([aside(format!("This cannot be accepted: {reason}.")), added()])
        }
    }
    let hidden = lesson.evidence.len().saturating_sub(MAX_ENTRIES);
    if hidden > 0 {
        lines.push(aside(format!("{} before these:", count(hidden, "entry"))));
    }
    lines.extend(lesson.evidence[hidden..].iter().map(|it| quote(it, host)));
    if lesson.was_refused {
        lines.push(aside("You refused this before; these entries are new.".to_owned()));
    }
    lines.join("\n") + "\n"
}

fn diff(proposal: &Proposal, host: &Host) -> Option<Vec<String>> {
    let plan = Drafts::default().accept(proposal, false, host.now).ok()?;
    let Edit::Write { before: Some(before), after: Some(after), .. } = plan.edits.first()? else {
        return None;
    };
    let (before, after) = (String::from_utf8_lossy(before), String::from_utf8_lossy(after));
    let diff = TextDiff::from_lines(&*before, &*after);
    let ops = diff.grouped_ops(2).concat();
    let lines = ops.iter().flat_map(|op| diff.iter_changes(op)).map(|change| match change.tag() {
        ChangeTag::Equal => {
            style::dim(format!("    {}", excerpt(change.value(), CONTEXT_CHARS)).trim_end())
        }
        ChangeTag::Insert => style::good(wrap(&one_line(change.value()), "  + ", "    ")),
        ChangeTag::Delete => style::bad(wrap(&one_line(change.value()), "  - ", "    ")),
    });
    Some(lines.collect())
}

fn quote(entry: &Evidence, host: &Host) -> String {
    let date = if entry.timestamp.is_unknown() {
        "undated".to_owned()
    } else {
        entry.timestamp.date(host.offset).to_string()
    };
    let words = excerpt(&entry.issue, QUOTE_CHARS);
    let words = match (entry.signal, entry.source) {
        (Signal::HandEdit, _) => words,
        (_, Source::Manual) => format!("logged \"{words}\""),
        _ => format!("\"{words}\""),
    };
    wrap(&format!("{} {words}", style::dim(date)), "  ", "             ")
}
