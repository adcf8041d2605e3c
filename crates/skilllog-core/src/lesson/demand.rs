//! What an instruction asks for, to tell a repeat of it from another demand on the same topic.

use super::topic::Topic;

/// Each of these turns an instruction around, so "do not skip the tests" asks for the tests.
#[rustfmt::skip]
const NEGATIVES: &[&str] = &[
    "not", "no", "never", "don", "dont", "shouldn", "without", "stop", "avoid", "forget", "skip", "omit", "remove", "delete",
    "drop", "exclude", "leave out",
];
const JAPANESE_NEGATIVES: &[&str] =
    &["ない", "ずに", "禁止", "不要", "やめ", "忘れ", "省", "消", "削除", "外す"];

pub(super) struct Demand {
    topic: Topic,
    is_ban: bool,
}

impl Demand {
    pub fn of(instruction: &str) -> Self {
        let words = instruction.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        let words = format!(" {words} ");
        let english = NEGATIVES.iter().map(|it| words.matches(&format!(" {it} ")).count());
        let japanese = JAPANESE_NEGATIVES.iter().map(|it| instruction.matches(it).count());
        let is_ban = english.chain(japanese).sum::<usize>() % 2 == 1;
        Self { topic: Topic::of_text(instruction), is_ban }
    }

    /// Whether this asks for nothing that `other` does not.
    pub fn is_within(&self, other: &Self) -> bool {
        self.is_ban == other.is_ban && self.topic.is_specific() && self.names_no_more_than(other)
    }

    /// Whether one asks for just what the other forbids.
    pub fn opposes(&self, other: &Self) -> bool {
        self.is_ban != other.is_ban
            && self.names_no_more_than(other)
            && other.names_no_more_than(self)
    }

    fn names_no_more_than(&self, other: &Self) -> bool {
        self.topic.specific().all(|term| other.topic.specific().any(|it| it == term))
    }
}
