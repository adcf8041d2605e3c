//! Notices when a person was at work and which auto skills were read, for the curator.

use std::collections::BTreeSet;

use skilllog_core::fact::{Activity, SkillRead};
use skilllog_core::id;
use skilllog_core::skill::catalog::AUTO_PREFIX;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::transcript::{Effect, Event, Record};

/// Paths are matched by this part alone, since the config folder has many spellings in a command.
const AUTO_FOLDER: &str = "/skills/auto/";

#[derive(Default)]
pub struct Usage {
    /// Each hour in which the person spoke, with the model that replied.
    hours: BTreeSet<(Timestamp, String)>,
    pub reads: Vec<SkillRead>,
    /// When the person last spoke, until a reply names the model.
    spoke: Option<Timestamp>,
}

impl Usage {
    pub fn activity(&self) -> impl Iterator<Item = Activity> {
        self.hours.iter().map(|(hour, model)| Activity::new(*hour, model))
    }

    pub fn push(&mut self, record: &Record, event: &Event) {
        match event {
            Event::Words(_) => self.spoke = Some(record.timestamp()),
            Event::Command { .. } if !record.is_headless() => self.spoke = Some(record.timestamp()),
            Event::Reply { model, .. } => {
                if let Some(moment) = self.spoke.take().filter(|moment| !moment.is_unknown()) {
                    self.hours.insert((Activity::hour_of(moment), model.decode().into()));
                }
            }
            Event::Call(call) if call.effect() == Effect::Read || call.is_command("cat ") => {
                if let Some(name) = auto_skill(&call.target()) {
                    self.reads.push(SkillRead {
                        id: id::of(&["read", &call.id()]),
                        timestamp: record.timestamp(),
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
    // Asking is far quicker than splitting, and the answer is nearly always no.
    if !text.contains(AUTO_FOLDER) {
        return None;
    }
    let (name, _) = text.split_once(AUTO_FOLDER)?.1.split_once('/')?;
    name.chars()
        .all(|c| c.is_alphanumeric() || c == '-')
        .then_some(name)
        .filter(|name| !name.is_empty())
}
