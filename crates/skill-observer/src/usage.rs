//! Notices when a person was at work and which auto skills were read, for the curator.

use std::collections::BTreeMap;

use skilllog_core::fact::{Activity, SkillRead};
use skilllog_core::id;
use skilllog_core::skill::catalog::AUTO_PREFIX;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::transcript::{Effect, Event, Record};

/// Paths are matched by this part alone, since the config folder has many spellings in a command.
const AUTO_FOLDER: &str = "/skills/auto/";

#[derive(Default)]
pub struct Usage {
    /// By id.
    pub activity: BTreeMap<String, Activity>,
    pub reads: Vec<SkillRead>,
    /// When the person last spoke, until a reply names the model.
    spoke: Option<Timestamp>,
}

impl Usage {
    pub fn push(&mut self, record: &Record, event: &Event) {
        match event {
            Event::Words(_) => self.spoke = Some(record.stamp().timestamp),
            Event::Command { .. } if !record.is_headless() => {
                self.spoke = Some(record.stamp().timestamp)
            }
            Event::Reply { model, .. } => {
                if let Some(moment) = self.spoke.take().filter(|moment| !moment.is_unknown()) {
                    let activity = Activity::new(moment, &model.decode());
                    self.activity.insert(activity.id.clone(), activity);
                }
            }
            Event::Call(call)
                if call.effect() == Effect::Read || call.target().starts_with("cat ") =>
            {
                if let Some(name) = auto_skill(&call.target()) {
                    self.reads.push(SkillRead {
                        id: id::of(&["read", &call.id()]),
                        timestamp: record.stamp().timestamp,
                        skill: format!("{AUTO_PREFIX}{name}"),
                    });
                }
            }
            _ => {}
        }
    }
}

/// The auto skill whose folder holds the file named in `text`. Hidden folders are the curator's.
fn auto_skill(text: &str) -> Option<&str> {
    let (name, _) = text.split_once(AUTO_FOLDER)?.1.split_once('/')?;
    name.chars()
        .all(|c| c.is_alphanumeric() || c == '-')
        .then_some(name)
        .filter(|name| !name.is_empty())
}
