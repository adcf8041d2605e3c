//! What the model returns, in the shape of `prompt/schema.json`. None of it is trusted.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use skilllog_core::fact::{Category, Severity};

#[derive(Debug)]
pub struct Answer {
    pub corrections: Vec<Correction>,
    /// The labels of flagged turns that correct no run.
    pub dismissals: Vec<String>,
    pub skills: Vec<Candidate>,
    pub additions: Vec<Addition>,
    pub refusals: Vec<Refused>,
    pub misfits: Vec<Misfit>,
}

impl Answer {
    /// Reads each item by itself, so that one outside the schema costs no other.
    ///
    /// `None` if it is no answer at all: a list is no list, or one is missing and no item fits.
    pub fn read(value: &Value) -> Option<Self> {
        let mut reader = Reader { value, misfits: Vec::new(), has_item: false, lacks_list: false };
        let answer = Self {
            corrections: reader.list("corrections")?,
            dismissals: reader.list("dismissals")?,
            skills: reader.list("skills")?,
            additions: reader.list("additions")?,
            refusals: reader.list("refusals")?,
            misfits: reader.misfits,
        };
        (reader.has_item || !reader.lacks_list).then_some(answer)
    }
}

struct Reader<'a> {
    value: &'a Value,
    misfits: Vec<Misfit>,
    has_item: bool,
    lacks_list: bool,
}

impl Reader<'_> {
    fn list<T: DeserializeOwned>(&mut self, name: &str) -> Option<Vec<T>> {
        let mut items = Vec::new();
        if self.value[name].is_null() {
            self.lacks_list = true;
            return Some(items);
        }
        for (item, number) in self.value[name].as_array()?.iter().zip(1..) {
            match T::deserialize(item) {
                Ok(item) => items.push(item),
                // The parser's message is not kept, since it may quote a session.
                Err(_) => self.misfits.push(Misfit {
                    place: format!("item {number} of `{name}`"),
                    turn: item["turn"].as_str().or(item["turns"][0].as_str()).map(str::to_owned),
                }),
            }
        }
        self.has_item |= !items.is_empty();
        Some(items)
    }
}

/// An item that does not fit the schema.
#[derive(Debug)]
pub struct Misfit {
    pub place: String,
    pub turn: Option<String>,
}

/// A turn that corrects a run.
#[derive(Debug, Deserialize)]
pub struct Correction {
    pub turn: String,
    pub run: String,
    pub category: Category,
    pub severity: Severity,
    pub reusable: bool,
    pub rule: String,
}

/// A new skill.
#[derive(Debug, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub description: String,
    pub procedure: String,
    pub pitfalls: String,
    pub verification: String,
    pub turns: Vec<String>,
}

/// New knowledge about a skill that exists.
#[derive(Debug, Deserialize)]
pub struct Addition {
    pub skill: String,
    pub turn: String,
    pub category: Category,
    pub rule: String,
}

/// Something that the model chose not to make a skill of.
#[derive(Debug, Deserialize)]
pub struct Refused {
    pub topic: String,
    pub turn: String,
    pub reason: String,
}
