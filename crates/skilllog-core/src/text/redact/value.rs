//! Judges whether what follows a label such as "password" is the secret itself.

use std::ops::Range;

use super::REDACTED;

/// No shorter value is taken for a key or token; `token: next` is ordinary code.
pub(super) const MIN_KEY_LENGTH: usize = 8;
/// The same for a value without a digit.
pub(super) const MIN_LETTERS_KEY_LENGTH: usize = 16;

/// Words that follow "password" without being one, apart from those with a telltale ending.
const ORDINARY_WORDS: &str = "a absent again an and any argon2 auth bad base64 bcrypt below \
    blank bool boolean bytes correct different empty env error false field fine from gone good \
    hash here hidden in incorrect input int invalid it key long mandatory md5 necessary new nil \
    no none not null number ok old on optional or pass passwd password plaintext present private \
    pwd ready reset right safe same scrypt secret secure sent set sha1 sha256 short shown str \
    string strong text that the there this token true undefined unknown unset user valid value \
    varchar weak what wrong yes";

/// How much a rule's match says by itself.
#[derive(Clone, Copy)]
pub(super) enum Value {
    /// A vendor's format: the match is a secret.
    Token,
    /// A place that only ever holds a credential: a secret unless it is a placeholder.
    Credential,
    /// Follows a name such as `api_key`: a secret if it looks generated.
    Key,
    /// Follows "password": a secret unless it reads as code or as the rest of the sentence.
    Password,
    /// Stands next to "password" with nothing between: a secret only if it is no plain word.
    Adjacent,
}

impl Value {
    /// How much of what was found at `place` in `text` is secret.
    pub(super) fn secret_length(self, text: &str, place: Range<usize>) -> Option<usize> {
        let (found, after) = (&text[place.clone()], &text[place.end..]);
        let is_quoted = text[..place.start].ends_with(['"', '\'', '`', '「']);
        let value = match self {
            Self::Token => return Some(found.len()),
            _ if is_quoted => found,
            _ => found.trim_end_matches(['.', ',', ';', ':', '?', ')', '}']),
        };
        let is_secret = !is_placeholder(value)
            && !found.ends_with("-...")
            && match self {
                Self::Token | Self::Credential => true,
                Self::Key => is_generated(value) && !is_code(value),
                Self::Password if is_quoted => !is_ordinary(value) && !is_variable_name(value),
                Self::Password => {
                    let ends_clause = value.len() < found.len() || ends_clause(after);
                    !is_ordinary(value) && !is_code(value) && (ends_clause || !is_word(value))
                }
                Self::Adjacent => {
                    has_digit(value)
                        && value.contains(|c: char| c.is_ascii_alphabetic())
                        && !is_ordinary(value)
                        && !is_code(value)
                }
            };
        is_secret.then_some(value.len())
    }
}

pub(super) fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '+' | '/' | '=' | '~')
}

fn is_placeholder(value: &str) -> bool {
    let lowercase = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || is_word(name) || is_variable_name(name) || name.len() == 1
    });
    let has = |parts: &[&str]| parts.iter().any(|part| lowercase.contains(part));
    is_variable
        || value.starts_with(['<', '{', '['])
        || (value.starts_with('%') && (value.ends_with(['%', 's']) || value.len() < 4))
        || matches!(lowercase.as_str(), "pass" | "password")
        || value.contains(REDACTED.trim_matches(['[', ']']))
        || !value.contains(|c: char| c.is_alphanumeric() && !matches!(c, 'x' | 'X'))
        || has(&["xxxx", "-xxx", "..."])
        || (has(&["your", "example", "placeholder"]) && !has_digit(value))
}

fn is_generated(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let has_random_case =
        value.len() >= MIN_LETTERS_KEY_LENGTH && (3..8).contains(&(capitals * 10 / value.len()));
    let is_long_run = value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    value.len() >= MIN_KEY_LENGTH && (digits > 0 || has_random_case || is_long_run)
}

/// A call, a path, an address or a name, which says where the secret is and not what it is.
fn is_code(value: &str) -> bool {
    let is_name_char = |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '.' | '?' | ':');
    let value = value.strip_suffix('!').filter(|name| name.contains('.')).unwrap_or(value);
    let (name, rest) = value.split_at(value.find(|c| !is_name_char(c)).unwrap_or(value.len()));
    let is_path = value.starts_with(['/', '~', '.'])
        && !value.contains(|c: char| c.is_ascii_uppercase() || c == '+');
    let is_call = value.split_once('(').is_some_and(|(callee, _)| callee.contains(['_', '.']));
    is_path
        || is_call
        || is_variable_name(value)
        || value.contains("://")
        || (!name.is_empty() && rest.starts_with(['(', '[', '<']) && !has_digit(rest))
        || (rest.is_empty() && name.contains(['.', '_', ':']))
        || (rest.is_empty() && name.to_ascii_lowercase().ends_with("password"))
}

fn is_variable_name(value: &str) -> bool {
    value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

fn is_word(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
}

fn is_ordinary(value: &str) -> bool {
    let word = value.trim_matches(['*', '&', '!']).to_ascii_lowercase();
    word.len() < 4
        || ORDINARY_WORDS.split(' ').any(|ordinary| ordinary == word)
        || (is_word(&word) && ["ed", "ing", "ly", "ble"].iter().any(|end| word.ends_with(end)))
}

fn ends_clause(after: &str) -> bool {
    let after = after.trim_start_matches(' ');
    after.is_empty()
        || after.starts_with(['"', '\'', '`', '\\'])
        || [
            "\n",
            "。",
            "、",
            "です",
            "だ",
            "にし",
            "に変",
            "に設",
            "でログイン",
            "and ",
            "for ",
            "so ",
            "but ",
            "then ",
        ]
        .iter()
        .any(|end| after.starts_with(end))
}
