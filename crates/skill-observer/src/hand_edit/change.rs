//! The difference between what a run wrote and what a person made of it.

use similar::{ChangeTag, TextDiff};

/// The unchanged lines shown on each side of a change.
const CONTEXT_LINES: usize = 1;
/// Rewrites of more lines than this are not compared, since that takes quadratic time.
const MAX_CHANGED_LINES: usize = 2000;

pub struct Change {
    pub removed: String,
    pub added: String,
    /// The changed lines with their context, each opening with `+`, `-` or a space.
    pub diff: String,
}

impl Change {
    /// `None` when the two differ only as a formatter would make them.
    pub fn between(old: &str, new: &str) -> Option<Self> {
        if substance(old).eq(substance(new)) {
            return None;
        }
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let same_end =
            old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        if old.len().max(new.len()) > same_start + same_end + MAX_CHANGED_LINES {
            return None;
        }
        let text_diff = TextDiff::from_slices(&old, &new);
        let mut change = Self { removed: String::new(), added: String::new(), diff: String::new() };
        for line in text_diff
            .grouped_ops(CONTEXT_LINES)
            .iter()
            .flatten()
            .flat_map(|op| text_diff.iter_changes(op))
        {
            change.diff += &format!("{}{}\n", line.tag(), line.value());
            match line.tag() {
                ChangeTag::Delete => change.removed.extend([line.value(), "\n"]),
                ChangeTag::Insert => change.added.extend([line.value(), "\n"]),
                ChangeTag::Equal => {}
            }
        }
        Some(change)
    }
}

/// The characters that no formatter adds, removes or respells.
fn substance(text: &str) -> impl Iterator<Item = char> {
    let is_table_rule =
        |line: &str| line.starts_with('|') && line.chars().all(|c| "|-: ".contains(c));
    let lines = text.lines().map(str::trim).filter(move |line| !is_table_rule(line));
    lines
        .map(|line| {
            ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line)
        })
        .flat_map(str::chars)
        .filter(|&c| !c.is_whitespace() && !",;'\"()\\*_".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_is_no_change() {
        for (old, new) in [
            ("f('a',\n  b)\n", "f(\"a\", b,);\r\n"),
            ("x => x\n", "(x) => x\n"),
            ("* one\n*two*\n", "- one\n\n_two_\n"),
            ("|a|b|\n|-|-|\n", "| a | b |\n| --- | --- |\n"),
        ] {
            assert!(Change::between(old, new).is_none(), "{new}");
        }
    }

    #[test]
    fn one_operator_is_a_change() {
        let change = Change::between("a\nb\nif n < 1\nc\nd\n", "a\nb\nif n <= 1\nc\nd\n").unwrap();
        assert_eq!(change.diff, " b\n-if n < 1\n+if n <= 1\n c\n");
        assert_eq!((&*change.removed, &*change.added), ("if n < 1\n", "if n <= 1\n"));
    }
}
