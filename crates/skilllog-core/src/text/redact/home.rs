//! Replaces anybody's home folder with `~`, in the spellings of Linux, macOS and Windows.

/// Folders beside the homes that belong to nobody.
const SHARED_FOLDERS: [&str; 4] = ["Shared", "Public", "Default", "linuxbrew"];

/// The accounts of common container images and CI machines. A command needs their real paths.
pub(super) const STOCK_HOMES: [&str; 4] =
    ["/home/jovyan", "/home/node", "/home/runner", "/home/vscode"];

/// What may stand before `/home` or `/Users` as part of the same absolute path.
const MOUNTS: [&str; 4] = ["/System/Volumes/Data", "/var", "/usr", "/export"];

/// Windows allows spaces in an account's name. With more words than this, only the first counts.
const MAX_NAME_WORDS: usize = 3;

pub(super) fn abbreviate(text: &str) -> String {
    let mut abbreviated = String::with_capacity(text.len());
    let mut names = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr3_iter(b'/', b'\\', b'-', text.as_bytes()) {
        if at < copied {
            continue;
        }
        let (before, rest) = (&text[copied..at], &text[at..]);
        let home = if rest.starts_with('-') {
            dashed_home(before, rest, &names)
        } else {
            slashed_home(before, rest, &mut names)
        };
        // Directly after a home, `/root` or `/home/x` is a folder inside it.
        let continues_a_home = copied > 0 && before.is_empty();
        if let Some((kept, after)) = home.filter(|_| !continues_a_home) {
            abbreviated.push_str(kept);
            abbreviated.push('~');
            copied = text.len() - after.len();
        }
    }
    abbreviated + &text[copied..]
}

/// Replaces `folder` where it is a whole path or the start of one.
pub(crate) fn replace_folder(text: &str, folder: &str, short: &str) -> String {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, _) in text.match_indices(folder) {
        let (before, end) = (&text[..at], at + folder.len());
        let is_start = !before.ends_with(is_in_name) || starts_path(before);
        if is_start && !text[end..].starts_with(is_in_name) {
            replaced.extend([&text[copied..at], short]);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// If a home folder is named where `rest` begins: the text before it and the text after it.
fn slashed_home<'a>(
    before: &'a str,
    rest: &'a str,
    names: &mut Vec<&'a str>,
) -> Option<(&'a str, &'a str)> {
    let path = strip_separator(rest)?;
    if let Some(after) = path.strip_prefix("root").filter(|after| after.starts_with('/')) {
        return starts_path(before).then_some((before, after));
    }
    let folder = ["home", "Users", "users"].into_iter().find(|folder| path.starts_with(folder))?;
    let inside = strip_separator(&path[folder.len()..])?;
    let drive = strip_drive(before).filter(|_| folder != "home");
    let kept = match drive {
        Some(kept) => kept,
        None if folder == "users" => return None,
        None => strip_mount(before)?,
    };
    let name = account_name(inside, drive.is_some());
    let is_stock = STOCK_HOMES.contains(&&rest[..rest.len() - inside.len() + name.len()]);
    if name.is_empty() || SHARED_FOLDERS.contains(&name) || is_stock {
        return None;
    }
    if !names.contains(&name) {
        names.push(name);
    }
    Some((kept, &inside[name.len()..]))
}

/// The same for Claude Code's project folders, such as `-Users-ann-shop` and `C--Users-ann-shop`.
///
/// A dash in the account's name looks like the next folder, unless `names` has the real spelling.
fn dashed_home<'a>(before: &'a str, rest: &'a str, names: &[&str]) -> Option<(&'a str, &'a str)> {
    let inside = rest.strip_prefix("-Users-").or_else(|| rest.strip_prefix("-home-"))?;
    let drive = before.strip_suffix("-mnt-c").or_else(|| strip_letter(before.strip_suffix('-')?));
    let kept = drive.unwrap_or(before);
    if kept.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-') {
        return None;
    }
    let dashed = |name: &&str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let known = names.iter().map(dashed).filter(|name| inside.starts_with(name));
    let word = inside.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(inside.len());
    let length = known.map(|name| name.len()).fold(word, usize::max);
    (length > 0).then(|| (kept, &inside[length..]))
}

/// One slash or backslash, which JSON may have escaped once or twice.
fn strip_separator(text: &str) -> Option<&str> {
    ["/", r"\/", r"\\\\", r"\\", r"\"].into_iter().find_map(|slash| text.strip_prefix(slash))
}

/// Removes `C:`, or the same drive as Git Bash, WSL and Cygwin spell it.
fn strip_drive(before: &str) -> Option<&str> {
    if let Some(before) = before.strip_suffix(':') {
        return strip_letter(before);
    }
    let before = strip_letter(before)?.strip_suffix('/')?;
    let mounted = ["/mnt", "/cygdrive"].into_iter().find_map(|mount| before.strip_suffix(mount));
    Some(mounted.unwrap_or(before)).filter(|before| starts_path(before))
}

fn strip_letter(before: &str) -> Option<&str> {
    let before = before.strip_suffix(|c: char| c.is_ascii_alphabetic())?;
    (!before.ends_with(|c: char| c.is_ascii_alphanumeric()) || before.ends_with(r"\n"))
        .then_some(before)
}

/// Removes a mount point, and refuses a folder that is merely called `home`.
fn strip_mount(before: &str) -> Option<&str> {
    let before = MOUNTS.into_iter().find_map(|mount| before.strip_suffix(mount)).unwrap_or(before);
    starts_path(before).then_some(before)
}

fn starts_path(before: &str) -> bool {
    let is_path_char = |c: char| c.is_ascii_alphanumeric() || "._-~*".contains(c);
    let stem = before.trim_end_matches(is_path_char);
    let word = &before[stem.len()..];
    // Escaped line breaks, compiler flags, the two sides of a diff, emphasis and WSL's shares.
    matches!(word, "" | "-I" | "-L" | "-v" | "-C" | "..." | "**")
        || (matches!(word, "n" | "t") && stem.ends_with('\\'))
        || (matches!(word, "a" | "b") && !stem.ends_with('/'))
        || [r"wsl$\", r"wsl.localhost\"].iter().any(|share| stem.ends_with(share))
}

fn account_name(inside: &str, is_windows: bool) -> &str {
    let prefix = |is_name_char: &dyn Fn(char) -> bool| {
        &inside[..inside.find(|c| !is_name_char(c)).unwrap_or(inside.len())]
    };
    let whole = prefix(&|c| c.is_alphanumeric() || "._-@".contains(c) || (is_windows && c == ' '));
    let is_folder = inside[whole.len()..].starts_with(['/', '\\']) && !whole.ends_with(' ');
    if is_folder && whole.split(' ').count() <= MAX_NAME_WORDS {
        return whole;
    }
    // Japanese follows a path without a space.
    let is_ascii = inside.starts_with(|c: char| c.is_ascii());
    prefix(&|c| (c.is_alphanumeric() && c.is_ascii() == is_ascii) || "._-".contains(c))
        .trim_end_matches('.')
}
