//! Describes how a person's words arrived and what the agent did just before and after them.

use skilllog_core::observation::file_name;
use skilllog_core::transcript::{Action, Arrival, Effect, Turn, Work, head};

use super::{Adder, Keys, Passage, Signal, Source, WORDS_HEAD_BYTES, replies, tokens};
use crate::tokens::tokenize;

/// Only this many calls on each side of the words are described one by one.
const NEAR_CALLS: usize = 5;
/// Two commands that agree in this many first bytes are the same command.
const COMMAND_BYTES: usize = 25;

pub(super) fn add(signals: &mut Vec<Signal>, turn: &Turn, words: &[Passage], closing: &Passage) {
    let (before, after) = (&*turn.before, &*turn.after);
    let mut add = Adder::new(signals, Source::Arrival);
    add.flag("typed while the agent worked", turn.words.arrival == Arrival::Queued);
    add.flag("a comment on a refused call", turn.words.arrival == Arrival::Refusal);
    add.flag("a comment on an approved call", turn.words.arrival == Arrival::Approval);
    add.flag("the agent was stopped", before.interrupted);
    add.flag("a call was refused", before.refused);

    add.source = Source::Context;
    add.flag("has an image", turn.words.images > 0);
    add.count("turns so far", turn.index.min(60), 20);
    add.flag("the agent was in mid-work", !before.ended_with_text);
    add.flag("a skill was under way", before.run.is_some());
    add.count("length of the agent's message", before.closing.len().min(3000), 60);
    add.count("length of the reply", replies(turn).next().map_or(0, str::len), 60);
    add.flag("no reply", replies(turn).next().is_none());
    add.flag("the agent thought first", !after.thinking.is_empty());
    add.count("calls before", before.calls, 20);
    add.count("calls after", after.calls, 20);
    add.flag("no call before", before.calls == 0);
    add.flag("no call after", after.calls == 0);

    let (made, remade) = (edits(&before.actions), edits(&after.actions));
    let reworks = |action: &Action| made.contains(&&*action.target);
    add.flag("files were edited before", !made.is_empty());
    add.flag("files are edited after", !remade.is_empty());
    add.flag("the same files are edited again", remade.iter().any(|path| made.contains(path)));
    add.flag("other files are edited", remade.iter().any(|path| !made.contains(path)));
    add.flag("the agent goes straight back to a file", after.actions.first().is_some_and(reworks));
    add.flag(
        "the agent edits at once",
        after.actions.first().is_some_and(|action| action.effect == Effect::Edit),
    );
    add.flag("a file that is named gets edited", names_any(words[0].text, &remade));
    let reruns = commands(after)
        .take(NEAR_CALLS)
        .any(|command| commands(before).any(|earlier| earlier == command));
    add.flag("a command is run again", reruns);
    add_calls(&mut add, before.actions.iter().rev(), |(name, _)| name);
    add_calls(&mut add, after.actions.iter(), |(_, name)| name);

    let subject = Keys::subject(tokens(words));
    let previous = turn.previous.as_deref().unwrap_or_default();
    let previous_subject = Keys::subject(&tokenize(head(previous, WORDS_HEAD_BYTES / 2)));
    add.flag("the same words again", previous == turn.words.text);
    add.amount("echoes the previous words", subject.share_in(&previous_subject));
    add.amount("echoes the agent's message", subject.share_in(&Keys::subject(&closing.tokens)));
}

/// What a call is named before the words and after them.
type Names = (&'static str, &'static str);

fn add_calls<'a>(
    add: &mut Adder,
    actions: impl Iterator<Item = &'a Action>,
    pick: fn(Names) -> &'static str,
) {
    let mut names: Vec<_> = actions.take(NEAR_CALLS).map(|action| pick(describe(action))).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().for_each(|name| add.flag(name, true));
}

fn describe(action: &Action) -> Names {
    match action.effect {
        Effect::Command if undoes(&action.target) => {
            ("had just undone something", "then undoes something")
        }
        Effect::Command if ships(action) => ("had just committed", "then commits"),
        Effect::Command if action.target.contains("gh ") => {
            ("had just used GitHub", "then uses GitHub")
        }
        Effect::Command => ("had just run a command", "then runs a command"),
        Effect::Edit if action.is_write => ("had just written a file", "then writes a file"),
        Effect::Edit => ("had just edited", "then edits"),
        Effect::Read => ("had just read", "then reads"),
        Effect::Skill => ("had just loaded a skill", "then loads a skill"),
        Effect::Delegate => ("had just delegated", "then delegates"),
        Effect::Question => ("had just offered choices", "then offers choices"),
        Effect::Plan => ("had just shown a plan", "then shows a plan"),
        Effect::Other => ("had just used another tool", "then uses another tool"),
    }
}

fn undoes(command: &str) -> bool {
    runs(command, "git ", &["revert", "reset", "restore"])
        || runs(command, "gh pr ", &["edit"])
        || command.contains("--amend")
        || command.contains("rm ")
}

/// Whether the call hands finished work over.
pub(super) fn ships(action: &Action) -> bool {
    action.effect == Effect::Command
        && (runs(&action.target, "git ", &["commit", "push", "add"])
            || runs(&action.target, "gh pr ", &["create", "merge"]))
}

/// Whether `program` is followed by one of `verbs` anywhere in `command`.
fn runs(command: &str, program: &str, verbs: &[&str]) -> bool {
    command.contains(program)
        && command
            .split(program)
            .skip(1)
            .any(|rest| verbs.iter().any(|verb| rest.starts_with(verb)))
}

pub(super) fn edits(actions: &[Action]) -> Vec<&str> {
    actions
        .iter()
        .filter(|action| action.effect == Effect::Edit)
        .map(|action| &*action.target)
        .collect()
}

fn names_any(text: &str, paths: &[&str]) -> bool {
    text.contains('.')
        && paths
            .iter()
            .map(|path| file_name(path))
            .any(|name| !name.is_empty() && text.contains(name))
}

fn commands(work: &Work) -> impl Iterator<Item = &str> {
    let commands = work.actions.iter().filter(|action| action.effect == Effect::Command);
    commands.map(|action| head(&action.target, COMMAND_BYTES))
}
