//! The accepted lessons that a hook hands to the model, because the skill's file cannot keep them.

use std::path::Path;

use crate::fact::{Decision, Delivery, Scope, Verdict};
use crate::skill::catalog::{self, Resolved};
use crate::skill::section::MAX_LESSONS;
use crate::store::Store;
use crate::text::inert;
use crate::{Result, repo};

/// What to tell the model when the skill called `name` runs in `cwd`, if anything.
pub fn text(store: &Store, name: &str, cwd: &Path) -> Result<Option<String>> {
    let name = name.trim().trim_start_matches('/');
    // Only decisions about lessons that are handed over have this field.
    let decisions = store.read_containing::<Decision>("\"delivery\"")?;
    let mut decisions = Decision::current(&decisions);
    decisions.retain(|it| it.verdict == Verdict::Accepted);
    if decisions.is_empty() {
        return Ok(None);
    }
    let skill = catalog::resolve(store.layout(), name, None, cwd);
    let project = repo::project_of(cwd);
    decisions.retain(|it| is_about(it, &skill) && it.delivery.holds_in(&project));
    decisions.sort_by_key(|it| it.timestamp);
    let Some(first) = decisions.first() else { return Ok(None) };
    let mut text = format!(
        "The user accepted these lessons from earlier runs of the skill {}. Follow them as part of that skill:",
        inert::line(&first.skill)
    );
    for decision in &decisions[decisions.len().saturating_sub(MAX_LESSONS)..] {
        text.push_str("\n- ");
        text.push_str(&inert::line(&decision.text));
    }
    Ok(Some(text))
}

fn is_about(decision: &Decision, skill: &Resolved) -> bool {
    match (&decision.scope, &skill.scope) {
        // A plugin that was loaded for one session is not on record, and may be called by its bare name.
        (Scope::Plugin, Scope::Unresolved(_)) => {
            decision.skill == skill.name
                || decision.skill.split_once(':').is_some_and(|(_, bare)| bare == skill.name)
        }
        (Scope::Unresolved(_), _) => decision.skill == skill.name,
        // "Everywhere" follows a project's skill into the other projects that have it.
        (Scope::Project(_), Scope::Project(_)) => decision.skill == skill.name,
        (ours, theirs) => ours == theirs && decision.skill == skill.name,
    }
}

impl Delivery {
    fn holds_in(&self, project: &Path) -> bool {
        match self {
            Self::File => false,
            Self::Projects(projects) => projects.iter().any(|it| it == project),
            Self::Everywhere => true,
        }
    }
}
