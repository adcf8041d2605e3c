//! One request to the model, against which the labels in its answer are checked.

use crate::digest::{self, Digest};
use crate::prompt;
use crate::session::{Exchange, Session};

/// A turn that an answer points to.
#[derive(Clone, Copy)]
pub struct Cited<'a> {
    pub session: &'a Session,
    pub position: usize,
    pub exchange: &'a Exchange,
}

pub struct Call {
    pub digests: Vec<Digest>,
    pub prompt: String,
}

impl Call {
    /// Everything that we send for it.
    pub fn bytes(&self) -> usize {
        prompt::fixed_bytes() + self.prompt.len()
    }

    /// The ids of its sessions, once each.
    pub fn sessions(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = self.digests.iter().map(|it| it.session.id.as_str()).collect();
        ids.dedup();
        ids
    }

    /// The turn that the model means by `label`, if this call showed it.
    pub fn turn(&self, label: &str) -> Option<Cited<'_>> {
        let label = digest::bare_label(label);
        self.digests.iter().find_map(|digest| {
            let mut shown = digest.positions.iter().copied().zip(digest.exchanges());
            let (position, exchange) = shown.find(|(_, it)| digest::turn_label(it) == label)?;
            Some(Cited { session: &digest.session, position, exchange })
        })
    }
}

pub fn kilobytes(bytes: usize) -> String {
    format!("{} KB", bytes.div_ceil(1000))
}
