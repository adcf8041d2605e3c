//! Turns a lesson's evidence into one line that reads as an instruction to the agent.
//!
//! Reviewed wording comes first, then what a person wrote in a manual entry, then an instruction
//! found in the typed words. Words that hold none are quoted, never guessed at.

mod english;
mod files;
mod japanese;
#[cfg(test)]
mod tests;

use super::demand::Demand;
use super::topic::Topic;
use super::{Lesson, is_worded};
use crate::fact::{Category, Evidence, Source};
use crate::skill::section::MAX_LESSON_CHARS;
use crate::text::{excerpt, inert, is_japanese, one_line, redact};

/// Typed words beyond this many characters are left out, by whole sentences where possible.
const MAX_TYPED_CHARS: usize = 240;
/// The wording is chosen among this many of the latest entries.
const MAX_CANDIDATES: usize = 12;

pub(super) fn text(lesson: &Lesson) -> String {
    let worded = || lesson.evidence.iter().copied().filter(|it| is_worded(it));
    let latest: Vec<&Evidence> = worded().rev().take(MAX_CANDIDATES).collect();
    let text = manual(worded())
        .or_else(|| reviewed(&latest))
        .or_else(|| files::reminder(&latest))
        .unwrap_or_else(|| typed(&latest, lesson.category));
    // Escaping can lengthen the line, so it may have to be cut more than once.
    let lines = (1..=4)
        .rev()
        .map(|quarters| inert::line(&excerpt(&redact(&text), MAX_LESSON_CHARS * quarters / 4)));
    lines.into_iter().find(|line| line.chars().count() <= MAX_LESSON_CHARS).unwrap_or_default()
}

/// Manual entries share a lesson by category alone, so each different one gets its sentence.
fn manual<'a>(evidence: impl Iterator<Item = &'a Evidence>) -> Option<String> {
    let mut said: Vec<Demand> = Vec::new();
    let mut text = String::new();
    for entry in evidence.filter(|it| it.source == Source::Manual) {
        let sentence = manual_sentence(entry);
        let demand = Demand::of(&sentence);
        if !text.contains(&sentence) && !said.iter().any(|it| demand.is_within(it)) {
            said.push(demand);
            append(&mut text, &sentence);
        }
        if text.chars().count() > MAX_LESSON_CHARS {
            break;
        }
    }
    Some(text).filter(|text| !text.is_empty())
}

/// A correction that was logged by hand is an instruction already, and is not reworded.
pub(super) fn manual_sentence(entry: &Evidence) -> String {
    match entry.rule.as_deref().or(entry.instruction()) {
        Some(words) => finish(&files::without_mentions(words)),
        None => {
            instructions_in(&entry.issue).unwrap_or_else(|| warning(&entry.issue, entry.category))
        }
    }
}

/// The rule that the nightly review gave most often, or else last.
fn reviewed(latest: &[&Evidence]) -> Option<String> {
    let rules = || latest.iter().filter_map(|it| it.rule.as_deref());
    rules().rev().max_by_key(|rule| rules().filter(|other| other == rule).count()).map(finish)
}

/// The entry that is most like the others, preferring one that holds an instruction.
fn typed(latest: &[&Evidence], category: Category) -> String {
    let topics: Vec<Topic> = latest.iter().map(|it| Topic::of_text(&it.issue)).collect();
    let candidates = latest.iter().zip(&topics).map(|(entry, topic)| {
        let likeness: f32 = topics.iter().map(|other| topic.similarity(other)).sum();
        let instruction = instructions_in(&entry.issue);
        let rank = (
            instruction.is_some(),
            entry.reusable,
            (likeness * 100.0) as u32,
            topic.specific().count(),
        );
        (rank, instruction.unwrap_or_else(|| warning(&entry.issue, category)))
    });
    candidates.max().map(|(_, text)| text).unwrap_or_default()
}

/// The sentences of `words` that tell the agent what to do, if they make sense by themselves,
/// and those that make an exception to them.
pub(super) fn instructions_in(words: &str) -> Option<String> {
    let mut text = String::new();
    let mut has_order = false;
    for sentence in sentences(words) {
        let order = instruction(sentence).filter(|it| {
            has_order || !(english::leans_on_context(it) || japanese::leans_on_context(it))
        });
        match order {
            Some(order) if text.chars().count() + order.chars().count() > MAX_TYPED_CHARS => break,
            Some(order) => {
                append(&mut text, &order);
                has_order = true;
            }
            None if english::is_exception(sentence) || japanese::is_exception(sentence) => {
                append(&mut text, &finish(&files::without_mentions(sentence)));
            }
            None => {}
        }
    }
    has_order.then_some(text)
}

fn instruction(sentence: &str) -> Option<String> {
    let rewrite = if is_japanese(sentence) { japanese::instruction } else { english::instruction };
    let sentence = files::without_mentions(trim_end(sentence));
    rewrite(&sentence).filter(|it| Topic::of_text(it).is_specific()).map(|it| finish(&it))
}

/// For words that only describe the fault, or give an order in a language that we cannot reword.
fn warning(words: &str, category: Category) -> String {
    let words = excerpt(&files::without_mentions(words), MAX_TYPED_CHARS);
    let quote = trim_end(&words);
    let stop = words[quote.len()..].chars().find(|&c| "?？…".contains(c));
    if is_japanese(quote) {
        let opening = if category == Category::MissingStep { "完了前に、" } else { "" };
        return format!(
            "{opening}「{quote}{}」という以前の指摘を踏まえること。",
            String::from_iter(stop)
        );
    }
    let opening = if category == Category::MissingStep { "Before finishing, heed" } else { "Heed" };
    let stop = String::from_iter(stop.or(full_stop(quote)));
    format!("{opening} this earlier correction: \"{quote}{stop}\"")
}

/// Unicode's sentence rules do not fit here: they need capitals, and they split `a != b`.
pub(super) fn sentences(words: &str) -> impl Iterator<Item = &str> {
    let ends = words.char_indices().filter_map(|(at, c)| {
        let (before, after) = words.split_at(at + c.len_utf8());
        let is_stop = ".!?".contains(c) && after.starts_with(' ') && !before[..at].ends_with(' ');
        let goes_on = || {
            let is_list_number = matches!(last_word(before).as_bytes(), [b'1'..=b'9', b'.'])
                && words.split_whitespace().any(|it| it == "1.");
            is_list_number
                || ends_in_path(before)
                || ["e.g.", "i.e.", "vs."].iter().any(|it| before.ends_with(it))
        };
        ((is_stop && !goes_on()) || "。！？\n".contains(c)).then_some(before.len())
    });
    let mut start = 0;
    let pieces =
        ends.chain([words.len()]).map(move |end| &words[std::mem::replace(&mut start, end)..end]);
    pieces.map(|it| it.trim().trim_start_matches("- ")).filter(|it| !it.is_empty())
}

fn last_word(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or_default()
}

/// The dots in `git add .` and `go test ./...` are no punctuation.
fn ends_in_path(text: &str) -> bool {
    let word = last_word(text);
    matches!(word, "." | "..")
        || (word.ends_with('.') && word.trim_end_matches('.').ends_with("./"))
}

fn trim_end(sentence: &str) -> &str {
    let sentence = sentence.trim_end().trim_end_matches(":)").trim_end_matches(";)");
    if ends_in_path(sentence) {
        return sentence;
    }
    sentence.trim_end_matches(|c: char| c.is_whitespace() || ".,;:!?…。、！？".contains(c))
}

/// One capital at the start, and one full stop at the end.
fn finish(sentence: &str) -> String {
    let sentence = one_line(trim_end(sentence));
    let stop = String::from_iter(full_stop(&sentence));
    let first_word = sentence.split(' ').next().unwrap_or_default().trim_end_matches(',');
    let is_plain_word = first_word.chars().all(|c| c.is_lowercase() || c == '\'');
    let mut rest = sentence.chars();
    match rest.next() {
        Some(first) if is_plain_word => format!("{}{}{stop}", first.to_uppercase(), rest.as_str()),
        _ => format!("{sentence}{stop}"),
    }
}

/// None where a path or a quotation already ends in one.
fn full_stop(sentence: &str) -> Option<char> {
    let inner = sentence.trim_end_matches(['"', '\'', '”', '」']);
    if inner.ends_with(['.', '!', '?', '。', '！', '？']) {
        return None;
    }
    let is_wide = |c: char| c >= '\u{3000}' && !('가'..='힣').contains(&c);
    Some(if sentence.ends_with(is_wide) { '。' } else { '.' })
}

fn append(text: &mut String, sentence: &str) {
    if !text.is_empty() && !text.ends_with('。') {
        text.push(' ');
    }
    text.push_str(sentence);
}
