//! Calls the schedulers' own programs: `crontab`, `systemctl` and `launchctl`.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use skilllog_core::text;

pub fn run(words: &[impl AsRef<str>]) -> Result<()> {
    output(words).map(drop)
}

/// The program's stdout. A failure carries its stderr.
pub fn output(words: &[impl AsRef<str>]) -> Result<String> {
    capture(words, Stdio::null())
}

/// Runs the program on `input`. That is a file, not a pipe, so that `crontab` gets all of the
/// table even if this process is killed.
pub fn feed(words: &[&str], input: &str) -> Result<()> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    capture(words, file.into()).map(drop)
}

fn capture(words: &[impl AsRef<str>], stdin: Stdio) -> Result<String> {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let line = words.join(" ");
    // "no crontab" is only recognized untranslated.
    let output = Command::new(words[0]).args(&words[1..]).env("LC_ALL", "C").stdin(stdin).output();
    let output = output.with_context(|| format!("cannot run `{line}`"))?;
    let stderr = text::one_line(&String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "`{line}` failed ({}): {stderr}", output.status);
    String::from_utf8(output.stdout).with_context(|| format!("the output of `{line}` is not UTF-8"))
}
