//! Corrections that are little more than the names of files that were left out.

use crate::fact::Evidence;
use crate::lesson::topic::Topic;
use crate::text::is_japanese;

/// A reminder names at most this many files.
const MAX_FILES: usize = 5;

/// A checklist item, when most entries name files and say nothing specific besides.
pub(super) fn reminder(evidence: &[&Evidence]) -> Option<String> {
    let mut named: Vec<Vec<&str>> =
        evidence.iter().filter_map(|it| only_files(&it.issue)).collect();
    if named.len() * 2 <= evidence.len() {
        return None;
    }
    named.sort();
    let support = |file: &str| named.iter().filter(|files| files.contains(&file)).count();
    let mut files: Vec<&str> = named.concat();
    files.sort_by_key(|file| (std::cmp::Reverse(support(file)), *file));
    files.dedup();
    files.retain(|file| support(file) >= named.len().min(2));
    let quoted: Vec<String> = files.iter().take(MAX_FILES).map(|it| format!("`{it}`")).collect();
    let (last, others) = quoted.split_last()?;
    Some(if evidence.iter().any(|it| is_japanese(&it.issue)) {
        format!("完了前に {} を確認し、必要なら更新すること。", quoted.join("、"))
    } else if others.is_empty() {
        format!("Before finishing, check {last} and update it where needed.")
    } else {
        format!(
            "Before finishing, check {} and {last} and update them where needed.",
            others.join(", ")
        )
    })
}

/// Writes the client's `@path` mentions as code, which reads better than an escaped `@`.
pub(super) fn without_mentions(words: &str) -> String {
    let rewrite = |word: &str| {
        let path = word.strip_prefix('@').unwrap_or_default().trim_end_matches(is_punctuation);
        match path.contains(['/', '.']) && !path.contains(['`', '"']) {
            true => format!("`{path}`{}", &word[1 + path.len()..]),
            false => word.to_owned(),
        }
    };
    words.split_whitespace().map(rewrite).collect::<Vec<_>>().join(" ")
}

fn only_files(words: &str) -> Option<Vec<&str>> {
    // "Don't touch a.md" names a file too, but asks for the opposite.
    let lower = words.to_lowercase();
    let objections = [
        "don't",
        "dont",
        "do not",
        "never",
        "revert",
        "undo",
        "remove",
        "not ",
        "wrong",
        "instead",
        "ないで",
        "なく",
    ];
    if objections.iter().any(|it| lower.contains(it)) {
        return None;
    }
    let pieces = words.split(|c: char| c.is_whitespace() || !c.is_ascii());
    let files: Vec<&str> = pieces.filter_map(|it| file_name(it.trim_start_matches('@'))).collect();
    let rest = files.iter().fold(words.to_owned(), |rest, file| rest.replace(file, " "));
    let in_names = Topic::of_text(&files.join(" "));
    let says_more =
        Topic::of_text(&rest).specific().any(|term| in_names.specific().all(|it| it != term));
    (!files.is_empty() && !says_more).then_some(files)
}

/// The path in `word`, without the `../` that depends on where the session happened to be.
fn file_name(word: &str) -> Option<&str> {
    let path = word.trim_start_matches(['`', '"', '(']).trim_end_matches(is_punctuation);
    let path = path.trim_start_matches("../").trim_start_matches("./");
    let (stem, extension) = path.rsplit_once('.')?;
    let is_extension =
        (2..=5).contains(&extension.len()) && extension.bytes().all(|it| it.is_ascii_lowercase());
    let is_path = stem.bytes().all(|it| it.is_ascii_alphanumeric() || b"/._-".contains(&it));
    let is_host = ["ai", "app", "com", "dev", "io", "jp", "net", "org"].contains(&extension);
    (is_extension && is_path && !is_host).then_some(path)
}

fn is_punctuation(c: char) -> bool {
    "`\"),.?!:;".contains(c)
}
