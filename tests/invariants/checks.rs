//! What must hold for any input. The property tests and the fuzz targets both run these.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex_lite::Regex;
use skilllog_core::skill::frontmatter;
use skilllog_core::skill::section::{self, Kind};
use skilllog_core::text::{excerpt, inert, markdown, one_line, printable, redact};
use skilllog_core::transcript;

/// What Claude Code acts on in a skill.
static LIVE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(^|[SPACE])!`",
        "```!",
        r"(^|[SPACE。、\u{ff01}\u{ff1f}])@[^SPACE]",
        r"(^|[^\\]|\\\\)\$([0-9]+\b|ARGUMENTS)",
        r"\$\{CLAUDE_\w+\}",
        "(?i)ultrathink",
    ];
    // The client's patterns are JavaScript's, and so is its white space.
    let space =
        r"\s\u{a0}\u{1680}\u{2000}-\u{200a}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}";
    Regex::new(&forms.join("|").replace("SPACE", space)).unwrap()
});

/// What GitHub turns into a mention, a reference or a link in plain text.
static LINKED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)@\w|#\d|gh-\d|://|www\.").unwrap());

pub fn escapers(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for escape in [inert::line, inert::body] {
        let inert = escape(&text);
        assert!(!LIVE.is_match(&inert), "live: {inert:?}");
        assert_eq!(escape(&inert), inert);
    }
    assert!(!inert::line(&text).contains('\n'));
    assert_eq!(inert::body(&text).split('\n').count(), printable(&text).split('\n').count());

    let short = excerpt(&redact(&text), 20);
    assert!(short.chars().count() <= 20 && !short.contains(char::is_control), "{short:?}");
    let token = format!("ghp_{}", "a1B".repeat(12));
    assert!(!redact(&format!("{token} {text}")).contains(&token) || text.contains("a1B"));

    assert!(!LINKED.is_match(&markdown::commit_text(&text)));
    let (quoted, plain) = (markdown::quote(&text), one_line(&text));
    for document in [format!("|{quoted} |=|\n|-|-|\n"), quoted] {
        let shown = shown_text(&document);
        assert!(!LINKED.is_match(&shown), "linked: {shown:?}");
        let expected = if document.starts_with('|') { format!("{plain}=") } else { plain.clone() };
        assert_eq!(shown.replace('\u{200d}', ""), expected.replace('\u{200d}', ""));
    }
}

/// What a reader sees of Markdown that may hold only paragraphs or a table.
fn shown_text(document: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let pieces = Parser::new_ext(document, options).map(|event| match event {
        Event::Text(text) => text.into_string(),
        Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::TableHead | Tag::TableCell)
        | Event::End(_) => String::new(),
        markup => panic!("{markup:?} in {document:?}"),
    });
    pieces.collect()
}

pub fn frontmatter(bytes: &[u8]) {
    let text = one_line(&String::from_utf8_lossy(bytes));
    let quoted = format!("---\nhint: {}\n---\n", frontmatter::quote(&text));
    let is_within_limits = quoted.len() < frontmatter::MAX_FRONTMATTER_BYTES
        && text.matches(['[', '{']).count() <= frontmatter::MAX_BRACKETS;
    if !text.is_empty() && is_within_limits {
        assert_eq!(frontmatter::read(quoted.as_bytes()).get("hint"), Some(text.as_str()));
        assert_eq!(frontmatter::faults(quoted.as_bytes()), []);
    }

    let file = [b"---\n", bytes, b"\n---\n"].concat();
    let before = frontmatter::read(&file);
    assert!(frontmatter::faults(&file).len() <= before.keys().count() + 1);
    let Ok(changed) = frontmatter::set(&file, "status", "stale") else { return };
    let after = frontmatter::read(&changed);
    assert_eq!(after.get("status"), Some("stale"));
    assert_eq!(frontmatter::body(&changed), frontmatter::body(&file));
    for key in before.keys().filter(|key| *key != "status") {
        assert_eq!(after.get(key), before.get(key));
    }
    assert_eq!(frontmatter::remove(&changed, "status"), frontmatter::remove(&file, "status"));
}

/// The input is a skill, and also the text of a lesson for it.
pub fn section(file: &[u8]) {
    let present = section::lessons(file);
    let text = excerpt(&String::from_utf8_lossy(file), 60);
    let Ok(one) = section::add(file, "fuzz-1", Kind::Warning, &format!("a {text}")) else { return };
    assert_eq!(section::lessons(&one).len(), present.len() + 1);
    assert_eq!(frontmatter::read(&one), frontmatter::read(file));
    assert!(section::add(&one, "fuzz-1", Kind::Format, "Again.").is_err());

    let two = section::add(&one, "fuzz-2", Kind::Checklist, "Use `b`.").unwrap_or(one.clone());
    let rest = section::remove(&two, "fuzz-1").expect("the lesson was added");
    let rest = section::remove(&rest, "fuzz-2").unwrap_or(rest);
    assert_eq!(section::lessons(&rest), present);
    // A section that was there and empty goes with our lesson.
    if !String::from_utf8_lossy(file).contains("skilllog:begin") {
        assert_eq!(rest.escape_ascii().to_string(), file.escape_ascii().to_string());
    }
}

/// No bytes in a transcript cost the line after them.
pub fn transcript(bytes: &[u8]) {
    let last =
        br#"{"type":"user","origin":{"kind":"human"},"message":{"content":"The last words."}}"#;
    let lines = [bytes, b"\n", last, b"\n"].concat();
    let mut words = String::new();
    let remember = |_: &transcript::Record, event: &transcript::Event| {
        if let transcript::Event::Words(typed) = event {
            words.clone_from(&typed.text);
        }
    };
    transcript::events(&lines[..], remember).unwrap();
    assert_eq!(words, "The last words.");
    transcript::parse(&lines[..]).expect("reading from memory cannot fail");
}
