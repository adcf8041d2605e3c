//! Finds phrases that do a known job in a conversation, such as objecting or apologizing, in seven languages.
//!
//! The phrases are listed in `training/*.cues`, and reach the detector as a table inside the weights.

use std::collections::BTreeMap;

use crate::table::{self, Cell, Table, combine};
use crate::tokens::{COMMA, END, START, Token, tokenize};

macro_rules! classes {
    ($(#[$doc:meta])* $name:ident { $($class:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($class),* }

        impl $name {
            pub const NAMES: &[&str] = &[$(stringify!($class)),*];
        }

        impl From<$name> for Classes {
            fn from(class: $name) -> Self {
                Self(1 << class as u32)
            }
        }
    };
}

classes! {
    /// The sections of `person.cues`.
    Person {
        No, Wrong, Still, Fails, Error, Problem, Absent, Omitted, Forbid, Unwanted, Instead, Undo,
        Remove, Revise, Excess, Dislike, WhyYou, Why, Told, YouDid, Should, Leading, But, Hesitate,
        Angry, Again, Rule, Custom, Damage, Reminder, Only, Tried, Yes, Praise, Proceed, Ship, Task,
        Inquire, Check, ThirdParty, OwnSlip, IDid, Suggest, Form, Looks, Process, Use, Negation,
        Standing, Personal, Ban, Repeated, Appeal, Supposed, Aside, Harmless,
        ForNow,
    }
}

classes! {
    /// The sections of `agent.cues`.
    Agent {
        Concede, Apology, Confess, Catch, Point, Idea, Realise, Ack, Cause, Debug, Repair, Retract,
        Promise, Fault, Complaint, Report, Request, Glad, Routine, Done, TryIt, Offer, Choice,
        Review, Outage,
    }
}

/// A set of the classes of one lexicon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classes(u64);

impl Classes {
    pub fn has(self, class: impl Into<Self>) -> bool {
        self.0 & class.into().0 != 0
    }

    /// How many of `classes` are in the set.
    pub fn count<C: Into<Self> + Copy>(self, classes: &[C]) -> usize {
        classes.iter().filter(|class| self.has(**class)).count()
    }

    pub fn any<C: Into<Self> + Copy>(self, classes: &[C]) -> bool {
        self.count(classes) > 0
    }

    /// Adds `other`, and returns the position of each class that is new.
    pub(crate) fn add(&mut self, other: Self) -> impl Iterator<Item = usize> + use<> {
        let mut new = other.0 & !self.0;
        self.0 |= new;
        std::iter::from_fn(move || {
            let position = (new != 0).then(|| new.trailing_zeros() as usize)?;
            new &= new - 1;
            Some(position)
        })
    }
}

/// A phrase that was found, as a range of tokens.
pub(crate) struct Cue {
    pub classes: Classes,
    pub first: usize,
    pub last: usize,
}

/// Maps each phrase to its classes, and each start of a phrase to no class.
#[derive(Clone, Copy)]
pub struct Lexicon<'a>(Table<'a>);

impl<'a> Lexicon<'a> {
    pub fn new(cells: &'a [Cell]) -> Option<Self> {
        Table::new(cells).filter(|table| table.width() == 2).map(Self)
    }

    /// The longest phrase at each position, unless it lies inside an earlier one.
    pub(crate) fn find(self, tokens: &[Token]) -> impl Iterator<Item = Cue> {
        let mut covered = 0;
        (0..tokens.len()).filter(move |&first| self.may_start(&tokens[first..])).filter_map(
            move |first| {
                let cue = self.longest(tokens, first).filter(|cue| cue.last >= covered)?;
                covered = cue.last + 1;
                Some(cue)
            },
        )
    }

    /// The classes of all phrases in `text`.
    pub fn classes(self, text: &str) -> Classes {
        Classes(self.find(&tokenize(text)).fold(0, |all, cue| all | cue.classes.0))
    }

    /// Whether `tokens` are one or more phrases of `classes` and nothing else but commas and sentence ends.
    pub(crate) fn covers(self, tokens: &[Token], classes: &[Person]) -> bool {
        let is_filler = |token: &Token| [START, END, COMMA].contains(&token.key);
        let mut next = 0;
        for cue in self.find(tokens) {
            if !cue.classes.any(classes)
                || !tokens[next.min(cue.first)..cue.first].iter().all(is_filler)
            {
                return false;
            }
            next = cue.last + 1;
        }
        next > 0 && tokens[next..].iter().all(is_filler)
    }

    /// Half of all words open some phrase, so a branch on that would often be guessed wrong. This
    /// looks at two tokens without one, and is seldom true.
    #[inline(always)]
    fn may_start(self, tokens: &[Token]) -> bool {
        let [first, second, ..] = tokens else { return true };
        let key = combine(0, first.key);
        (self.0.cells(key) != [Cell::default(); 2]) | self.0.contains(combine(key, second.key))
    }

    fn longest(self, tokens: &[Token], first: usize) -> Option<Cue> {
        let (mut key, mut longest) = (0, None);
        for (last, token) in tokens.iter().enumerate().skip(first) {
            key = combine(key, token.key);
            let Some(&[low, high]) = self.0.row(key) else { break };
            let classes =
                u64::from(u32::from_le_bytes(high)) << 32 | u64::from(u32::from_le_bytes(low));
            if classes != 0 {
                longest = Some(Cue { classes: Classes(classes), first, last });
            }
        }
        longest
    }
}

#[derive(Debug, thiserror::Error)]
#[error("line {0} of the cues is not in a known class")]
pub struct UnknownClass(usize);

/// Turns the text of a `.cues` file whose classes are `names` into the cells of a [`Lexicon`].
pub fn compile(source: &str, names: &[&str]) -> Result<Vec<Cell>, UnknownClass> {
    let mut phrases = BTreeMap::<u32, u64>::new();
    let mut class = None;
    for (line, number) in source.lines().map(str::trim).zip(1..) {
        if let Some(name) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            class = names.iter().position(|known| *known == name);
        } else if !line.is_empty() && !line.starts_with('#') {
            let class = class.ok_or(UnknownClass(number))?;
            for phrase in line.split('|') {
                let mut key = 0;
                for token in phrase_keys(phrase.trim()) {
                    key = combine(key, token);
                    phrases.entry(key).or_default();
                }
                phrases.entry(key).and_modify(|classes| *classes |= 1 << class);
            }
        }
    }
    let row = |classes: u64| classes.to_le_bytes().as_chunks().0.to_vec();
    Ok(table::build(2, &phrases.into_iter().map(|(key, classes)| (key, row(classes))).collect()))
}

fn phrase_keys(phrase: &str) -> impl Iterator<Item = u32> {
    let (opens, closes) = (phrase.starts_with('^'), phrase.ends_with('$'));
    tokenize(phrase.trim_matches(['^', '$']))
        .into_iter()
        .map(|token| token.key)
        .filter(move |key| (*key != START || opens) && (*key != END || closes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &[Person]) {
        let source =
            "[No]\n^ no\n[Problem]\nproblem | 問題\n[Praise]\nno problem | ^ no problem | 問題ない";
        let cells = compile(source, Person::NAMES).unwrap();
        let classes = Lexicon::new(&cells).unwrap().classes(text);
        let mut found = vec![Person::No, Person::Problem, Person::Praise];
        found.retain(|class| classes.has(*class));
        assert_eq!(found, expected, "{text}");
    }

    #[test]
    fn a_longer_phrase_hides_the_ones_inside_it() {
        check("No problem!", &[Person::Praise]);
        check("問題ないです", &[Person::Praise]);
        check("Hm. No, 問題です", &[Person::No, Person::Problem]);
        check("there is no cache", &[]);
    }

    #[test]
    fn an_unknown_class_is_refused() {
        let error = compile("[Nope]\nnope", Person::NAMES).unwrap_err();
        assert_eq!(error.to_string(), "line 2 of the cues is not in a known class");
    }
}
