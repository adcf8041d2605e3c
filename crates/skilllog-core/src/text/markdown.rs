//! Quotes people's words on GitHub, where plain text can notify, close, link and embed.

use super::one_line;

/// Renders as nothing. GitHub looks for mentions and references after rendering, so a backslash
/// would not stop them.
const INVISIBLE_BREAK: &str = "&zwj;";

/// `text` as one line of Markdown that shows as written, in a table cell or a paragraph.
pub fn quote(text: &str) -> String {
    let text = one_line(text);
    let first_non_digit = text.find(|c: char| !c.is_ascii_digit());
    let mut quoted = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        if breaks_before(before, c) {
            quoted.push_str(INVISIBLE_BREAK);
        }
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '#' | '-' | '+' | '=' | ':' => at == 0,
            '.' | ')' => at > 0 && first_non_digit == Some(at),
            _ => false,
        };
        match c {
            '<' => quoted.push_str("&lt;"),
            '>' => quoted.push_str("&gt;"),
            '&' => quoted.push_str("&amp;"),
            _ if is_markup => quoted.extend(['\\', c]),
            _ => quoted.push(c),
        }
    }
    quoted
}

/// `text` as part of one line of a commit message, where nothing can be escaped.
///
/// Square brackets become round, because `[skip ci]` and its kin switch checks off.
pub fn commit_text(text: &str) -> String {
    let text = one_line(text);
    let mut plain = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if breaks_before(&text[..at], c) {
            plain.push(' ');
        }
        plain.push(match c {
            '[' => '(',
            ']' => ')',
            _ => c,
        });
    }
    plain
}

/// Whether `c` would complete the start of a mention, an issue reference or a bare link.
fn breaks_before(before: &str, c: char) -> bool {
    let ends_with = |suffix: &str| {
        let start = before.len().saturating_sub(suffix.len());
        before.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes())
    };
    (ends_with("@") && c != ' ')
        || (c.is_ascii_digit() && (ends_with("#") || ends_with("gh-")))
        || (c == '/' && ends_with(":"))
        || (c == '.' && ends_with("www"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_words_stay_readable() {
        let text = "No, use snake_case (see step 2). 日付を入れて!";
        assert_eq!(quote(text), text);
        assert_eq!(commit_text(text), text);
    }

    #[test]
    fn nobody_is_mentioned_and_nothing_is_closed() {
        assert_eq!(quote("@ann fixes #12, GH-3"), "@&zwj;ann fixes #&zwj;12, GH-&zwj;3");
        assert_eq!(quote("&#64;ann"), "&amp;#&zwj;64;ann");
        assert_eq!(commit_text("@ann\nfixes #12 [skip ci]"), "@ ann fixes # 12 (skip ci)");
        assert_eq!(
            commit_text("closes https://a.test/issues/1"),
            "closes https: //a.test/issues/1"
        );
    }

    #[test]
    fn markup_is_shown_and_not_obeyed() {
        assert_eq!(quote("![a](b) <!-- c | `d`"), r"!\[a\](b) &lt;!-- c \| \`d\`");
        assert_eq!(quote("http://a.test www.b.test"), "http:&zwj;//a.test www&zwj;.b.test");
        assert_eq!(quote("# a"), r"\# a");
        assert_eq!(quote("12. a"), r"12\. a");
    }
}
