//! Rebuilds a changed file from its old text and the numbered excerpts that the client reports.

/// The client shows this many unchanged lines on each side of a change.
const CONTEXT_LINES: usize = 8;

/// The new text, or `None` if the excerpts are cut short or do not fit `old`.
pub fn apply(old: &str, numbered_lines: &str) -> Option<String> {
    let old: Vec<&str> = old.lines().collect();
    let mut new: Vec<&str> = Vec::new();
    let mut copied = 0;
    for excerpt in numbered_lines.split("\n...\n") {
        let (first_number, lines) = parse(excerpt)?;
        // Nothing changed between two excerpts, so the old text fills the gap.
        let start = copied + first_number.checked_sub(new.len() + 1)?;
        new.extend(old.get(copied..start)?);
        if start > 0
            && old.get(start).map(|line| line.trim()) != lines.first().map(|line| line.trim())
        {
            return None;
        }
        copied = start + replaced_length(&old[start..], &lines);
        new.extend(lines);
    }
    new.extend(&old[copied..]);
    Some(new.join("\n"))
}

/// The first line's number, and the lines without their numbers.
fn parse(excerpt: &str) -> Option<(usize, Vec<&str>)> {
    let numbered = |line| {
        let (number, text) = str::split_once(line, ['\t', '→']).unwrap_or((line, ""));
        Some((number.trim().parse::<usize>().ok()?, text))
    };
    let lines: Vec<_> = excerpt.lines().map(numbered).collect::<Option<_>>()?;
    Some((lines.first()?.0, lines.into_iter().map(|(_, text)| text).collect()))
}

/// How many lines from the start of `old` the excerpt stands for. An excerpt ends with unchanged
/// lines unless it reaches the end of the file.
fn replaced_length(old: &[&str], lines: &[&str]) -> usize {
    let Some(context_start) = lines.len().checked_sub(CONTEXT_LINES) else {
        return old.len();
    };
    let context = lines[context_start..].iter().map(|line| line.trim());
    // Something changed before the closing context, so that cannot be the very start of `old`,
    // unless lines were only added.
    (CONTEXT_LINES + usize::from(context_start == 0)..=old.len())
        .filter(|&end| {
            old[end - CONTEXT_LINES..end].iter().map(|line| line.trim()).eq(context.clone())
        })
        .min_by_key(|end| end.abs_diff(lines.len()))
        .unwrap_or(old.len())
}

#[cfg(test)]
mod tests {
    use similar::TextDiff;

    use super::*;

    /// Reports the change from forty numbered lines as the client would, and rebuilds the new text.
    #[track_caller]
    fn check(edit: impl Fn(&mut Vec<String>)) {
        let mut lines: Vec<String> = (1..=40).map(|number| format!("line {number}")).collect();
        let old = lines.join("\n") + "\n";
        edit(&mut lines);
        let new = lines.join("\n") + "\n";
        let excerpts =
            TextDiff::from_lines(&old, &new).grouped_ops(CONTEXT_LINES).into_iter().map(|hunk| {
                let shown = hunk.iter().flat_map(|op| op.new_range());
                shown
                    .map(|at| format!("{:>6}→{}", at + 1, lines[at]))
                    .collect::<Vec<_>>()
                    .join("\n")
            });
        assert_eq!(apply(&old, &excerpts.collect::<Vec<_>>().join("\n...\n")).unwrap() + "\n", new);
    }

    #[test]
    fn changes_anywhere_in_a_file_are_rebuilt() {
        for at in 0..40 {
            check(|lines| lines[at] = "changed".into());
            check(|lines| lines.insert(at, "added".into()));
            check(|lines| drop(lines.remove(at)));
            check(|lines| {
                lines[at] = "changed".into();
                lines.insert(2, "added".into());
            });
        }
    }

    #[test]
    fn excerpts_that_are_cut_or_of_another_text_are_refused() {
        assert_eq!(apply("a\nb\n", "1\tc\n\n... [90 lines truncated] ..."), None);
        assert_eq!(apply("a\nb\n", "2\tx\n3\ty"), None);
        assert_eq!(apply("a\nb\n", "70\tx"), None);
        assert_eq!(apply("a\nb\n", ""), None);
    }
}
