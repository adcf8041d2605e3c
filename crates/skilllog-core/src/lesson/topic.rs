//! What an entry is about, as weighted terms, and finding the nearest earlier one.

use rustc_hash::FxHashMap;

use crate::fact::{Evidence, Signal};
use crate::text::terms::terms;

/// The weight of a word that corrections use whatever they are about. Other terms weigh 1.
const COMMON_WEIGHT: f32 = 0.2;
/// The least cosine at which two topics are the same.
const MIN_SIMILARITY: f32 = 0.45;
/// Topics that share a single specific term must be almost nothing but that term.
const MIN_SIMILARITY_ON_ONE_TERM: f32 = 0.6;
/// A diff may hold this many times a lesson's terms, and count as if it held no others.
const DIFF_ALLOWANCE: f32 = 2.0;
/// A term leads to this many of the latest topics that have it, which keeps the work linear.
/// Older ones are still found through their rarer terms.
const MAX_POSTINGS: usize = 64;

/// Distinct terms in sorted order, each with its weight.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Topic(Vec<(String, f32)>);

impl Topic {
    /// Each way in which an entry says what it is about.
    pub fn of(evidence: &Evidence) -> Vec<Self> {
        if evidence.signal == Signal::HandEdit {
            let lines = evidence.diff.iter().flat_map(|diff| diff.lines());
            let changed: Vec<&str> = lines.filter(|line| line.starts_with(['+', '-'])).collect();
            return vec![Self::of_text(&changed.join("\n"))];
        }
        let texts = [evidence.rule.as_deref(), evidence.instruction(), Some(&evidence.issue)];
        texts.into_iter().flatten().map(Self::of_text).collect()
    }

    pub fn of_text(text: &str) -> Self {
        // Two links or paths share their folders without being about the same thing.
        let words = text.split_whitespace().map(|word| match word.matches('/').count() {
            _ if word.contains("://") || word.ends_with('/') => "",
            0..=2 => word,
            _ => word.rsplit('/').next().unwrap_or(word),
        });
        let mut terms = terms(&words.collect::<Vec<_>>().join(" "));
        terms.sort_unstable();
        terms.dedup();
        Self(
            terms
                .into_iter()
                .map(|term| {
                    let weight = if is_common(&term) { COMMON_WEIGHT } else { 1.0 };
                    (term, weight)
                })
                .collect(),
        )
    }

    pub fn is_specific(&self) -> bool {
        self.specific().next().is_some()
    }

    pub fn specific(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, weight)| *weight > COMMON_WEIGHT).map(|(term, _)| term.as_str())
    }

    /// The cosine of the two, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        let shared = self
            .0
            .iter()
            .filter(|it| other.0.binary_search_by(|(term, _)| term.cmp(&it.0)).is_ok());
        shared.map(|(_, weight)| weight).sum::<f32>()
            / (self.mass() * other.mass()).sqrt().max(f32::EPSILON)
    }

    fn mass(&self) -> f32 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }
}

/// Topics by their terms, each standing for a group.
#[derive(Default)]
pub(super) struct TopicIndex {
    /// The mass and the group of each topic.
    topics: Vec<(f32, usize)>,
    postings: FxHashMap<String, Vec<u32>>,
    /// For each topic, the weight and the specific terms that it shares with the one being sought.
    shared: Vec<(f32, u32)>,
}

impl TopicIndex {
    /// Returns whether the topic says enough to be kept.
    pub fn insert(&mut self, topic: Topic, group: usize) -> bool {
        if !topic.is_specific() {
            return false;
        }
        let number = self.topics.len() as u32;
        self.topics.push((topic.mass(), group));
        self.shared.push((0.0, 0));
        for (term, _) in topic.0 {
            self.postings.entry(term).or_default().push(number);
        }
        true
    }

    /// The group that is about the same thing as one of `topics`. With `is_diff`, they may hold
    /// more besides.
    pub fn nearest(&mut self, topics: &[Topic], is_diff: bool) -> Option<usize> {
        let mut best: Option<(f32, usize)> = None;
        let mut touched = Vec::new();
        for topic in topics {
            for (term, weight) in &topic.0 {
                for &number in
                    self.postings.get(term).into_iter().flatten().rev().take(MAX_POSTINGS)
                {
                    let shared = &mut self.shared[number as usize];
                    if shared.0 == 0.0 {
                        touched.push(number as usize);
                    }
                    *shared = (shared.0 + weight, shared.1 + u32::from(*weight > COMMON_WEIGHT));
                }
            }
            let own_mass = topic.mass();
            for number in touched.drain(..) {
                let (weight, specific) = std::mem::take(&mut self.shared[number]);
                let (mass, group) = self.topics[number];
                let own_mass = if is_diff { mass.max(own_mass / DIFF_ALLOWANCE) } else { own_mass };
                let similarity = weight / (mass * own_mass).sqrt();
                let is_same = match specific {
                    0 => false,
                    1 => similarity >= MIN_SIMILARITY_ON_ONE_TERM,
                    _ => similarity >= MIN_SIMILARITY,
                };
                // The earlier group wins a tie, so a decided lesson comes before a new one.
                if is_same && best.is_none_or(|(most, first)| (similarity, first) > (most, group)) {
                    best = Some((similarity, group));
                }
            }
        }
        best.map(|(_, group)| group)
    }
}

/// Stems that say that something is wrong or wanted, but not what.
#[rustfmt::skip]
fn is_common(term: &str) -> bool {
    matches!(
        term,
        "actual" | "add" | "alway" | "anyth" | "avoid" | "back" | "bad" | "better" | "break" | "broke" | "broken"
        | "bug" | "chang" | "check" | "code" | "continu" | "correct" | "crash" | "done" | "earlier" | "ensur" | "error"
        | "ever" | "everi" | "fail" | "file" | "finish" | "first" | "fix" | "follow" | "forget" | "forgot" | "get" | "go"
        | "good" | "great" | "happen" | "hmm" | "im" | "imag" | "includ" | "incorrect" | "instead" | "issu" | "keep"
        | "know" | "last" | "like" | "look" | "make" | "mayb" | "md" | "mean" | "miss" | "need" | "never" | "new"
        | "next" | "nice" | "nope" | "note" | "noth" | "one" | "other" | "pls" | "problem" | "put" | "rather" | "read"
        | "realli" | "redact" | "redo" | "rememb" | "remov" | "revert" | "right" | "run" | "said" | "same" | "see"
        | "seem" | "show" | "skip" | "someth" | "stop" | "sure" | "take" | "thank" | "thing" | "think" | "time" | "told" | "tri"
        | "undo" | "updat" | "use" | "user" | "wait" | "want" | "way" | "well" | "went" | "whether" | "work" | "wrong" | "yeah"
        | "違" | "間違" | "直" | "修正" | "確認" | "必" | "必要" | "忘" | "使" | "今後" | "毎回" | "次" | "前" | "後" | "先" | "思"
        | "見" | "動" | "出" | "入" | "書" | "言" | "何" | "方" | "問題" | "変更" | "追加" | "更新" | "実行" | "願" | "下" | "抜"
        | "指摘" | "従" | "以前" | "完了" | "エラ" | "ファイル" | "ダメ" | "还是" | "還是" | "没有" | "沒有" | "不要" | "不对"
        | "不對" | "问题" | "解決" | "解决" | "有解" | "是沒" | "是没" | "아니" | "다시" | "해줘" | "아직" | "수정"
    )
}
