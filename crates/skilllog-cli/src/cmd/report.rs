//! `skilllog report`: one HTML page that shows what the skills did and what was learned.

use std::path::{self, Path, PathBuf};

use anyhow::Result;
use skilllog_core::file;
use skilllog_core::text::one_line;
use skilllog_host::{Hint, Host, failure, style};

use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  skilllog report                        Write the page into the private folder
  skilllog report --output skills.html   Write it where you can pass it on
  skilllog report --json                 Print the page's data, and write nothing";

const ANOTHER_FILE: &str = "name a file that you can write, as in `--output skills.html`";

/// Write one HTML page with every skill's use, corrections and lessons
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Where to write the page [default: report.html in the private folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the page's data as JSON instead
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    if arguments.json {
        return host.printer.json(&Report::gather(host)?);
    }
    let path = match &arguments.output {
        Some(output) => path::absolute(host.layout.expand(output))?,
        None => host.layout.report(),
    };
    let shown = one_line(&host.layout.abbreviate(&path));
    if path.exists() && !path.is_file() {
        return Err(failure(format!("{shown} is not a regular file"), ANOTHER_FILE));
    }
    if arguments.output.is_none() {
        file::create_private_folder(&host.layout.private())?;
    }
    write(&path, host)?;
    host.printer.line(format_args!("Wrote {}", style::accent(shown)))?;
    host.printer.note("It quotes your corrections and diffs, so read it before you pass it on.");
    Ok(())
}

pub fn write(path: &Path, host: &Host) -> Result<()> {
    let page = Report::gather(host)?.to_html()?;
    file::replace_private(path, page.as_bytes()).hint(ANOTHER_FILE)
}
