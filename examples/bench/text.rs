//! Seeded filler with the texture of real sessions: prose, source code and complaints.

use fastrand::Rng;

const NOUNS: &[&str] = &[
    "cache",
    "changelog",
    "checkout",
    "config",
    "cursor",
    "database",
    "endpoint",
    "export",
    "fixture",
    "handler",
    "header",
    "import",
    "index",
    "invoice",
    "layout",
    "ledger",
    "locale",
    "logger",
    "manifest",
    "migration",
    "parser",
    "payment",
    "pipeline",
    "profile",
    "queue",
    "readme",
    "receipt",
    "router",
    "schema",
    "session",
    "sidebar",
    "snapshot",
    "template",
    "timeout",
    "token",
    "upload",
    "version",
    "webhook",
    "widget",
    "worker",
];
const VERBS: &[&str] = &[
    "update", "check", "rename", "split", "validate", "document", "rebuild", "sort", "test",
    "publish", "remove", "format",
];

pub fn noun(rng: &mut Rng) -> &'static str {
    NOUNS[rng.usize(..NOUNS.len())]
}

fn verb(rng: &mut Rng) -> &'static str {
    VERBS[rng.usize(..VERBS.len())]
}

pub fn request(rng: &mut Rng) -> String {
    let (verb, first, second) = (verb(rng), noun(rng), noun(rng));
    match rng.u8(..4) {
        0 => format!("Now {verb} the {first} for the {second}."),
        1 => format!("Looks good. Can you also {verb} the {first} {second}?"),
        2 => format!("次は {first} の {second} を確認してください。"),
        _ => format!("Please {verb} the {first}. {}", prose(rng, 300)),
    }
}

pub fn complaint(rng: &mut Rng) -> String {
    let (verb, first, second) = (verb(rng), noun(rng), noun(rng));
    match rng.u8(..3) {
        0 => format!("No, you forgot to {verb} the {first} {second}."),
        1 => format!("That is wrong, the {first} still breaks when we {verb} the {second}."),
        _ => format!("違います。{first} の {second} が抜けています。"),
    }
}

/// About `bytes` of sentences.
pub fn prose(rng: &mut Rng, bytes: usize) -> String {
    repeat(bytes, || {
        let end = if rng.u8(..4) == 0 { "\n\n" } else { " " };
        format!(
            "We {} the `{}` before the {} {} is read.{end}",
            verb(rng),
            noun(rng),
            noun(rng),
            noun(rng)
        )
    })
}

/// About `bytes` of source code, whose quotes and line breaks JSON has to escape.
pub fn code(rng: &mut Rng, bytes: usize) -> String {
    repeat(bytes, || {
        let (verb, first, second) = (verb(rng), noun(rng), noun(rng));
        match rng.u8(..4) {
            0 => format!(
                "  const {first} = await {verb}({second}, {{ name: \"{first}-{}\" }});\n",
                rng.u16(..)
            ),
            1 => format!("  if (!{first}.{second}) {{\n    return {verb}({first});\n  }}\n"),
            2 => format!("  // We {verb} the {first} once for each {second}.\n"),
            _ => format!("  {first}[{}] = {second}.{verb}();\n", rng.u8(..)),
        }
    })
}

/// Most sizes are well below `mean`, and a few are many times as large.
pub fn size(rng: &mut Rng, mean: usize) -> usize {
    ((1.0 - rng.f64()).ln().powi(2) * mean as f64 / 2.0) as usize
}

fn repeat(bytes: usize, mut piece: impl FnMut() -> String) -> String {
    let mut text = piece();
    while text.len() < bytes {
        text += &piece();
    }
    text
}
