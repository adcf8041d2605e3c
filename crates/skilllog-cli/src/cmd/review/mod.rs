//! `skilllog review`: a person decides on each proposal.

mod card;
mod prompt;

use anyhow::{Context, Result};
use skilllog_core::change::Editor;
use skilllog_core::fact::{Decision, Verdict};
use skilllog_core::proposal::{Drafts, Proposal, Route, proposals};
use skilllog_core::text::one_line;
use skilllog_core::{shared_log, waiting};
use skilllog_host::{Host, count, failure, style};

use crate::{history, skill_name};

const EXAMPLES: &str = "\
Examples:
  skilllog review                       Go through the proposals one by one
  skilllog review --json                List them for a script
  skilllog review --accept 3f9a1c07b2
  skilllog review --accept 3f9a --text 'Run the migrations before the deploy.'
  skilllog review --reject 3f9a";

/// Accept, edit, reject or skip each proposal
///
/// Without a terminal it lists them. An id may be shortened while it stays unique.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Accept these proposals
    #[arg(long, value_name = "ID", num_args = 1..)]
    accept: Vec<String>,
    /// Accept every proposal that can be accepted
    #[arg(long, conflicts_with_all = ["accept", "reject"])]
    accept_all: bool,
    /// Reject these; each comes back only on twice the usual evidence
    #[arg(long, value_name = "ID", num_args = 1..)]
    reject: Vec<String>,
    /// Your own wording for the one proposal that you accept
    #[arg(long, requires = "accept", allow_hyphen_values = true)]
    text: Option<String>,
    /// Let a lesson that a hook hands over hold in every project
    #[arg(long)]
    everywhere: bool,
    /// Only this skill's proposals
    #[arg(long, value_parser = skill_name::parse)]
    skill: Option<String>,
    /// Say what would be done and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the proposals, or the decisions made, as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Accept { everywhere: bool },
    Reject,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let settings = host.settings()?;
    if !arguments.dry_run {
        Editor::finish_interrupted(&host.store()?, host.now)?;
    }
    let facts = history::load(host)?;
    let mut analysis = facts.analyze(&settings);
    if let Some(skill) = &arguments.skill {
        skill_name::warn_if_unknown(skill, &facts, host);
        analysis.ready.retain(|it| it.skill == skill);
        analysis.pending.retain(|it| it.skill == skill);
    }
    let proposals = proposals(analysis.ready, &facts);

    let answers =
        if arguments.accept_all || !arguments.accept.is_empty() || !arguments.reject.is_empty() {
            answers_given(arguments, &proposals, host)?
        } else if arguments.json {
            return host.printer.json(&proposals);
        } else if proposals.is_empty() {
            let pending = count(analysis.pending.iter().map(|it| it.evidence.len()).sum(), "entry");
            return host
                .printer
                .line(format_args!("No proposals wait. Below the threshold: {pending}."));
        } else if host.printer.is_interactive() {
            prompt::ask(proposals, host)?
        } else {
            proposals.iter().try_for_each(|it| host.printer.line(card::card(it, host)))?;
            return host.printer.line(format_args!(
                "Decide with {} or {}.",
                style::command("skilllog review --accept ID"),
                style::command("--reject ID")
            ));
        };

    let decisions = decide(&answers, arguments.dry_run, host)?;
    // Also with nothing decided, since an earlier review may have been cut short before this.
    if !arguments.dry_run && host.layout.private().exists() {
        let store = host.store()?;
        shared_log::share_decisions(&store)?;
        waiting::refresh(&store, &settings)?;
    }
    match arguments.json {
        true => host.printer.json(&decisions),
        false => report(&answers, arguments.dry_run, host),
    }
}

fn answers_given<'a>(
    arguments: &Arguments,
    proposals: &[Proposal<'a>],
    host: &Host,
) -> Result<Vec<(Proposal<'a>, Answer)>> {
    let accept = Answer::Accept { everywhere: arguments.everywhere };
    if arguments.accept_all {
        let mut answers = Vec::new();
        for proposal in proposals {
            match &proposal.route {
                Route::Blocked { reason } => host.printer.warn(one_line(&format!(
                    "{} cannot be accepted: {reason}",
                    proposal.lesson.id
                ))),
                _ => answers.push((proposal.clone(), accept)),
            }
        }
        return Ok(answers);
    }
    let mut answers: Vec<(Proposal, Answer)> = Vec::new();
    for (ids, answer) in [(&arguments.accept, accept), (&arguments.reject, Answer::Reject)] {
        for id in ids {
            let proposal = crate::prefix::find(
                proposals,
                |it| [&it.lesson.id],
                id,
                "proposal",
                "skilllog review",
            )?;
            if answers.iter().any(|(it, _)| it.lesson.id == proposal.lesson.id) {
                return Err(failure(
                    format!("{id:?} is named twice"),
                    "give each proposal one answer",
                ));
            }
            answers.push((proposal.clone(), answer));
        }
    }
    match (&arguments.text, arguments.accept.len()) {
        (None, _) => {}
        (Some(text), 1) => answers[0].0.reword(text).context("cannot use --text")?,
        _ => return Err(failure("--text words one proposal", "accept them one at a time")),
    }
    Ok(answers)
}

/// Makes every decision, or none if one of them cannot be made.
fn decide(answers: &[(Proposal, Answer)], dry_run: bool, host: &Host) -> Result<Vec<Decision>> {
    let store = host.store()?;
    let editor = (!dry_run && !answers.is_empty())
        .then(|| Editor::open(&store, "review", host.now))
        .transpose()?;
    let mut drafts = Drafts::default();
    let (mut plans, mut refusals) = (Vec::new(), Vec::new());
    for (proposal, answer) in answers {
        match *answer {
            Answer::Reject => {
                refusals.push(proposal.lesson.decide(Verdict::Refused, &proposal.text, host.now))
            }
            Answer::Accept { everywhere } => plans.push(
                drafts
                    .accept(proposal, everywhere, host.now)
                    .with_context(|| format!("cannot accept {}", proposal.lesson.id))?,
            ),
        }
    }
    let decisions = plans.iter().flat_map(|it| &it.decisions).chain(&refusals).cloned().collect();
    if let Some(mut editor) = editor {
        // The evidence must outlive its transcript, now that a decision cites it.
        skill_observer::sweep(host)?;
        editor.apply_all(plans)?;
        store.append(&refusals)?;
    }
    Ok(decisions)
}

fn report(answers: &[(Proposal, Answer)], dry_run: bool, host: &Host) -> Result<()> {
    let (accepted, rejected) =
        if dry_run { ("Would accept", "Would reject") } else { ("Accepted", "Rejected") };
    for (Proposal { lesson, route, .. }, answer) in answers {
        let (id, skill) = (&lesson.id, lesson.skill);
        host.printer.line(one_line(&match (answer, route) {
            (Answer::Reject, _) => format!("{rejected} {id} for {skill}."),
            (_, Route::File { path }) => {
                format!("{accepted} {id} into {}", host.layout.abbreviate(path))
            }
            _ => format!("{accepted} {id}, for the hook to hand over when {skill} runs."),
        }))?;
    }
    if answers.is_empty() {
        host.printer.line("Nothing was changed.")?;
    } else if !dry_run && answers.iter().any(|(_, answer)| *answer != Answer::Reject) {
        host.printer
            .line(format_args!("To take that back, run {}.", style::command("skilllog undo")))?;
    }
    Ok(())
}
