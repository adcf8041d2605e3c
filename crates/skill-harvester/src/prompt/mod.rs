//! What the model is told: its instructions, the shape of its answer, and each call's prompt.

mod library;

use serde_json::Value;

pub use self::library::Library;
use crate::digest::Digest;

pub const SYSTEM: &str = include_str!("system.md");

/// The most that [`write`] adds to the skills and the digests.
pub const FRAME_BYTES: usize = 200;

pub fn schema() -> Value {
    serde_json::from_str(include_str!("schema.json")).expect("the schema is JSON")
}

/// What every call sends besides its prompt.
pub fn fixed_bytes() -> usize {
    SYSTEM.len() + schema().to_string().len()
}

/// It opens with our own words, since the client takes a leading `/name` for a command.
pub fn write(skills: &str, digests: &[Digest], new_skills: usize) -> String {
    let digests: String = digests.iter().map(|digest| digest.text.as_str()).collect();
    format!(
        "These are the existing skills and the digests.\n{skills}\n# Digests\n{digests}\n\
         The digests end here. Answer now, with at most {new_skills} in `skills`.\n"
    )
}

#[cfg(test)]
mod tests {
    use skilllog_core::fact::{Category, Severity};

    use super::*;

    #[test]
    fn the_schema_offers_the_words_that_the_store_knows() {
        let schema = schema();
        let words =
            |list: &str, key: &str| &schema["properties"][list]["items"]["properties"][key]["enum"];
        assert_eq!(*words("corrections", "category"), serde_json::json!(Category::ALL));
        assert_eq!(*words("additions", "category"), serde_json::json!(Category::ALL));
        assert_eq!(*words("corrections", "severity"), serde_json::json!(Severity::ALL));
    }

    #[test]
    fn the_frame_stays_within_its_allowance() {
        assert!(write("", &[], usize::MAX).len() <= FRAME_BYTES);
    }
}
