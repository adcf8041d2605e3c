//! Skill files: where they are, what they say, and what an edit would make of their bytes.
//!
//! Nothing here writes to the disk.

pub mod frontmatter;
mod lines;
pub mod section;

/// A larger skill file is neither read nor edited. Very long real ones are about 100 KB.
pub const MAX_SKILL_BYTES: usize = 1 << 20;
