//! Finds the instruction in an English sentence.

use crate::lesson::topic::Topic;

/// A longer sentence that opens with "no" is taken for a reply, not a ban.
const MAX_BAN_WORDS: usize = 6;

/// Openings that carry only tone.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "no,", "no -", "no —", "no:", "nope", "nah", "yes", "yeah", "yep", "ok", "okay", "hmm", "hm", "um", "ugh", "oh", "hey",
    "wait", "well", "so", "and", "but", "then", "also", "similarly", "likewise", "btw", "anyway", "now", "again", "actually", "please", "pls", "just", "maybe", "note:",
    "i think", "i guess", "sorry", "thanks", "from now on", "going forward", "in future", "in the future", "next time",
    "remember,", "remember:", "remember that", "i told you to", "i said", "like i said", "as i said", "that's wrong", "wrong,",
    "not like that", "stop,", "i told you", "never mind", "house rule:", "rule:", "important:",
];

/// Openings that only look like one of those.
const NOT_FILLERS: &[&str] = &["wait for", "wait until", "wait till"];

/// Openings of a clause that says when the order after it holds.
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "if", "when", "whenever", "unless", "until", "once", "while", "during", "before", "after", "on", "in", "for", "at",
    "with", "without", "except", "outside", "as long as",
];

const TRAILERS: &[&str] = &[
    " please",
    " pls",
    " again",
    " next time",
    " from now on",
    " going forward",
    " thanks",
    " tho",
    " though",
    ", ok",
    ", okay",
];

/// Openings of requests and complaints that a verb follows, and what stands for them in an order.
#[rustfmt::skip]
const BEFORE_VERB: &[(&str, &str)] = &[
    ("let's not", "do not "), ("lets not", "do not "), ("you should not", "do not "), ("you shouldn't", "do not "),
    ("we should not", "do not "), ("we shouldn't", "do not "), ("you must not", "do not "), ("we don't", "do not "),
    ("we do not", "do not "), ("we dont", "do not "), ("i don't want you to", "do not "), ("i don't want to", "do not "),
    ("i do not want to", "do not "), ("i dont want to", "do not "), ("no need to", "do not "), ("we don't need to", "do not "),
    ("we dont need to", "do not "), ("you don't need to", "do not "), ("don't", "do not "), ("dont", "do not "),
    ("do not", "do not "), ("can you not", "do not "), ("why did you", "do not "), ("it doesn't make sense to", "do not "),
    ("let's", ""), ("lets", ""), ("can you", ""), ("could you", ""), ("would you", ""), ("can we", ""), ("could we", ""),
    ("you should", ""), ("we should", ""), ("you must", ""), ("we must", ""), ("you need to", ""), ("we need to", ""),
    ("need to", ""), ("you have to", ""), ("we have to", ""), ("i want you to", ""), ("i need you to", ""), ("i'd rather", ""),
    ("i rather", ""), ("you forgot to", ""), ("forgot to", ""), ("you didn't", ""), ("you did not", ""), ("you didnt", ""),
    ("didn't", ""), ("did not", ""), ("why didn't you", ""), ("why don't you", ""), ("why not", ""), ("remember to", ""),
    ("don't forget to", ""), ("you were supposed to", ""), ("you don't have to", "do not "), ("not to", "do not "),
    ("we", ""), ("", ""),
];

/// Openings that a noun follows.
#[rustfmt::skip]
const BEFORE_NOUN: &[(&str, &str)] = &[
    ("you forgot", "do not forget "), ("forgot", "do not forget "), ("you missed", "do not leave out "),
    ("missed", "do not leave out "), ("you skipped", "do not skip "), ("skipped", "do not skip "),
    ("you left out", "do not leave out "), ("where is", "include "), ("where are", "include "), ("where's", "include "),
    ("i prefer", "prefer "), ("no use", "use "),
];

#[rustfmt::skip]
const VERBS: &[&str] = &[
    "add", "address", "always", "answer", "apply", "ask", "attach", "automate", "avoid", "back", "build", "bump", "bundle", "call",
    "change", "check", "cite", "clean", "close", "commit", "compare", "confirm", "convert", "copy", "create", "delete", "deploy",
    "describe", "document", "drop", "edit", "end", "ensure", "exclude", "explain", "fetch", "fix", "follow", "force", "force-push",
    "forget", "format", "generate", "give", "group", "guess", "handle", "hardcode", "hard-code", "ignore", "implement", "include",
    "install", "keep", "leave", "limit", "link", "lint", "list", "load", "log", "look", "make", "mark", "mention", "merge",
    "migrate", "mock", "modify", "move", "name", "never", "omit", "only", "open", "order", "overwrite", "pass", "pin", "place", "post",
    "prefer", "prefix", "print", "publish", "pull", "push", "put", "quote", "read", "rebase", "rebuild", "regenerate", "remove",
    "rename", "replace", "reply", "report", "respond", "restart", "return", "reuse", "review", "rewrite", "run", "save", "search",
    "send", "set", "shorten", "show", "sign", "skip", "sort", "specify", "split", "squash", "stage", "start", "state", "stick",
    "stop", "store", "summarize", "switch", "sync", "tag", "take", "tell", "test", "think", "touch", "translate", "treat", "update",
    "upload", "use", "validate", "verify", "wait", "wrap", "write",
];

/// What shows that a sentence which opens with a word like "test" is a statement about one.
const STATEMENT_VERBS: &[&str] = &[
    "is", "are", "was", "were", "has", "had", "failed", "fails", "failing", "still", "doesn't",
    "didn't", "broke", "looks",
];

/// What shows that "never" or "always" tells what happened, as a word that ends in "ed" does.
const PAST_VERBS: &[&str] = &["did", "got", "made", "ran", "said", "saw", "sent", "told", "wrote"];

/// `sentence` as an order, if it is a request, a rule or a complaint that implies one.
pub(super) fn instruction(sentence: &str) -> Option<String> {
    let sentence = sentence.replace('’', "'");
    let mut rest = without_fillers(&sentence);
    while let Some(shorter) = TRAILERS.iter().find_map(|it| strip_end(rest, it)) {
        rest = shorter.trim_end_matches(',');
    }
    // "That is wrong, always use pnpm": the order may be the second clause.
    order(rest).or_else(|| {
        let (lead, remedy) =
            [": ", ", ", "; ", " - ", " — "].iter().find_map(|it| rest.split_once(it))?;
        let remedy = order(without_fillers(remedy))?;
        Some(if opens_with_condition(lead) {
            format!("{lead}, {remedy}")
        } else if Topic::of_text(lead).is_specific() {
            format!("{remedy} ({lead})")
        } else {
            remedy
        })
    })
}

/// Whether `sentence` narrows an order beside it: "Except on Fridays."
pub(super) fn is_exception(sentence: &str) -> bool {
    let words: Vec<String> = sentence.split([' ', ',']).map(str::to_lowercase).collect();
    words.iter().any(|it| it == "except" || it == "unless")
        || words.windows(2).any(|it| it[0] == "only" && CONDITIONS.contains(&it[1].as_str()))
}

fn opens_with_condition(sentence: &str) -> bool {
    CONDITIONS.iter().any(|it| strip_start(sentence, it).is_some())
}

fn order(sentence: &str) -> Option<String> {
    let with_verb = BEFORE_VERB.iter().find_map(|(opening, replacement)| {
        let rest = without_fillers(strip_start(sentence, opening)?);
        let is_doubled = !replacement.is_empty() && strip_start(rest, "never").is_some();
        (opens_with_verb(rest) && !is_doubled).then(|| format!("{replacement}{rest}"))
    });
    let with_noun = || {
        BEFORE_NOUN.iter().find_map(|(opening, replacement)| {
            let rest = strip_start(sentence, opening)?;
            Some(match rest.strip_prefix("to ") {
                Some(action) => action.to_owned(),
                None => format!("{replacement}{rest}"),
            })
        })
    };
    // "No merge the branch" lacks a comma, while "no merge commits" is a ban.
    let after_no = || {
        let rest = strip_start(sentence, "no")?;
        let has_object =
            matches!(rest.split(' ').nth(1)?, "the" | "a" | "an" | "it" | "them" | "all" | "my");
        (opens_with_verb(rest) && has_object).then(|| rest.to_owned())
    };
    let as_it_is = || (is_rule(sentence) || is_ban(sentence)).then(|| sentence.to_owned());
    with_verb.or_else(with_noun).or_else(after_no).or_else(as_it_is)
}

/// "Titles must be short" and "don't yell" need no rewording.
fn is_rule(sentence: &str) -> bool {
    let words: Vec<String> = sentence.split(' ').map(str::to_lowercase).collect();
    let is_question = ["why", "what", "how", "should", "shouldn't", "is", "are", "does", "do", "i"]
        .contains(&words[0].as_str());
    let has_modal =
        words.iter().take(8).any(|it| ["should", "shouldn't", "must"].contains(&it.as_str()));
    let is_regret = words.windows(2).any(|it| it[0].starts_with("should") && it[1] == "have")
        && words[0] == "you";
    (has_modal && !is_question && !is_regret)
        || ["don't", "do not"].iter().any(|it| strip_start(sentence, it).is_some())
}

/// "No emoji in titles" forbids something, while "no output was written" reports a fault.
fn is_ban(sentence: &str) -> bool {
    const REPORTS: &[&str] = &[
        "it", "that", "the", "this", "i", "you", "we", "change", "data", "errors", "idea", "luck",
        "output", "problem",
    ];
    let lower = sentence.to_lowercase();
    let words: Vec<&str> = lower.split([' ', '\'']).collect();
    matches!(words[..], ["no", first, ..] if !REPORTS.contains(&first))
        && words.len() <= MAX_BAN_WORDS
        && !words.iter().any(|it| STATEMENT_VERBS.contains(it))
}

fn opens_with_verb(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let mut words = lower.split(' ');
    let (Some(first), Some(second)) = (words.next(), words.next()) else { return false };
    let is_past = PAST_VERBS.contains(&second)
        || (second.ends_with("ed") && !second.ends_with("eed") && second != "embed");
    VERBS.contains(&first)
        && !STATEMENT_VERBS.contains(&second)
        && !(is_past && ["always", "never", "only"].contains(&first))
}

/// Whether the order points at something that only the conversation shows: "move it there".
pub(super) fn leans_on_context(instruction: &str) -> bool {
    let lower = instruction.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut opening = words.filter(|word| !["do", "not", "always", "never"].contains(word)).take(2);
    !opens_with_condition(instruction)
        && opening
            .any(|word| ["it", "this", "that", "these", "those", "them", "they"].contains(&word))
}

fn without_fillers(mut sentence: &str) -> &str {
    while let Some(rest) = FILLERS.iter().find_map(|it| strip_start(sentence, it))
        && NOT_FILLERS.iter().all(|it| strip_start(sentence, it).is_none())
    {
        sentence = rest;
    }
    sentence
}

/// `sentence` after the words `opening`, in any letter case.
fn strip_start<'a>(sentence: &'a str, opening: &str) -> Option<&'a str> {
    let (start, rest) = sentence.split_at_checked(opening.len())?;
    let is_whole = opening.is_empty() || rest.starts_with([' ', ',', '!', ':']);
    (is_whole && start.eq_ignore_ascii_case(opening))
        .then(|| rest.trim_start_matches([' ', ',', '!', ':']))
}

fn strip_end<'a>(sentence: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, end) = sentence.split_at_checked(sentence.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(rest)
}
