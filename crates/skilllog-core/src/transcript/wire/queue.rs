//! Follows the queue of messages typed while the agent works.
//!
//! Some clients record a message that the agent takes mid-turn only as an entry to the queue and a removal from it.
//! Others add an attachment with the same words. Either way the message must count once.

use std::collections::VecDeque;

use super::record::Record;

/// Beyond this many waiting messages the oldest is forgotten.
const MAX_WAITING: usize = 32;

#[derive(Default)]
pub struct Queue {
    /// The records that put messages in the queue, oldest first.
    waiting: VecDeque<Vec<u8>>,
    taken: Vec<Vec<u8>>,
}

impl Queue {
    pub fn apply(&mut self, record: &Record) {
        let envelope = record.envelope();
        match envelope.operation.name() {
            b"enqueue" => {
                if self.waiting.len() == MAX_WAITING {
                    self.waiting.pop_front();
                }
                self.waiting.push_back(record.line.to_vec());
            }
            // The message starts a turn of its own, and gets an ordinary record.
            b"dequeue" => drop(self.waiting.pop_front()),
            // A client that names what it removes also writes the attachment.
            b"remove" if envelope.content.is_string() => drop(self.waiting.pop_front()),
            b"remove" if self.taken.len() < MAX_WAITING => {
                self.taken.extend(self.waiting.pop_front())
            }
            b"popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    /// The messages just taken have records of their own.
    pub fn forget_taken(&mut self) {
        self.taken.clear();
    }

    /// The entries of the messages that the agent has taken and that have no other record.
    pub fn take(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.taken)
    }
}
