//! Ids that come from content, so that every store gives the same thing the same id.

use sha2::{Digest, Sha256};

/// Sixteen hex digits that stand for `parts`.
pub fn of(parts: &[impl AsRef<[u8]>]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        // The length keeps ["ab", "c"] apart from ["a", "bc"].
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:016x}", leading_number(&hasher.finalize()))
}

/// A number that stands for `id` in an index.
pub(crate) fn key(id: &str) -> u64 {
    leading_number(&Sha256::digest(id))
}

fn leading_number(digest: &[u8]) -> u64 {
    u64::from_be_bytes(*digest.first_chunk().expect("a digest has more than eight bytes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_part_of_the_store_format() {
        assert_eq!(of(&["run", "toolu_1"]), "e3ce6e8cdd5239d6");
        assert_ne!(of(&["ab", "c"]), of(&["a", "bc"]));
    }
}
