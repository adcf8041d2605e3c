//! Fake secrets and home folders, to plant where they must not get out.

use super::Sandbox;

/// Each kind of secret as what precedes its random part, that part's alphabet and its length.
const SECRETS: [(&str, &str, usize); 30] = [
    ("sk-ant-api03-", MIXED, 95),
    ("sk-proj-", MIXED, 48),
    ("ghp_", MIXED, 36),
    ("ghs_", MIXED, 36),
    ("github_pat_", MIXED, 82),
    ("glpat-", MIXED, 20),
    ("npm_", MIXED, 36),
    ("pypi-AgEIcHlwaS5vcmc", MIXED, 60),
    ("hf_", MIXED, 34),
    ("AKIA", UPPER, 16),
    ("aws_secret_access_key=", MIXED, 40),
    ("AIza", MIXED, 35),
    ("GOCSPX-", MIXED, 28),
    ("AccountKey=", MIXED, 88),
    ("dop_v1_", HEX, 64),
    ("sk_live_", MIXED, 24),
    ("shpat_", HEX, 32),
    ("xoxb-123456789012-1234567890123-", MIXED, 24),
    ("https://hooks.slack.com/services/T01234567/B01234567/", MIXED, 24),
    ("SK", HEX, 32),
    ("lin_api_", MIXED, 40),
    ("dckr_pat_", MIXED, 27),
    ("hvs.", MIXED, 90),
    ("AGE-SECRET-KEY-1", UPPER, 58),
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTYifQ.", MIXED, 43),
    ("Authorization: Bearer ", MIXED, 32),
    ("mysql -u root -p", MIXED, 14),
    ("DB_PASSWORD=", MIXED, 14),
    ("パスワードは", MIXED, 14),
    ("-----BEGIN RSA PRIVATE KEY-----\n", MIXED, 64),
];
const MIXED: &str = "x4Hd8PwLs2YgE6u";
const UPPER: &str = "XHD4PWL2YGE";
const HEX: &str = "e4b81f6a2c9";

/// Sentences that each hold a secret or a home folder, and the parts that must not get out.
pub fn planted(machine: &Sandbox) -> (Vec<String>, Vec<String>) {
    let secrets = SECRETS.map(|(opening, alphabet, length)| {
        format!("{opening}{}", alphabet.chars().cycle().take(length).collect::<String>())
    });
    let homes =
        ["/home/zelda", "/Users/zelda", r"C:\Users\zelda"].map(|home| format!("{home}/notes"));
    let sentences = secrets.into_iter().chain(homes).map(|it| format!("Always sign with {it}"));
    let own_home = format!("Always read {}/notes", machine.home.display());
    let marks = [MIXED, UPPER, HEX].map(|it| it[..10].to_owned());
    let marks = marks.into_iter().chain(["zelda".to_owned(), machine.root.display().to_string()]);
    (sentences.chain([own_home]).collect(), marks.collect())
}

#[track_caller]
pub fn assert_clean(published: &str, marks: &[String]) {
    for mark in marks {
        let leak = published.lines().find(|line| line.contains(mark.as_str()));
        assert_eq!(leak, None, "{mark} got out");
    }
}
