//! Keeps text from acting when Claude Code loads it as part of a skill.
//!
//! The client runs ``!`command` `` and fences opened with `!`, fills in `$1`, `$ARGUMENTS` and
//! `${CLAUDE_…}`, attaches the file named by `@path`, and reacts to the word "ultrathink". Code
//! spans, fences and comments give no protection.

use super::{one_line, printable};

/// `text` as one line that is safe in any skill, whatever arguments that skill declares.
///
/// It also cannot open or close an HTML comment. Applying it twice changes nothing more.
pub fn line(text: &str) -> String {
    let text = one_line(text).replace("<!--", "<! --").replace("-->", "-- >");
    let mut inert = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        match (previous, c) {
            ('!', '`') | ('`', '!') => inert.push(' '),
            ('$', _) if is_word(c) || c == '{' => inert.push(' '),
            (_, '@') if !previous.is_ascii_alphanumeric() && previous != '\\' => inert.push('\\'),
            _ => {}
        }
        inert.push(c);
        previous = c;
    }
    break_thinking_keyword(inert)
}

/// `text` as the body of a skill that declares no named arguments.
///
/// The layout stays and only live forms change, each to a spelling that a shell reads the same
/// way or that the client turns back. Applying it twice changes nothing more.
pub fn body(text: &str) -> String {
    let text = printable(text);
    let mut inert = String::with_capacity(text.len());
    let mut quotes = Quotes::default();
    let mut rest = text.as_str();
    while let Some(c) = rest.chars().next() {
        quotes.advance(&inert, rest);
        rest = &rest[c.len_utf8()..];
        // After ASCII punctuation or a letter, as in `println!` or "@scope/name", both are dead.
        let starts_word = !inert.ends_with(|c: char| c.is_ascii_graphic());
        match c {
            '$' => rest = push_dollar(&mut inert, rest, quotes.in_double_quoted_awk()),
            '@' if starts_word && rest.starts_with(|c: char| !c.is_whitespace()) => {
                inert.push_str("\\@");
            }
            '!' => {
                let opens_fence = inert.ends_with("```");
                if opens_fence {
                    inert.push(' ');
                }
                inert.push('!');
                if (starts_word || opens_fence) && rest.starts_with('`') {
                    inert.push(' ');
                }
            }
            _ => inert.push(c),
        }
    }
    break_thinking_keyword(inert)
}

/// Writes a `$` that is followed by `rest`, and returns what remains to be read.
fn push_dollar<'a>(inert: &mut String, rest: &'a str, in_double_quoted_awk: bool) -> &'a str {
    let word_end = |text: &str| text.find(|c| !is_word(c)).unwrap_or(text.len());
    if let Some(inner) = rest.strip_prefix('{').filter(|inner| inner.starts_with("CLAUDE_")) {
        let (name, after) = inner.split_at(word_end(inner));
        if let Some(after) = after.strip_prefix('}') {
            // A backslash does not protect these, but the client knows only this exact spelling.
            inert.push_str(&format!("${{{name}:-}}"));
            return after;
        }
    }
    let (word, after) = rest.split_at(word_end(rest));
    let is_number = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    if !is_number && !word.starts_with("ARGUMENTS") {
        inert.push('$');
        return rest;
    }
    // The client drops one backslash before a placeholder, and has no way to spell a literal one.
    // In `ssh host "awk '{print \$1}'"` the shell needs it, and awk does not mind a space.
    let backslashes = inert.bytes().rev().take_while(|&byte| byte == b'\\').count();
    match (backslashes, is_number && in_double_quoted_awk) {
        (0, true) => {
            inert.push_str(&format!("${{{word}}}"));
            return after;
        }
        (0, false) => inert.push_str("\\$"),
        (1, false) => inert.push('$'),
        _ => inert.push_str("$ "),
    }
    rest
}

/// How a shell would see the quotes so far in the current line or code span.
#[derive(Default)]
struct Quotes {
    outermost: Option<char>,
    after_awk: bool,
}

impl Quotes {
    fn advance(&mut self, before: &str, rest: &str) {
        match rest.chars().next() {
            Some('\n' | '`') => *self = Self::default(),
            Some(quote @ ('"' | '\'')) if !before.ends_with('\\') => match self.outermost {
                None => self.outermost = Some(quote),
                Some(open) if open == quote => self.outermost = None,
                Some(_) => {}
            },
            _ => self.after_awk |= rest.starts_with("awk "),
        }
    }

    fn in_double_quoted_awk(&self) -> bool {
        self.after_awk && self.outermost == Some('"')
    }
}

/// Hyphenates the keyword. Dropping it could join its neighbours into something live.
fn break_thinking_keyword(mut text: String) -> String {
    let lowercase = text.to_ascii_lowercase();
    for (start, _) in lowercase.rmatch_indices("ultrathink") {
        text.insert(start + "ultra".len(), '-');
    }
    text
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(escape: fn(&str) -> String, text: &str, expected: &str) {
        assert_eq!(escape(text), expected);
        assert_eq!(escape(expected), expected, "a second pass changed it");
    }

    #[test]
    fn a_line_has_nothing_live() {
        check(line, "run\n!`id` or ```!id```", "run ! `id` or ``` !id```");
        check(line, "$1 $name ${CLAUDE_SKILL_DIR} 5$", "$ 1 $ name $ {CLAUDE_SKILL_DIR} 5$");
        check(line, "@a.md。@b.md me@example.com", r"\@a.md。\@b.md me@example.com");
        check(line, "UltraThink <!-- x -->", "Ultra-Think <! -- x -- >");
        check(line, "!\u{200b}`id`", "! `id`");
    }

    #[test]
    fn a_body_has_nothing_live() {
        check(body, "!`id`\n```!\nid\n```", "! `id`\n``` !\nid\n```");
        check(body, "```!`id`", "``` ! `id`");
        check(body, "see @a.md、@b.md", r"see \@a.md、\@b.md");
        check(body, r"$ARGUMENTS \\$ARGUMENTS", r"\$ARGUMENTS \\$ ARGUMENTS");
    }

    #[test]
    fn commands_in_a_body_keep_their_meaning() {
        check(body, "awk '{print $1}'", r"awk '{print \$1}'");
        check(body, r#"ssh db "awk '{print \$2}' log""#, r#"ssh db "awk '{print \$ 2}' log""#);
        check(body, r#"awk -v a="$1" '{print "x" $2}'"#, r#"awk -v a="${1}" '{print "x" \$2}'"#);
        check(body, "cd ${CLAUDE_PROJECT_DIR}/web", "cd ${CLAUDE_PROJECT_DIR:-}/web");
        check(body, "npm i -D @types/node", r"npm i -D \@types/node");
    }

    #[test]
    fn a_body_keeps_what_is_not_live() {
        let text = "1. Use `println!`:\n\n\techo \"$HOME ${PWD} $(id) $@\" `@x` a@b.c @ noon\n";
        check(body, text, text);
    }
}
