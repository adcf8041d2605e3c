//! Plans the changes that a person asks for by name. Nothing here writes.

use std::path::Path;

use anyhow::Result;
use skilllog_core::auto::{AutoSkill, UNLISTED_KEY};
use skilllog_core::change::{Edit, Plan};
use skilllog_core::skill::catalog::{AUTO_PREFIX, BUNDLED};
use skilllog_core::skill::frontmatter;
use skilllog_core::text::one_line;
use skilllog_host::failure;

use crate::library::Library;
use crate::merge;
use crate::plan::Action;
use crate::proposal::command;
use crate::skill::{PINNED_KEY, State};

/// Changes that build on each other.
#[derive(Debug, Default)]
pub(crate) struct Request {
    pub plans: Vec<Plan>,
    /// What holds once they are made, or why there are none.
    pub outcome: String,
}

pub(crate) fn pin(library: &mut Library, name: &str) -> Result<Request> {
    let at = find_unarchived(library, name)?;
    let skill = &mut library.skills[at];
    let mut plans = Vec::new();
    if !skill.is_pinned {
        plans.push(skill.rewrite("pin", skill.with(PINNED_KEY, "true")));
    }
    if skill.state == State::Stale {
        plans.push(skill.take(Action::Activate, &mut library.archive));
    }
    if skill.standing.is_unlisted_for_room {
        plans.push(skill.take(Action::Relist, &mut library.archive));
    }
    Ok(Request { plans, outcome: format!("{} is pinned.", skill.name) })
}

pub(crate) fn unpin(library: &mut Library, name: &str) -> Result<Request> {
    let at = find_unarchived(library, name)?;
    let skill = &mut library.skills[at];
    let after = frontmatter::remove(&skill.source.bytes, PINNED_KEY);
    let plans = skill.is_pinned.then(|| skill.rewrite("unpin", after)).into_iter().collect();
    Ok(Request { plans, outcome: format!("{} is not pinned.", skill.name) })
}

pub(crate) fn archive(library: &mut Library, name: &str) -> Result<Request> {
    let at = find(library, name)?;
    let skill = &mut library.skills[at];
    let plan = (!skill.is_archived()).then(|| skill.take(Action::Archive, &mut library.archive));
    let outcome = format!("{} is in the archive.", skill.name);
    Ok(Request { plans: plan.into_iter().collect(), outcome })
}

pub(crate) fn restore(library: &mut Library, name: &str) -> Result<Request> {
    let skill = &library.skills[find(library, name)?];
    if skill.is_archived() {
        require_free(library, &library.layout.auto_skills().join(&skill.source.name))?;
    }
    if skill.state != State::Active || skill.is_typed_only {
        let plans = vec![skill.source.plan_restore(&library.layout)];
        return Ok(Request { plans, outcome: format!("{} is active and listed.", skill.name) });
    }
    if let Some(copy) = library.skills.iter().find(|it| it.name == skill.name && it.is_archived()) {
        let archive = command(&["archive", &skill.name]);
        let restore = command(&["restore", &copy.source.numbered_name()]);
        return Err(failure(
            format_args!("{} is active, and another version is in the archive", skill.name),
            format!("to swap them, run `{archive}` and then `{restore}`"),
        ));
    }
    Ok(Request { plans: Vec::new(), outcome: format!("{} is active already.", skill.name) })
}

/// Adds what only `name` says to `into`, and then archives it.
pub(crate) fn merge(library: &mut Library, name: &str, into: &str) -> Result<Request> {
    let (from, to) = (find_unarchived(library, name)?, find_unarchived(library, into)?);
    let Ok([source, target]) = library.skills.get_disjoint_mut([from, to]) else {
        return Err(failure("a skill cannot be merged into itself", "name two different skills"));
    };
    let archiving = source.take(Action::Archive, &mut library.archive);
    let has_files = source.source.folder.read_dir().is_ok_and(|files| files.count() > 1);
    let files = match archiving.edits.first() {
        Some(Edit::Move { to, .. }) if has_files => Some(library.layout.abbreviate(to)),
        _ => None,
    };
    let merged = merge::merged(&target.source.bytes, &source.source, files.as_deref())?;
    let mut plans = Vec::new();
    let mut outcome = format!("{} is in the archive", source.name);
    if merged == target.source.bytes {
        outcome += &format!("; {} says all that it said.", target.name);
    } else {
        plans.push(target.rewrite(&format!("merge in {}", source.name), merged));
        let file = library.layout.abbreviate(&target.source.file);
        outcome += &format!(", and what it adds is in {file}.");
    }
    plans.push(archiving);
    Ok(Request { plans, outcome })
}

/// Moves a skill among the hand-written ones, without the keys that the curator goes by.
pub(crate) fn promote(library: &mut Library, name: &str) -> Result<Request> {
    let at = find_unarchived(library, name)?;
    let short_name = library.skills[at].source.name.clone();
    let to = library.layout.skills().join(&short_name);
    require_free(library, &to)?;
    if BUNDLED.contains(&short_name.as_str())
        || library.others.iter().any(|(other, _)| other.name == short_name)
    {
        return Err(failure(
            format_args!("a personal skill called {short_name} would hide another of that name"),
            "rename the auto skill's folder first",
        ));
    }
    let skill = &mut library.skills[at];
    let unlisted = skill.standing.is_unlisted_for_room.then_some(UNLISTED_KEY);
    let keys = ["author", "status", PINNED_KEY].into_iter().chain(unlisted);
    let after =
        keys.fold(skill.source.bytes.clone(), |bytes, key| frontmatter::remove(&bytes, key));
    let mut plan = skill.rewrite("promote", after);
    let place = library.layout.abbreviate(&to);
    plan.edits.push(Edit::Move { from: skill.source.folder.clone(), to });
    Ok(Request { plans: vec![plan], outcome: format!("/{short_name} is yours, in {place}.") })
}

/// The skill in the auto folder, or else its latest copy in the archive. `NAME~2` picks a copy.
fn find(library: &Library, name: &str) -> Result<usize> {
    let name = name.trim_matches('/');
    let name = name.strip_prefix(AUTO_PREFIX).unwrap_or(name);
    let answers = |it: &AutoSkill| it.name == name || it.is_archived && it.numbered_name() == name;
    if let Some(at) = library.skills.iter().position(|skill| answers(&skill.source)) {
        return Ok(at);
    }
    let name = format!("{AUTO_PREFIX}{name}");
    let is_other = library.others.iter().any(|(other, _)| other.name == name);
    let name = one_line(&name);
    Err(match is_other {
        true => failure(
            format_args!("{name} is not the curator's to change"),
            "the curator takes only skills that have `author: auto` and are not links",
        ),
        false => failure(format_args!("there is no {name}"), "`skill-curator list` shows them all"),
    })
}

fn find_unarchived(library: &Library, name: &str) -> Result<usize> {
    let at = find(library, name)?;
    let skill = &library.skills[at];
    if skill.is_archived() {
        let hint = format!("run `{}` first", command(&["restore", &skill.name]));
        return Err(failure(format_args!("{} is archived", one_line(&skill.name)), hint));
    }
    Ok(at)
}

fn require_free(library: &Library, path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    let path = library.layout.abbreviate(path).into();
    Err(skilllog_core::Error::Occupied { path }.into())
}
