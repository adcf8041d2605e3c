//! Reads a conversation exported as Markdown, with turns written `**user**:` and `**assistant**:`.
//!
//! An export rewrites every file, so ids come from the text and never from a file's time.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use skilllog_core::transcript::{Stamp, Turn, Words, Work};
use skilllog_core::{At, Result, id, observation};
use skilllog_detector::Model;

use super::{Command, Ending, Exchange, Session, Step, WORDS_CHARS, shorten};

/// With no tool calls on record the reply is all there is, so more of it is kept.
const REPLY_CHARS: usize = 1200;

/// A fence with one of these languages holds commands.
const SHELLS: [&str; 7] = ["", "bash", "console", "powershell", "sh", "shell", "zsh"];

/// The conversations directly in `folder`. Files of which none is one are in another format, which
/// is an error.
pub fn read_folder(folder: &Path) -> Result<Vec<Result<Session>>> {
    let paths = list(folder)?;
    let sessions: Vec<_> = paths.par_iter().filter_map(|path| read(path).transpose()).collect();
    if sessions.is_empty() && !paths.is_empty() {
        let cause = "no file in it has a line that opens with `**user**:`";
        return Err(io::Error::other(cause)).at("read", folder);
    }
    Ok(sessions)
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().at("read", folder)? {
        let path = entry.at("read", folder)?.path();
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) && path.is_file() {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// `None` if the file has no turn, like a README beside the conversations.
fn read(path: &Path) -> Result<Option<Session>> {
    let text = skilllog_core::file::read_text(path)?.unwrap_or_default();
    let text = if text.trim_end().contains('\n') { text } else { text.replace('\r', "\n") };
    let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut turns = split(&text);
    if turns.is_empty() {
        return Ok(None);
    }
    // The last words have no reply yet, so the conversation is still going on there.
    turns.pop_if(|(_, reply)| reply.is_empty());

    let mut exchanges: Vec<Exchange> = Vec::new();
    let mut before = Arc::new(Work::default());
    for (index, (words, reply)) in turns.iter().enumerate() {
        let after = Arc::new(Work {
            opening: vec![reply.clone()],
            closing: reply.clone(),
            ended_with_text: true,
            steps: 1,
            ..Work::default()
        });
        let turn = Turn {
            stamp: Stamp { session_id: id.clone(), ..Stamp::default() },
            words: Words { text: words.clone(), ..Words::default() },
            index,
            request: index,
            after_message: exchanges.last().map(|it| it.id.clone()),
            previous: exchanges.last().map(|it| it.words.clone()),
            before: std::mem::replace(&mut before, after.clone()),
            after,
            ..Turn::default()
        };
        let earlier = exchanges.last().and_then(|it| it.fingerprint.as_deref());
        let fingerprint = Some(fingerprint(earlier.unwrap_or_default(), words, reply));
        exchanges.push(Exchange { fingerprint, ..exchange(&turn, reply) });
    }
    Ok(Some(Session { id, folders: vec![path.to_owned()], exchanges, ..Session::default() }))
}

fn exchange(turn: &Turn, reply: &str) -> Exchange {
    let entry = observation::correction(turn);
    let steps = commands(reply);
    let calls = steps.len() + reply.lines().filter(|line| is_numbered(line)).count();
    Exchange {
        id: id::of(&[&entry.id, reply.lines().next().unwrap_or_default()]),
        size: reply.lines().count(),
        words: shorten(&turn.words.text, WORDS_CHARS),
        entry,
        is_correction: turn.index > 0 && Model::built_in().judge(turn).is_some(),
        steps,
        calls,
        closing: shorten(reply, REPLY_CHARS),
        ending: Ending::Replied,
        ..Exchange::default()
    }
}

/// White space is dropped and not folded, since Japanese is wrapped where it had none. So is a
/// rule at the end, which an indented export keeps.
fn fingerprint(earlier: &str, words: &str, reply: &str) -> String {
    let [words, reply] = [words, reply].map(|it| it.split_whitespace().collect::<String>());
    id::of(&[earlier, words.trim_end_matches('-'), reply.trim_end_matches('-')])
}

/// Each of the person's turns with the reply to it.
fn split(text: &str) -> Vec<(String, String)> {
    let mut turns: Vec<(String, String)> = Vec::new();
    let mut is_reply = false;
    for mut line in text.lines() {
        if let Some(rest) = after_speaker(line, "user") {
            turns.push(Default::default());
            (line, is_reply) = (rest, false);
        } else if let Some(rest) = after_speaker(line, "assistant") {
            (line, is_reply) = (rest, true);
        }
        if let Some((words, reply)) = turns.last_mut() {
            if is_reply { reply } else { words }.extend([line, "\n"]);
        }
    }
    // Exporters put a rule between turns, which the last one gains only when another follows.
    let tidy = |text: &str| text.trim().trim_end_matches("\n---").trim_end().to_owned();
    turns.iter().map(|(words, reply)| (tidy(words), tidy(reply))).collect()
}

fn after_speaker<'a>(line: &'a str, speaker: &str) -> Option<&'a str> {
    let (name, rest) = line.trim_start().strip_prefix("**")?.split_at_checked(speaker.len())?;
    let rest = ["**:", "**：", ":**"].iter().find_map(|mark| rest.strip_prefix(mark))?;
    name.eq_ignore_ascii_case(speaker).then_some(rest)
}

/// The lines of a reply's shell fences. Nothing says whether they were run.
fn commands(reply: &str) -> Vec<Step> {
    let reply = skilllog_core::text::redact(reply).replace("\\\n", " ");
    let fences = reply.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
    fences
        .filter(|(language, _)| SHELLS.contains(&language.trim()))
        .flat_map(|(_, code)| code.lines())
        .map(|line| Command::new(line.trim().trim_start_matches("$ "), Path::new("")))
        .filter(|command| command.program.is_some())
        .map(|command| Step::Quoted(command.text))
        .collect()
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && rest.starts_with(['.', ')'])
}
