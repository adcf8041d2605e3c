//! The one way in to the auto folder, for a skill saved during a session and for a harvested one.

use std::path::{Path, PathBuf};

use time::UtcOffset;

use super::{
    AutoSkill, Draft, INDEX_SKILL, Origin, Refusal, Tier, known_skills, list, sync_manifest,
};
use crate::change::{Edit, Editor, Plan};
use crate::layout::Layout;
use crate::skill::catalog::{AUTO_PREFIX, BUNDLED, Skill};
use crate::skill::duplicates::{self, Similarity, Text};
use crate::skill::{self, FILE_NAME, frontmatter};
use crate::store::Store;
use crate::timestamp::Timestamp;
use crate::{Result, id};

/// The curator's index, and the folders that mean something else inside a plugin.
const RESERVED_NAMES: [&str; 7] =
    [INDEX_SKILL, "agents", "bin", "commands", "hooks", "output-styles", "skills"];

/// The circumstances in which a draft is offered.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    pub tier: Tier,
    /// The ids of the sessions behind it.
    pub sessions: Vec<String>,
    /// The folder that the work was done in, whose project's skills count as existing ones.
    pub cwd: Option<&'a Path>,
    pub now: Timestamp,
    /// The zone of the `created` date.
    pub offset: UtcOffset,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Create(Admission),
    /// The draft repeats a stale or archived auto skill, which comes back in its place.
    Revive(Admission),
    Refuse(Refusal),
}

#[derive(Clone, Debug)]
pub struct Admission {
    /// The canonical name.
    pub skill: String,
    pub file: PathBuf,
    plan: Plan,
}

/// Judges the draft and acts on the verdict. The change can be undone.
pub fn save(
    store: &Store,
    editor: &mut Editor,
    draft: &Draft,
    request: &Request,
) -> Result<Verdict> {
    let layout = store.layout();
    // A manifest that cannot be kept stops us here, before there is a skill that would not load.
    sync_manifest(layout)?;
    let verdict = judge(layout, draft, request)?;
    if let Verdict::Create(admission) | Verdict::Revive(admission) = &verdict {
        // The origin goes first: after a kill, the second try finds the skill there and is refused.
        let day = request.now.date(request.offset).to_string();
        let sessions = request.sessions.join(" ");
        store.append(&[Origin {
            id: id::of(&["origin", &admission.skill, &admission.plan.summary, &day, &sessions]),
            timestamp: request.now,
            skill: admission.skill.clone(),
            tier: request.tier,
            sessions: request.sessions.clone(),
            revived: matches!(verdict, Verdict::Revive(_)),
        }])?;
        editor.apply(admission.plan.clone())?;
        sync_manifest(layout)?;
    }
    Ok(verdict)
}

/// What [`save`] would do. Writes nothing.
pub fn judge(layout: &Layout, draft: &Draft, request: &Request) -> Result<Verdict> {
    let draft = match draft.cleaned(layout) {
        Ok(draft) => draft,
        Err(refusal) => return Ok(Verdict::Refuse(refusal)),
    };
    let existing = existing_skills(layout, request.cwd)?;
    if let Some(original) = original_of(&draft, &existing) {
        return Ok(match &original.dormant {
            Some(dormant) => Verdict::Revive(Admission {
                skill: original.skill.name.clone(),
                file: dormant.restored_file(layout),
                plan: Plan { summary: "revive".to_owned(), ..dormant.plan_restore(layout) },
            }),
            None => Verdict::Refuse(Refusal::Duplicate {
                of: original.skill.name.clone(),
                file: original.skill.file.clone(),
            }),
        });
    }
    if let Some(by) = holder_of(layout, &draft.name, &existing) {
        return Ok(Verdict::Refuse(Refusal::NameTaken { by }));
    }

    let skill = format!("{AUTO_PREFIX}{}", draft.name);
    let file = layout.auto_skills().join(&draft.name).join(FILE_NAME);
    let after = Some(draft.to_file(request.now.date(request.offset)).into_bytes());
    let edits = vec![Edit::Write { path: file.clone(), before: None, after }];
    let plan =
        Plan { skill: skill.clone(), summary: "create".to_owned(), edits, ..Plan::default() };
    Ok(Verdict::Create(Admission { skill, file, plan }))
}

struct Existing {
    skill: Skill,
    bytes: Vec<u8>,
    /// Set if it is stale or archived, and we may bring it back.
    dormant: Option<AutoSkill>,
}

fn existing_skills(layout: &Layout, cwd: Option<&Path>) -> Result<Vec<Existing>> {
    let auto = list(layout)?;
    let can_return = |it: &&AutoSkill| match it.is_archived {
        true => it.is_ours && !is_occupied(layout, &it.name),
        false => it.is_ours && it.is_stale(),
    };
    let dormant: Vec<&AutoSkill> = auto.iter().filter(can_return).collect();
    let existing = known_skills(layout, cwd, &auto).into_iter().map(|skill| Existing {
        bytes: skill::read(&skill.file).unwrap_or_default(),
        dormant: dormant.iter().find(|it| it.file == skill.file).map(|&it| it.clone()),
        skill,
    });
    Ok(existing.collect())
}

/// The skill that the draft repeats. One that is in use goes before a closer one that is not.
fn original_of<'a>(draft: &Draft, existing: &'a [Existing]) -> Option<&'a Existing> {
    let text = |it: &'a Existing| Text {
        name: &it.skill.name,
        description: &it.skill.description,
        body: frontmatter::body(&it.bytes),
    };
    let candidate =
        Text { name: &draft.name, description: &draft.description, body: draft.body.as_bytes() };
    let similarities =
        duplicates::compare(candidate, &existing.iter().map(text).collect::<Vec<_>>());
    let repeats = |(it, similarity): &(&Existing, Similarity)| {
        similarity.is_duplicate() || (similarity.competes() && it.skill.short_name() == draft.name)
    };
    let closest =
        existing.iter().zip(similarities).filter(repeats).min_by(|(a, to_a), (b, to_b)| {
            let by_use = a.dormant.is_some().cmp(&b.dormant.is_some());
            by_use.then(to_b.overall().total_cmp(&to_a.overall()))
        });
    closest.map(|(original, _)| original)
}

/// What already answers to `name`. The model may call a skill without its prefix, so any counts.
fn holder_of(layout: &Layout, name: &str, existing: &[Existing]) -> Option<String> {
    let answers = |skill: &&Skill| {
        skill.short_name().eq_ignore_ascii_case(name) || skill.frontmatter.get("name") == Some(name)
    };
    if let Some(skill) = existing.iter().map(|it| &it.skill).find(answers) {
        Some(skill.name.clone())
    } else if BUNDLED.contains(&name) {
        Some(name.to_owned())
    } else {
        let is_taken = RESERVED_NAMES.contains(&name) || is_occupied(layout, name);
        is_taken.then(|| format!("{AUTO_PREFIX}{name}"))
    }
}

/// An empty folder, as a killed save leaves behind, is free.
fn is_occupied(layout: &Layout, name: &str) -> bool {
    let path = layout.auto_skills().join(name);
    let is_empty = || path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    path.is_symlink() || (path.exists() && !is_empty())
}
