//! Records skill runs and corrections from transcripts.
//!
//! The hook, [`sweep`] and `scan` all read a transcript in the same way, so they cannot disagree.

mod cli;
mod correction;
mod facts;
mod hand_edit;
mod hook;
mod observe;
mod reading;
mod scan;
mod sweep;
mod usage;

pub use cli::{Arguments, main};
pub use facts::{Facts, Saved};
pub use observe::observe;
pub use sweep::{Summary, preview, sweep};
