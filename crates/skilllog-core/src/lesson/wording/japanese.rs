//! Finds the instruction in a Japanese sentence, and ends it as a written rule does.

/// Openings that carry only tone.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "いや", "いえ", "いいえ", "違いますよ", "違います", "違う、", "ちがう", "そうじゃなくて", "そうではなく", "あと、", "また、", "あ、", "えっと",
    "すみませんが", "すみません", "ごめんなさい", "ごめん", "だから", "今後は", "今後も", "今後、", "次からは", "次から", "これからは",
];

/// Endings that soften a request without changing it.
#[rustfmt::skip]
const SOFTENERS: &[&str] = &[
    "ください", "下さい", "ほしいです", "欲しいです", "ほしい", "欲しい", "もらえますか", "もらえる", "くれますか", "くれる", "くれ",
    "お願いします", "おねがいします", "お願い", "ね", "よ", "って言った", "と言った", "って言いました", "と言いました",
];

/// Endings of requests and complaints, and what stands for them in a rule.
#[rustfmt::skip]
const ENDINGS: &[(&str, &str)] = &[
    ("を忘れています", "を忘れないこと"), ("を忘れてます", "を忘れないこと"), ("を忘れている", "を忘れないこと"),
    ("を忘れてる", "を忘れないこと"), ("が抜けています", "を忘れないこと"), ("が抜けてます", "を忘れないこと"),
    ("が抜けている", "を忘れないこと"), ("が抜けてる", "を忘れないこと"), ("が漏れています", "を忘れないこと"),
    ("が漏れてる", "を忘れないこと"), ("ないで", "ないこと"), ("ように", "こと"), ("こと", "こと"), ("べき", "こと"),
    ("禁止", "禁止"), ("不要", "不要"), ("不要です", "不要"), ("しましょう", "すること"),
    ("し忘れています", "し忘れないこと"), ("し忘れてます", "し忘れないこと"), ("し忘れてる", "し忘れないこと"),
    // The te-form hides the verb's class, so the common verbs are listed before the general rules.
    ("消して", "消すこと"), ("直して", "直すこと"), ("出して", "出すこと"), ("残して", "残すこと"), ("通して", "通すこと"),
    ("戻して", "戻すこと"), ("外して", "外すこと"), ("渡して", "渡すこと"), ("返して", "返すこと"), ("試して", "試すこと"),
    ("回して", "回すこと"), ("探して", "探すこと"), ("示して", "示すこと"), ("らして", "らすこと"), ("やして", "やすこと"),
    ("かして", "かすこと"), ("として", "とすこと"), ("流して", "流すこと"), ("足して", "足すこと"), ("して", "すること"),
    ("使って", "使うこと"), ("従って", "従うこと"), ("行って", "行うこと"), ("作って", "作ること"), ("切って", "切ること"),
    ("取って", "取ること"), ("送って", "送ること"), ("貼って", "貼ること"), ("守って", "守ること"), ("入って", "入ること"),
    ("やって", "やること"), ("待って", "待つこと"), ("読んで", "読むこと"), ("呼んで", "呼ぶこと"), ("いて", "くこと"),
    ("えて", "えること"), ("けて", "けること"), ("せて", "せること"), ("めて", "めること"), ("れて", "れること"),
    ("べて", "べること"), ("げて", "げること"), ("見て", "見ること"), ("に", "にすること"),
];

/// Endings that look like one of those, but regret or describe.
const NOT_ENDINGS: &[&str] = &["のに", "ていて", "でいて", "いうこと"];

/// `sentence` as a rule, if it is a request or a complaint that implies one.
pub(super) fn instruction(sentence: &str) -> Option<String> {
    let mut rest = sentence;
    while let Some(shorter) = FILLERS.iter().find_map(|it| rest.strip_prefix(it)) {
        rest = shorter.trim_start_matches(['、', ' ', '　']);
    }
    while let Some(shorter) = SOFTENERS.iter().find_map(|it| rest.strip_suffix(it)) {
        rest = shorter;
    }
    if NOT_ENDINGS.iter().any(|it| rest.ends_with(it)) {
        return None;
    }
    let ending = ENDINGS.iter().find(|(ending, _)| rest.ends_with(ending))?;
    Some(format!("{}{}", &rest[..rest.len() - ending.0.len()], ending.1))
}

/// Whether `sentence` narrows a rule beside it: "ただし本番は除く。"
pub(super) fn is_exception(sentence: &str) -> bool {
    [
        "ただし",
        "但し",
        "以外",
        "例外で",
        "は除",
        "を除",
        "場合だけ",
        "場合のみ",
        "ときだけ",
        "時だけ",
    ]
    .iter()
    .any(|it| sentence.contains(it))
}

/// Whether the rule points at something that only the conversation shows.
pub(super) fn leans_on_context(instruction: &str) -> bool {
    ["それ", "これ", "そこ", "ここ", "さっき", "その"].iter().any(|it| instruction.starts_with(it))
}
