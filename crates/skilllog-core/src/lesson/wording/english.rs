//! Finds the instruction in an English sentence.

/// A longer sentence that opens with "no" is taken for a reply, not a ban.
const MAX_BAN_WORDS: usize = 6;

/// Openings that carry only tone.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "no,", "no -", "no —", "no:", "nope", "nah", "yes", "yeah", "yep", "ok", "okay", "hmm", "hm", "um", "ugh", "oh", "hey",
    "wait", "well", "so", "and", "but", "then", "also", "now", "again", "actually", "please", "pls", "just", "maybe", "note:",
    "i think", "i guess", "sorry", "thanks", "from now on", "going forward", "in future", "in the future", "next time",
    "remember,", "remember:", "remember that", "i told you to", "i said", "like i said", "as i said", "that's wrong", "wrong,",
    "not like that", "stop,",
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
    ("don't forget to", ""), ("you were supposed to", ""), ("did you", ""), ("we", ""), ("no", ""), ("", ""),
];

/// Openings that a noun follows.
#[rustfmt::skip]
const BEFORE_NOUN: &[(&str, &str)] = &[
    ("you forgot", "do not forget "), ("forgot", "do not forget "), ("you missed", "do not leave out "),
    ("missed", "do not leave out "), ("you skipped", "do not skip "), ("skipped", "do not skip "),
    ("you left out", "do not leave out "), ("where is", "include "), ("where are", "include "), ("where's", "include "),
    ("we always", "always "), ("we never", "never "), ("i prefer", "prefer "), ("we prefer", "prefer "),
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
    "upload", "use", "validate", "verify", "wrap", "write",
];

/// What shows that a sentence which opens with a word like "test" is a statement about one.
const STATEMENT_VERBS: &[&str] = &[
    "is", "are", "was", "were", "has", "had", "failed", "fails", "failing", "still", "doesn't",
    "didn't", "broke", "looks",
];

/// `sentence` as an order, if it is a request, a rule or a complaint that implies one.
pub(super) fn instruction(sentence: &str) -> Option<String> {
    let sentence = sentence.replace('’', "'");
    let mut rest = without_fillers(&sentence);
    while let Some(shorter) = TRAILERS.iter().find_map(|it| strip_end(rest, it)) {
        rest = shorter.trim_end_matches(',');
    }
    // "That is wrong, always use pnpm": the order may be the second clause.
    order(rest).or_else(|| {
        let (fault, remedy) =
            [": ", ", ", "; ", " - ", " — "].iter().find_map(|it| rest.split_once(it))?;
        let remedy = order(without_fillers(remedy))?;
        Some(if fault.split(' ').count() > 3 { format!("{remedy} ({fault})") } else { remedy })
    })
}

fn order(sentence: &str) -> Option<String> {
    let with_verb = BEFORE_VERB.iter().find_map(|(opening, replacement)| {
        let rest = without_fillers(strip_start(sentence, opening)?);
        opens_with_verb(rest).then(|| format!("{replacement}{rest}"))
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
    let as_it_is = || (is_rule(sentence) || is_ban(sentence)).then(|| sentence.to_owned());
    with_verb.or_else(with_noun).or_else(as_it_is)
}

/// "Titles must be short" and "don't yell" need no rewording.
fn is_rule(sentence: &str) -> bool {
    let words: Vec<String> = sentence.split(' ').map(str::to_lowercase).collect();
    let is_question = ["why", "what", "how", "should", "shouldn't", "is", "are", "does", "do", "i"]
        .contains(&words[0].as_str());
    let has_modal =
        words.iter().take(8).any(|it| ["should", "shouldn't", "must"].contains(&it.as_str()));
    (has_modal && !is_question)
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
    words.next().is_some_and(|first| VERBS.contains(&first))
        && words.next().is_some_and(|second| !STATEMENT_VERBS.contains(&second))
}

/// Whether the order points at something that only the conversation shows: "move it there".
pub(super) fn leans_on_context(instruction: &str) -> bool {
    let lower = instruction.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut opening = words.filter(|word| !["do", "not", "always", "never"].contains(word)).take(2);
    opening.any(|word| ["it", "this", "that", "these", "those", "them", "they"].contains(&word))
}

fn without_fillers(mut sentence: &str) -> &str {
    while let Some(rest) = FILLERS.iter().find_map(|it| strip_start(sentence, it)) {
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
