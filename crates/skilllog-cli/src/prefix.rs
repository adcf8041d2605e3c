//! Ids that a person has shortened.

use anyhow::Result;
use skilllog_host::failure;

/// The one item with an id that begins with `prefix`. `lister` is the command that shows the ids.
pub fn find<'a, T, I: IntoIterator<Item = &'a String>>(
    items: &'a [T],
    ids: impl Fn(&'a T) -> I,
    prefix: &str,
    noun: &str,
    lister: &str,
) -> Result<&'a T> {
    let start = prefix.trim().to_lowercase();
    let mut found = items
        .iter()
        .filter(|it| !start.is_empty() && ids(it).into_iter().any(|id| id.starts_with(&start)));
    let problem = match (found.next(), found.next()) {
        (Some(item), None) => return Ok(item),
        (None, _) => "no",
        _ => "more than one",
    };
    Err(failure(
        format!("{problem} {noun} has the id {prefix:?}"),
        format!("`{lister}` shows the ids"),
    ))
}
