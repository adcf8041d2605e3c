//! Tells Japanese text from the rest, so that what we add is in the writer's language.

/// Whether `text` is mainly Japanese.
///
/// A Japanese character weighs as much as a Latin word, because Japanese technical writing is
/// full of commands and names. Kanji alone could be Chinese, so some of it must be kana.
pub fn is_japanese(text: &str) -> bool {
    let kana =
        text.chars().filter(|c| matches!(c, 'ぁ'..='ヺ' | 'ー' | '\u{ff66}'..='\u{ff9d}')).count();
    let kanji = text.chars().filter(|c| matches!(c, '一'..='鿿')).count();
    let latin_words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|w| w.len() > 1);
    kana > 0 && kana * 10 >= kanji && kana + kanji >= latin_words.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn japanese_with_commands_in_it_is_japanese() {
        assert!(is_japanese("npm ではなく pnpm install を使って"));
        assert!(is_japanese("手順を確認"));
    }

    #[test]
    fn other_languages_are_not() {
        assert!(!is_japanese(""));
        assert!(!is_japanese("Use this when the user says deploy, ship it or デプロイ."));
        assert!(!is_japanese("请先运行测试"));
        assert!(!is_japanese("먼저 테스트를 실행하세요"));
    }
}
