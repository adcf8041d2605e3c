//! The content words of a text, for telling whether two texts are about the same thing.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// The terms of `text` in order, repeats included: stemmed words without the function words, and
/// pairs of characters for scripts that are written without spaces.
pub fn terms(text: &str) -> Vec<String> {
    let text = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfkc().flat_map(char::to_lowercase).collect(),
    };
    let stemmer = Stemmer::create(Algorithm::English);
    let mut terms = Vec::new();
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let script = script_of(first);
        let (word, after) =
            rest.split_at(rest.find(|c| script_of(c) != script).unwrap_or(rest.len()));
        rest = after;
        match script {
            Script::Spaced if word.len() > 1 && !is_function_word(word) => {
                terms.push(stemmer.stem(word).into_owned());
            }
            Script::Katakana => terms.push(word.trim_end_matches('ー').to_owned()),
            Script::Han | Script::Hangul => {
                let characters: Vec<char> = word.chars().collect();
                terms.extend(characters.windows(2.min(characters.len())).map(String::from_iter));
            }
            Script::Spaced | Script::Separator => {}
        }
    }
    terms.retain(|term| !term.is_empty());
    terms
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Katakana,
    Han,
    Hangul,
    /// Punctuation, spaces, and hiragana, which is mostly particles and endings.
    Separator,
}

fn script_of(c: char) -> Script {
    match c {
        '\u{3040}'..='\u{309f}' | '・' => Script::Separator,
        '\u{30a1}'..='\u{30ff}' => Script::Katakana,
        '\u{3400}'..='\u{9fff}' | '々' => Script::Han,
        '\u{ac00}'..='\u{d7af}' => Script::Hangul,
        _ if c.is_alphanumeric() => Script::Spaced,
        _ => Script::Separator,
    }
}

#[rustfmt::skip]
fn is_function_word(word: &str) -> bool {
    matches!(
        word,
        "about" | "after" | "again" | "all" | "already" | "also" | "am" | "an" | "and" | "any" | "are" | "aren"
        | "as" | "at" | "be" | "because" | "been" | "before" | "being" | "both" | "but" | "by" | "can" | "could"
        | "did" | "didn" | "do" | "does" | "doesn" | "doing" | "don" | "dont" | "each" | "for" | "from" | "had"
        | "has" | "have" | "haven" | "here" | "how" | "if" | "in" | "into" | "is" | "isn" | "it" | "its" | "just"
        | "let" | "lets" | "ll" | "me" | "more" | "must" | "my" | "no" | "not" | "now" | "of" | "ok" | "okay"
        | "on" | "only" | "or" | "our" | "out" | "please" | "re" | "should" | "shouldn" | "so" | "some" | "still"
        | "such" | "than" | "that" | "the" | "their" | "them" | "then" | "there" | "these" | "they" | "this"
        | "those" | "to" | "too" | "up" | "us" | "ve" | "very" | "was" | "wasn" | "we" | "were" | "what" | "when"
        | "where" | "which" | "while" | "who" | "why" | "will" | "with" | "won" | "would" | "yes" | "you" | "your"
        | "cannot" | "cant" | "couldn" | "didnt" | "doesnt" | "hadn" | "hasn" | "isnt" | "wasnt" | "weren" | "wouldn"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_and_function_words_do_not_count() {
        assert_eq!(terms("You didn't run the Migrations!"), terms("running migration"));
        assert_eq!(terms("The tests weren't run"), terms("test runs"));
    }

    #[test]
    fn japanese_splits_at_particles() {
        assert_eq!(
            terms("ＡＰＩの変更履歴をサーバーに"),
            ["api", "変更", "更履", "履歴", "サーバ"]
        );
    }
}
