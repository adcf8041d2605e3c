//! The text of the GitHub workflow.

use std::env;

use time::UtcOffset;

pub const FILE: &str = ".github/workflows/skill-improvements.yml";

const TEMPLATE: &str = include_str!("../../../assets/workflow.yml");
const SCHEDULE: &str = "\"7 6 * * *\"";
const ZONE: &str = "\"Etc/UTC\"";

/// Where the workflow installs skilllog from.
pub struct Source<'a> {
    pub url: &'a str,
    pub revision: &'a str,
}

/// A workflow that runs just after 6:00 in the user's zone.
pub fn new(source: &Source, offset: UtcOffset) -> String {
    let scheduled = match zone_name() {
        Some(zone) => TEMPLATE.replacen(ZONE, &format!("\"{zone}\""), 1),
        None => TEMPLATE.replacen(SCHEDULE, &schedule_in_utc(offset), 1),
    };
    with_source(&scheduled, source).expect("the template names its source")
}

/// `workflow` with another source and every other byte as it was, if it names a source.
pub fn with_source(workflow: &str, source: &Source) -> Option<String> {
    let set = |text: &str, key: &str, value: &str| {
        let start = text.find(key)? + key.len();
        let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        Some(format!("{} \"{value}\"{}", &text[..start], &text[end..]))
    };
    set(&set(workflow, "SKILLLOG_GIT:", source.url)?, "SKILLLOG_REV:", source.revision)
}

pub fn parse_url(text: &str) -> Result<String, &'static str> {
    let Some((scheme, rest)) = text.split_once("://").filter(|_| is_plain(text)) else {
        return Err("write it as https://HOST/PATH, without spaces or quotes");
    };
    let user = rest.split('/').next().and_then(|authority| authority.rsplit_once('@'));
    match user.is_some_and(|(user, _)| scheme != "ssh" || user.contains(':')) {
        true => Err("it holds credentials, which would be committed"),
        false => Ok(text.to_owned()),
    }
}

pub fn parse_revision(text: &str) -> Result<String, &'static str> {
    is_plain(text).then(|| text.to_owned()).ok_or("give a commit or a tag")
}

/// Whether `text` means nothing to YAML, to an expression of Actions, or to a shell.
fn is_plain(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@+~%".contains(c))
}

/// `TZ` comes first, as it does for the clock. A rule such as `JST-9` is no name.
fn zone_name() -> Option<String> {
    let name = env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok())?;
    let name = name.trim_start_matches(':');
    (is_plain(name) && name.contains('/')).then(|| name.to_owned())
}

fn schedule_in_utc(offset: UtcOffset) -> String {
    let minutes = (6 * 60 + 7 - offset.whole_minutes()).rem_euclid(24 * 60);
    format!("\"{} {} * * *\"", minutes % 60, minutes / 60)
}

#[cfg(test)]
mod tests {
    use time::macros::offset;

    use super::*;

    #[test]
    fn a_zone_without_a_name_is_converted() {
        assert_eq!(schedule_in_utc(offset!(UTC)), SCHEDULE);
        assert_eq!(schedule_in_utc(offset!(+9)), "\"7 21 * * *\"");
        assert_eq!(schedule_in_utc(offset!(+5:30)), "\"37 0 * * *\"");
    }

    #[test]
    fn a_source_cannot_hold_code_or_credentials() {
        for url in ["https://a.test/${{ x }}", "https://t0ken@a.test/b", "a.test/b", "-x://a\""] {
            assert!(parse_url(url).is_err(), "{url}");
        }
        assert!(parse_url("ssh://git@a.test/b.git").is_ok());
        assert!(parse_revision("--help").is_err());
    }
}
