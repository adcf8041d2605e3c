//! A lesson that is ready, the way it can reach the model, and the change that accepts it.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::change::{Edit, Plan};
use crate::fact::{Category, Delivery, Evidence, Scope, Severity, Verdict};
use crate::facts::Facts;
use crate::lesson::Lesson;
use crate::repo::Repo;
use crate::shared_log::Publisher;
use crate::skill::catalog::{self, Access};
use crate::skill::section::{self, Kind, MAX_LESSON_CHARS, Refusal};
use crate::text::{inert, redact};
use crate::timestamp::Timestamp;
use crate::{At, skill};

/// Words each lesson and finds its route.
pub fn proposals<'a>(lessons: Vec<Lesson<'a>>, facts: &Facts) -> Vec<Proposal<'a>> {
    let of_one_skill = |lessons: &[Lesson<'a>]| {
        let route = route(&lessons[0], facts);
        let repo = repository(&lessons[0], &route, facts);
        let publisher = repo.as_ref().map(|repo| Publisher::new(facts.layout(), repo));
        let propose = |lesson: &Lesson<'a>| {
            let text = facts.layout().without_home(&lesson.text());
            let in_pull_request = facts.is_in_pull_request(lesson);
            let mut proposal =
                Proposal { text, route: route.clone(), lesson: lesson.clone(), in_pull_request };
            if let Some(publisher) = &publisher
                && let Err(refusal) = proposal.reword(&publisher.text(&proposal.text))
            {
                proposal.route = Route::Blocked { reason: refusal.to_string() };
            }
            proposal
        };
        lessons.iter().map(propose).collect::<Vec<_>>()
    };
    lessons
        .par_chunk_by(|a, b| (a.skill, a.scope) == (b.skill, b.scope))
        .flat_map_iter(of_one_skill)
        .collect()
}

#[derive(Clone, Debug)]
pub struct Proposal<'a> {
    pub lesson: Lesson<'a>,
    /// The line to add.
    pub text: String,
    pub route: Route,
    /// It is being decided there, although it can be decided here too.
    pub in_pull_request: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "route", rename_all = "kebab-case")]
pub enum Route {
    /// The line goes into this file.
    File { path: PathBuf },
    /// The file cannot keep the line, so a hook hands it over when the skill runs.
    Hook { reason: String },
    /// The lesson cannot be accepted as things are.
    Blocked { reason: String },
}

#[derive(Debug, thiserror::Error)]
pub enum AcceptError {
    #[error("{0}")]
    Blocked(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    File(#[from] crate::Error),
}

impl Proposal<'_> {
    /// Whether it waits for the person: `review` can accept it, and no pull request has it.
    pub fn is_waiting(&self) -> bool {
        !self.in_pull_request && !matches!(self.route, Route::Blocked { .. })
    }

    pub fn kind(&self) -> Kind {
        match self.lesson.category {
            Category::MissingStep => Kind::Checklist,
            Category::OutputFormat => Kind::Format,
            _ => Kind::Warning,
        }
    }

    /// Puts a person's wording in place of ours.
    pub fn reword(&mut self, text: &str) -> Result<(), Refusal> {
        let text = inert::line(&redact(text));
        if !(1..=MAX_LESSON_CHARS).contains(&text.chars().count()) {
            return Err(Refusal::InvalidLesson);
        }
        self.text = text;
        Ok(())
    }
}

/// The form in which commands print a proposal as JSON.
impl Serialize for Proposal<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            id: &'a str,
            skill: &'a str,
            scope: &'a Scope,
            kind: Kind,
            category: Category,
            severity: Severity,
            text: &'a str,
            runs: usize,
            #[serde(flatten)]
            route: &'a Route,
            in_pull_request: bool,
            evidence: &'a [&'a Evidence],
        }
        let Lesson { id, skill, scope, category, severity, evidence, votes, .. } = &self.lesson;
        let (category, severity, runs) = (*category, *severity, *votes);
        let (kind, text, route) = (self.kind(), &*self.text, &self.route);
        let in_pull_request = self.in_pull_request;
        Json {
            id,
            skill,
            scope,
            kind,
            category,
            severity,
            text,
            runs,
            route,
            in_pull_request,
            evidence,
        }
        .serialize(serializer)
    }
}

/// Skill files as they will be once the plans made so far are applied.
#[derive(Debug, Default)]
pub struct Drafts(FxHashMap<PathBuf, Vec<u8>>);

impl Drafts {
    /// The change that accepts a proposal. A lesson that a hook hands over holds in the projects
    /// it came from, unless `everywhere`.
    pub fn accept(
        &mut self,
        proposal: &Proposal,
        everywhere: bool,
        now: Timestamp,
    ) -> Result<Plan, AcceptError> {
        let Proposal { lesson, text, route, .. } = proposal;
        let mut decision = lesson.decide(Verdict::Accepted, text, now);
        let mut edits = Vec::new();
        match route {
            Route::Blocked { reason } => return Err(AcceptError::Blocked(reason.clone())),
            Route::Hook { .. } if everywhere => decision.delivery = Delivery::Everywhere,
            Route::Hook { .. } => {
                let projects: BTreeSet<_> =
                    lesson.evidence.iter().map(|it| it.project.clone()).collect();
                decision.delivery = Delivery::Projects(projects.into_iter().collect());
            }
            Route::File { path } => {
                // Two skills may be links to one file.
                let draft = match self.0.entry(path.canonicalize().at("read", path)?) {
                    Entry::Occupied(draft) => draft.into_mut(),
                    Entry::Vacant(draft) => draft.insert(std::fs::read(path).at("read", path)?),
                };
                let after = section::add(draft, &lesson.id, proposal.kind(), text)?;
                let before = std::mem::replace(draft, after.clone());
                edits.push(Edit::Write {
                    path: path.clone(),
                    before: Some(before),
                    after: Some(after),
                });
            }
        }
        let summary = format!("add lesson {}", lesson.id);
        Ok(Plan { skill: lesson.skill.to_owned(), summary, edits, decisions: vec![decision] })
    }
}

/// The repository whose readers will see the line, whichever command adds it.
fn repository(lesson: &Lesson, route: &Route, facts: &Facts) -> Option<Repo> {
    let (Scope::Project(main), Route::File { .. }) = (lesson.scope, route) else { return None };
    facts.here().filter(|here| here.main == *main).cloned().or_else(|| Repo::find(main))
}

fn route(lesson: &Lesson, facts: &Facts) -> Route {
    if !catalog::is_valid_name(lesson.skill) {
        return Route::Blocked { reason: "that is not the name of a skill".to_owned() };
    }
    if let Scope::Unresolved(_) = lesson.scope {
        return Route::Hook { reason: "the skill's file was not found".to_owned() };
    }
    let file = facts.file_of(lesson.scope, lesson.skill);
    let scope = match facts.here() {
        Some(here) if lesson.scope.project() == Some(&here.main) => {
            &Scope::Project(here.root.clone())
        }
        _ => lesson.scope,
    };
    match (catalog::access(facts.layout(), scope, file.as_deref()), file) {
        (Access::Editable, Some(path)) => file_route(lesson, path),
        (Access::Gone, _) => Route::Blocked { reason: absence(lesson, facts) },
        (access, _) => Route::Hook { reason: format!("the skill is {access}") },
    }
}

/// A linked worktree lacks the main checkout's untracked skills, and those of other branches.
fn absence(lesson: &Lesson, facts: &Facts) -> String {
    match lesson.scope.project().filter(|main| facts.file_in_main(main, lesson.skill).is_some()) {
        Some(main) => format!("the skill is only in {}", facts.layout().abbreviate(main)),
        None => format!("the skill is {}", Access::Gone),
    }
}

fn file_route(lesson: &Lesson, path: PathBuf) -> Route {
    let Some(bytes) = skill::read(&path) else {
        let limit = skill::MAX_SKILL_BYTES >> 10;
        return Route::Blocked { reason: format!("the file is unreadable or over {limit} KB") };
    };
    match section::add(&bytes, &lesson.id, Kind::Warning, &lesson.id) {
        Ok(_) => Route::File { path },
        Err(refusal @ (Refusal::NoSafePlace | Refusal::UnclosedFrontmatter)) => {
            Route::Hook { reason: refusal.to_string() }
        }
        Err(refusal) => Route::Blocked { reason: refusal.to_string() },
    }
}
