//! Decides which digests go into each of a night's calls, within the caps.

use std::cmp::Reverse;

use anyhow::Result;
use skilllog_core::settings;
use skilllog_host::failure;

use crate::call::Call;
use crate::digest::Digest;
use crate::prompt::{self, Library};
use crate::setbacks::Setbacks;

/// A call takes no further digest beyond this. A model reads a short prompt with more care.
const CALL_BYTES: usize = 40_000;

/// The most that the list of skills may take of a call, or a quarter of a small nightly cap.
const LIBRARY_BYTES: usize = 20_000;

/// A session that was in this many failed calls is sent alone.
const FAILURES_BEFORE_ALONE: u32 = 2;

pub struct Queue {
    /// In the order of sending, each with its session's failures.
    waiting: Vec<(Digest, u32)>,
    calls_left: usize,
    bytes_left: usize,
    library_bytes: usize,
}

impl Queue {
    /// `digests` come oldest session first.
    ///
    /// The oldest leads, so that every backlog ends. Then each session sends its best digest before
    /// any sends its second best, so that a long one holds up no other.
    pub fn new(
        digests: Vec<Digest>,
        setbacks: &Setbacks,
        settings: &settings::Harvester,
    ) -> Result<Self> {
        let mut keys = Vec::new();
        for parts in digests.chunk_by(|a, b| a.session.id == b.session.id) {
            let failures = setbacks.failures(&parts[0].session.id);
            let mut ranks: Vec<_> = parts.iter().map(|it| Reverse(it.rank)).zip(0..).collect();
            ranks.sort();
            for (part, digest) in parts.iter().enumerate() {
                let round = ranks.partition_point(|it| *it < (Reverse(digest.rank), part));
                keys.push((!keys.is_empty(), failures, round, Reverse(digest.rank)));
            }
        }
        let mut waiting: Vec<_> = keys.into_iter().zip(digests).collect();
        waiting.sort_by_key(|(key, _)| *key);

        let bytes_left = settings.max_input_kb.saturating_mul(1000);
        let queue = Self {
            waiting: waiting.into_iter().map(|((_, failures, ..), it)| (it, failures)).collect(),
            calls_left: settings.max_calls,
            bytes_left,
            library_bytes: LIBRARY_BYTES.min(bytes_left / 4),
        };
        if queue.waiting().any(|digest| digest.text.len() > queue.room()) {
            let message = format!("{} KB is too little for one call", settings.max_input_kb);
            return Err(failure(message, "raise `max_input_kb` under [harvester] to 40 or more"));
        }
        Ok(queue)
    }

    /// The next call, until the backlog or a cap is used up.
    pub fn next_call(&mut self, library: &mut Library, new_skills: usize) -> Option<Call> {
        self.calls_left = self.calls_left.checked_sub(1)?;
        let room = self.room();
        let first = self.waiting.iter().position(|(it, _)| it.text.len() <= room)?;
        let (first, failures) = self.waiting.remove(first);
        // Calls that failed are taken apart, until the session at fault stands alone.
        let share = if failures < FAILURES_BEFORE_ALONE { CALL_BYTES >> failures } else { 0 };
        let mut room = room.min(share).saturating_sub(first.text.len());
        let others = self.waiting.extract_if(.., |(digest, its_failures)| {
            let left = room.checked_sub(digest.text.len()).filter(|_| *its_failures == failures);
            left.map(|left| room = left).is_some()
        });
        let mut digests: Vec<Digest> = others.map(|(digest, _)| digest).chain([first]).collect();
        digests.sort_by_key(|it| (it.session.latest, it.session.id.clone(), it.positions[0]));

        let skills = library.show(&digests, self.library_bytes);
        let call = Call {
            prompt: library.layout().without_home(&prompt::write(&skills, &digests, new_skills)),
            digests,
        };
        self.bytes_left = self.bytes_left.saturating_sub(call.bytes());
        Some(call)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Digest> {
        self.waiting.iter().map(|(digest, _)| digest)
    }

    /// What the nightly cap leaves for the digests of one more call.
    fn room(&self) -> usize {
        let overhead = prompt::fixed_bytes() + prompt::FRAME_BYTES + self.library_bytes;
        self.bytes_left.saturating_sub(overhead)
    }
}
