//! Wraps prose without breaking what a reader may copy: a path, or anything in backticks.

use std::iter;

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

/// Lines end here, unless something that must stay whole is longer.
const WIDTH: usize = 80;

/// Japanese and Chinese punctuation, which ends a path and never begins a line.
const WIDE_STOPS: &str = "、。，．」』）！？：；";
/// What else stays with the character before it: closing marks, voicing marks and a style's end.
const CLINGING: &str = " \"'),.:;!?…ー\u{3099}\u{309a}\u{1b}";

/// `text` wrapped to 80 columns, its first line after `first` and the others after `rest`.
pub fn wrap(text: &str, first: &str, rest: &str) -> String {
    let options = Options::new(WIDTH)
        .initial_indent(first)
        .subsequent_indent(rest)
        .word_separator(WordSeparator::Custom(pieces))
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(text, options)
}

/// The stretches of `line` that stay together, each with the spaces after it.
fn pieces(mut line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    Box::new(iter::from_fn(move || {
        let mut end = 0;
        while let Some(next) = line[end..].chars().next() {
            let (last, rest) = (line[..end].chars().next_back(), &line[end..]);
            if last.is_some_and(|last| may_break(last, next)) {
                break;
            }
            let is_in_word = last.is_some_and(|it| it.is_ascii_alphanumeric() || it == '/');
            let whole =
                code_length(rest).or_else(|| if is_in_word { None } else { path_length(rest) });
            end += whole.unwrap_or(next.len_utf8());
        }
        let piece;
        (piece, line) = line.split_at(end);
        (end > 0).then(|| Word::from(piece))
    }))
}

/// After a space, or a character of a script that has no spaces.
fn may_break(last: char, next: char) -> bool {
    match last {
        ' ' => next != ' ',
        '「' | '『' | '（' => false,
        '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}' => {
            !WIDE_STOPS.contains(next) && !CLINGING.contains(next)
        }
        _ => false,
    }
}

fn code_length(text: &str) -> Option<usize> {
    Some(text.strip_prefix('`')?.find('`')? + 2)
}

/// The length of the path that `text` begins with.
///
/// A folder's name may hold spaces, and nothing marks its end. So a path is taken to go on until a
/// file's extension or the end of its clause: a line that is too long does less harm than a split.
fn path_length(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_ascii_graphic() || "`(\"'".contains(c)).next()?.find('/')?;
    let text = text.split(|c| c == '`' || WIDE_STOPS.contains(c)).next()?.trim_end();
    let words: Vec<&str> = text.split(' ').collect();
    let ends_between =
        |pair: &[&str]| is_rooted(pair[1]) || (looks_final(pair[0]) && !pair[1].contains('/'));
    let last = match is_rooted(words[0]) {
        true => words.windows(2).position(ends_between).unwrap_or(words.len() - 1),
        false => 0,
    };
    Some(words[..=last].join(" ").len())
}

/// `/deploy` is a skill and `and/or` is prose, so neither is.
fn is_rooted(word: &str) -> bool {
    word.starts_with(['~', '.', '/']) && word.get(1..).is_some_and(|rest| rest.contains('/'))
}

fn looks_final(word: &str) -> bool {
    word.ends_with([':', ';', ',', '.', '?', '!', '"'])
        || std::path::Path::new(word).extension().is_some()
}

#[cfg(test)]
mod tests {
    use textwrap::core::display_width;

    use super::*;
    use crate::style;

    /// Wherever in a line `whole` falls, it stays in one piece, and the text around it is wrapped.
    #[track_caller]
    fn check(filler: &str, whole: &str, after: &str) {
        for times in 0..WIDTH {
            let text = format!("{}{whole}{after}{}", filler.repeat(times), filler.repeat(WIDTH));
            let wrapped = wrap(&text, "  ", "    ");
            assert!(wrapped.contains(whole), "{wrapped}");
            assert!(wrapped.lines().all(|line| display_width(line) <= WIDTH), "{wrapped}");
            assert_eq!(wrapped.replace([' ', '\n'], ""), text.replace(' ', ""));
        }
    }

    #[test]
    fn a_command_stays_whole() {
        check("a ", "`skilllog init --project --stop`", " ");
        check("a ", &style::command("skilllog undo 3f9a"), ". ");
        check("あ", "`git commit -m '議事録 を 追加'`", "");
    }

    #[test]
    fn a_path_stays_whole() {
        check("a ", "~/My Big Shop/.claude/skills/ship it/SKILL.md", " ");
        check("a ", "/Volumes/Acme, Inc/next.js app/log.jsonl", ":3: ");
        check("a ", "(~/Client work/old shop)", "; ");
        check("a ", ".claude/skills/ship it/SKILL.md", " ");
        check("あ", "~/仕事 の メモ/議事録/SKILL.md", "。");
        check("あ", "docs/議事録の書き方.md", "、");
    }

    #[test]
    fn what_is_too_long_gets_a_line_of_its_own() {
        let path = format!("~/{}shop", "long name/".repeat(9));
        assert_eq!(wrap(&format!("It is in {path}"), "", "  "), format!("It is in\n  {path}"));
    }

    #[test]
    fn other_text_is_wrapped() {
        for text in ["/deploy", "and/or", "it`s", "https://example.com/a/b"] {
            check("a ", text, " ");
        }
        check("あ", "す。", "");
        check("Gitで", "議", "");
    }
}
