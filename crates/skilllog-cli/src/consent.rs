//! The one question that a command asks between showing its plan and acting on it.

use anyhow::Result;
use skilllog_host::{Host, failure};

use crate::ask;

#[derive(clap::Args)]
pub struct Consent {
    /// Do it without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Consent {
    /// Whether to go on with the plan that was just shown.
    pub fn confirm(&self, question: &str, host: &Host) -> Result<bool> {
        Ok(self.decide(host, || Ok(ask::confirm(question)?.then_some(0)))?.is_some())
    }

    /// Which of `ways` to go on in, if any. `--yes` takes the first.
    pub fn choose(&self, question: &str, ways: &[&str], host: &Host) -> Result<Option<usize>> {
        let options = [ways, &["No"]].concat();
        self.decide(host, || Ok(ask::choose(question, options)?.filter(|&way| way < ways.len())))
    }

    fn decide(
        &self,
        host: &Host,
        ask: impl FnOnce() -> Result<Option<usize>>,
    ) -> Result<Option<usize>> {
        let answer = match self {
            Self { dry_run: true, .. } => None,
            Self { yes: true, .. } => Some(0),
            _ if host.printer.is_interactive() => ask()?,
            _ => {
                let message = "nothing was changed, because there is no terminal to ask on";
                return Err(failure(message, "add --yes to go on without asking"));
            }
        };
        if answer.is_none() {
            host.printer.line("Nothing was changed.")?;
        }
        Ok(answer)
    }
}
