//! What a home holds, in a form that does not depend on when or how often a command ran.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::common::{Node, Sandbox, Tree, tree};

const PRIVATE: &str = ".claude/skilllog";
const TEMPORARY: [&str; 2] = [".skilllog-tmp-", ".scratch-"];
/// These come from the time of the run, or from how many runs there were.
const VOLATILE_KEYS: [&str; 5] = ["id", "timestamp", "batch", "sequence", "steps"];
/// A changelog's ledger has the time in it.
static INSTANT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"T[0-9:.]{12}Z").unwrap());
/// It moves on with each harvest, also with one that has nothing to send.
const WATERMARK: &str = ".harvest-watermark";
/// A second harvest rightly refuses the skill that the first one saved.
const MAY_GROW: &str = "harvest-refusals.jsonl";

#[derive(Default)]
pub struct State {
    /// Skills, settings and all else that a person sees.
    files: Tree,
    /// The lines of the store and the shared logs.
    facts: BTreeSet<(PathBuf, String)>,
    /// Every version of a file that a change went through.
    images: BTreeSet<String>,
    /// What only a run that is under way may have.
    unfinished: Vec<String>,
    /// What is wrong at any moment.
    broken: Vec<String>,
}

impl State {
    pub fn of(sandbox: &Sandbox) -> Self {
        let mut state = Self::default();
        let crontab = Node::File { mode: 0, text: sandbox.read(sandbox.root.join("crontab")) };
        state.files.insert("crontab".into(), crontab);
        for (path, mut node) in tree(&sandbox.home) {
            if let Node::File { text, .. } = &mut node
                && text.starts_with("# Skill improvements")
            {
                *text = INSTANT.replace_all(text, "").into_owned();
            }
            let name = path.to_str().unwrap();
            let Some(text) = text(&node) else {
                state.files.insert(path, node);
                continue;
            };
            let is_json = name.ends_with(".json") || name.ends_with(WATERMARK);
            if is_json && serde_json::from_str::<Value>(text).is_err() {
                state.broken.push(format!("{name} is torn"));
            }
            if TEMPORARY.iter().any(|it| name.contains(it)) || name.ends_with("journal.json") {
                state.unfinished.push(format!("{name} was left behind"));
            } else if ["/.git/", "/.snapshots/", WATERMARK].iter().any(|it| name.contains(it)) {
                continue;
            } else if name.ends_with(".jsonl") && !name.starts_with(".claude/projects") {
                state.read_facts(&path, text);
            } else if path.starts_with(Path::new(PRIVATE).join("undo")) {
                state.images.insert(text.to_owned());
            } else if !path.starts_with(PRIVATE) || name.ends_with("settings.toml") {
                state.files.insert(path, node);
            }
        }
        state
    }

    /// What is lost or torn, given where the run began and where it would have ended.
    pub fn damage(&self, before: &Self, after: &Self) -> Vec<String> {
        let mut damage = self.broken.clone();
        let holds = |state: &Self, node: &Node| state.files.values().any(|it| it == node);
        for (path, node) in &self.files {
            // The manifest and the index follow the skills through every step.
            let is_whole = holds(before, node)
                || holds(after, node)
                || text(node).is_some_and(|text| after.images.iter().any(|it| is_in(text, it)))
                || path.ends_with("plugin.json")
                || path.ends_with("skill-index/SKILL.md")
                    && text(node).is_some_and(|it| it.ends_with(")\n"));
            damage.extend((!is_whole).then(|| format!("{} is torn: {node:?}", path.display())));
        }
        for (path, node) in &before.files {
            let is_lost = !holds(self, node)
                && (holds(after, node)
                    || after.files.contains_key(path) && !self.files.contains_key(path));
            damage.extend(is_lost.then(|| format!("{} is lost", path.display())));
        }
        let lost = before.facts.intersection(&after.facts).filter(|it| !self.facts.contains(it));
        damage.extend(lost.map(|fact| format!("{fact:?} is lost")));
        damage
    }

    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = String> {
        let paths: BTreeSet<_> = self.files.keys().chain(other.files.keys()).collect();
        let files = paths.into_iter().filter_map(|path| {
            let (found, expected) = (self.files.get(path), other.files.get(path));
            (found != expected).then(|| format!("{}: {found:?} for {expected:?}", path.display()))
        });
        let missing = other.facts.difference(&self.facts).map(|it| format!("no {it:?}"));
        let extra = self.facts.difference(&other.facts).filter(|it| !it.0.ends_with(MAY_GROW));
        let facts = missing.chain(extra.map(|it| format!("an extra {it:?}")));
        files.chain(facts).chain(self.unfinished.iter().chain(&self.broken).cloned())
    }

    fn read_facts(&mut self, path: &Path, text: &str) {
        let mut counts = BTreeMap::<_, usize>::new();
        for line in text.split_inclusive('\n') {
            let Ok(Value::Object(mut fact)) = serde_json::from_str(line) else {
                let list =
                    if line.ends_with('\n') { &mut self.broken } else { &mut self.unfinished };
                list.push(format!("{} has the torn line {line}", path.display()));
                continue;
            };
            *counts.entry(line).or_default() += 1;
            fact.retain(|key, _| !VOLATILE_KEYS.contains(&key.as_str()));
            self.facts.insert((path.to_owned(), Value::Object(fact).to_string()));
        }
        let repeated = counts.into_iter().filter(|(_, count)| *count > 1);
        self.broken.extend(repeated.map(|(line, _)| format!("{} repeats {line}", path.display())));
    }
}

fn text(node: &Node) -> Option<&str> {
    match node {
        Node::File { text, .. } => Some(text),
        Node::Link(_) => None,
    }
}

/// Whether `text` is this undo image, or one of those in this pack.
fn is_in(text: &str, image: &str) -> bool {
    image == text || !text.is_empty() && image.contains(&format!("{}\n{text}", text.len()))
}
