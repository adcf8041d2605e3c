//! Tells whether a typed turn corrects the agent, which skill run is at fault, and what kind of correction it is.
//!
//! [`Model::judge`] looks at one [`Turn`](skilllog_core::transcript::Turn) and keeps no state. The trainer in
//! `examples/train` uses the same [`features`] to build the weights.

pub mod cues;
mod explain;
pub mod features;
pub mod model;
pub mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod verdict;

pub use explain::{Explanation, Reason};
pub use features::in_reach;
pub use model::Model;
pub use verdict::{Correction, Scores, Thresholds};
