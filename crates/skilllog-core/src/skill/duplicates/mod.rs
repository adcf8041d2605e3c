//! Finds skills that say the same thing, and descriptions that compete for the same requests.
//!
//! Skills are compared by the cosine of their TF-IDF vectors, once for name and description and
//! once for the body. Only shared words count, so a translation is not found.

#[cfg(test)]
mod tests;
mod vectors;

use rayon::prelude::*;

use super::catalog::short_name;
use crate::text::terms::terms;
use vectors::Vectors;

/// From this overall similarity two skills are near-duplicates.
const DUPLICATE: f32 = 0.35;
/// The same for variants, such as `restore-mysql-dump` and `restore-postgres-dump`.
const DUPLICATE_VARIANT: f32 = 0.65;
/// From this similarity of name and description two skills compete.
const COMPETING: f32 = 0.45;

/// Only this much of a body is compared: it says what a long skill is about, and bounds the cost.
const BODY_BYTES: usize = 2000;

/// What is compared of a skill.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// The file after its frontmatter.
    pub body: &'a [u8],
}

/// Each part is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// Of name and description.
    pub description: f32,
    pub body: f32,
    are_variants: bool,
}

impl Similarity {
    /// A geometric mean, so that neither shared boilerplate nor a shared subject is enough alone.
    /// Only descriptions that are nearly the same need no help from the bodies.
    pub fn overall(self) -> f32 {
        (self.description * self.body).sqrt().max(self.description.powi(3))
    }

    pub fn is_duplicate(self) -> bool {
        self.overall() >= if self.are_variants { DUPLICATE_VARIANT } else { DUPLICATE }
    }

    pub fn competes(self) -> bool {
        self.description >= COMPETING
    }
}

/// Two skills, by their positions in the input. `first` is the lower.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub first: usize,
    pub second: usize,
    pub similarity: Similarity,
}

/// Every pair that is a duplicate or competes, the most similar first.
pub fn pairs(skills: &[Text]) -> Vec<Pair> {
    let index = Index::new(skills);
    let mut pairs: Vec<Pair> = (0..skills.len())
        .into_par_iter()
        .flat_map_iter(|second| {
            let earlier = index.against_earlier(second).enumerate();
            earlier
                .filter(|(_, similarity)| similarity.is_duplicate() || similarity.competes())
                .map(move |(first, similarity)| Pair { first, second, similarity })
        })
        .collect();
    pairs.sort_by(|a, b| b.similarity.overall().total_cmp(&a.similarity.overall()));
    pairs
}

/// How similar `candidate` is to each of `skills`, in their order.
pub fn compare<'a>(candidate: Text<'a>, skills: &[Text<'a>]) -> Vec<Similarity> {
    Index::new(&[skills, &[candidate]].concat()).against_earlier(skills.len()).collect()
}

struct Index<'a> {
    skills: &'a [Text<'a>],
    descriptions: Vectors,
    bodies: Vectors,
}

impl<'a> Index<'a> {
    fn new(skills: &'a [Text]) -> Self {
        let (descriptions, bodies): (Vec<_>, Vec<_>) = skills
            .par_iter()
            .map(|skill| {
                let name = short_name(skill.name);
                let body = &skill.body[..skill.body.len().min(BODY_BYTES)];
                let description = format!("{name} {}", skill.description);
                (subject_terms(&description), subject_terms(&String::from_utf8_lossy(body)))
            })
            .unzip();
        Self { skills, descriptions: Vectors::new(&descriptions), bodies: Vectors::new(&bodies) }
    }

    fn against_earlier(&self, skill: usize) -> impl Iterator<Item = Similarity> {
        let descriptions = self.descriptions.cosines_with_earlier(skill);
        let both = descriptions.into_iter().zip(self.bodies.cosines_with_earlier(skill));
        both.zip(self.skills).map(move |((description, body), other)| {
            let plain = Similarity { description, body, are_variants: false };
            let are_variants = plain.is_duplicate() && are_variants(&self.skills[skill], other);
            Similarity { are_variants, ..plain }
        })
    }
}

/// Whether the names differ in one word after the verb, and each description is about its own.
fn are_variants(a: &Text, b: &Text) -> bool {
    let [words_a, words_b] = [a, b].map(|it| short_name(it.name).split('-').collect::<Vec<_>>());
    let differences: Vec<_> = words_a.iter().zip(&words_b).filter(|(a, b)| a != b).collect();
    let [(word_a, word_b)] = differences[..] else { return false };
    let mentions = |skill: &Text, word: &str| skill.description.to_lowercase().contains(word);
    let is_about = |skill, own, other| mentions(skill, own) && !mentions(skill, other);
    words_a.len() == words_b.len()
        && words_a[0] == words_b[0]
        && is_about(a, word_a, word_b)
        && is_about(b, word_b, word_a)
}

/// The terms of `text` without those that any skill has, which a small library cannot reveal.
fn subject_terms(text: &str) -> Vec<String> {
    let mut terms = terms(text);
    #[rustfmt::skip]
    terms.retain(|term| !matches!(
        term.as_str(),
        "use" | "skill" | "user" | "ask" | "want" | "need" | "say" | "trigger" | "procedur"
        | "pitfal" | "verif" | "step" | "使" | "使用" | "場合" | "時" | "際" | "スキル" | "ユーザ"
        | "手順" | "注意" | "意点" | "落" | "穴" | "検証" | "確認"
    ));
    terms
}
