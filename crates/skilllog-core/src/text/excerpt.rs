//! Removes what a reader cannot see or a terminal would obey, and shortens text.

use unicode_segmentation::UnicodeSegmentation;

/// `text` as [`one_line`] of at most `max_chars` characters, the last being `…` if it was cut.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let line = one_line(text);
    if line.chars().nth(max_chars).is_none() {
        return line;
    }
    let Some(mut room) = max_chars.checked_sub(1) else { return String::new() };
    let mut end = 0;
    for grapheme in line.graphemes(true) {
        let Some(left) = room.checked_sub(grapheme.chars().count()) else { break };
        room = left;
        end += grapheme.len();
    }
    format!("{}…", line[..end].trim_end())
}

/// As [`excerpt`], but the cut is in the middle: two fifths of the room go to the end of `text`.
pub fn both_ends(text: &str, max_chars: usize) -> String {
    let line = one_line(text);
    if line.chars().nth(max_chars).is_none() {
        return line;
    }
    let ending_chars = max_chars * 2 / 5;
    let ending = line.char_indices().nth_back(ending_chars.saturating_sub(2)).map_or(0, |it| it.0);
    let ending = &line[ending..];
    // The rest of a word that was cut tells nothing, unless the script has no spaces.
    let cut_word = ending.split_once(' ').filter(|(rest, _)| rest.is_ascii());
    let ending =
        cut_word.filter(|(_, after)| after.len() > ending.len() / 2).map_or(ending, |it| it.1);
    format!("{} {}", excerpt(&line, max_chars - ending_chars), ending.trim_start())
}

/// [`printable`] text, trimmed, with each run of whitespace folded to one space.
pub fn one_line(text: &str) -> String {
    let printable = printable(text);
    let mut line = String::with_capacity(printable.len() + 1);
    for word in printable.split_whitespace() {
        line.push_str(word);
        line.push(' ');
    }
    line.pop();
    line
}

/// `text` without escape sequences, control characters and invisible formatting.
///
/// Tabs stay, and every kind of line break becomes `\n`.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    let mut chars = text.chars();
    loop {
        let rest = chars.as_str();
        let plain = rest.bytes().position(|byte| !matches!(byte, b' '..=b'~' | b'\n'));
        let (plain, rest) = rest.split_at(plain.unwrap_or(rest.len()));
        if !plain.is_empty() {
            printable.push_str(plain);
            chars = rest.chars();
        }
        let Some(c) = chars.next() else { return printable };
        match c {
            '\x1b' => chars = after_escape_sequence(chars.as_str()).chars(),
            '\r' if chars.as_str().starts_with('\n') => {}
            '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                printable.push('\n');
            }
            '\t' => printable.push(c),
            _ if c.is_control() || is_invisible(c) => {}
            _ => printable.push(c),
        }
    }
}

/// Drops the rest of a terminal escape sequence, so that `[31m` is not left behind.
fn after_escape_sequence(text: &str) -> &str {
    if let Some(rest) = text.strip_prefix('[') {
        let rest = rest.trim_start_matches(|c| matches!(c, ' '..='?'));
        return rest.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(rest);
    }
    match text.strip_prefix(']') {
        Some(rest) => rest.trim_start_matches(|c: char| !c.is_control()),
        None => text.strip_prefix('\\').unwrap_or(text),
    }
}

/// Characters that reorder text or hide some in it. The joiners stay: emoji and Persian need them.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{fff9}'..='\u{fffb}'
        | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_text_is_only_folded() {
        assert_eq!(excerpt("  run\tthe\r\n\u{3000}tests ", 13), "run the tests");
    }

    #[test]
    fn a_cut_keeps_graphemes_whole() {
        assert_eq!(excerpt("先にテストを実行して", 6), "先にテスト…");
        assert_eq!(excerpt("ok 👨‍👩‍👧 then", 7), "ok…");
        assert_eq!(excerpt("abc", 0), "");
    }

    #[test]
    fn nothing_that_a_terminal_obeys_is_left() {
        assert_eq!(printable("\x1b[1;31mred\x1b[0m\x07\x08\u{9b}"), "red");
        assert_eq!(printable("\x1b]0;title\x07a\x1b]8;;link\x1b\\b"), "ab");
        assert_eq!(printable("a\u{202e}b\u{2066}c\u{e0041}"), "abc");
    }

    #[test]
    fn layout_survives() {
        assert_eq!(printable("a\r\n\tb\rc\u{2028}d"), "a\n\tb\nc\nd");
    }
}
