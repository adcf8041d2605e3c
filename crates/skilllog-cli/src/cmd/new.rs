//! `skilllog new`: saves the skill on stdin in the auto folder. Its usual caller is Claude.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result};
use skilllog_core::auto::{self, Draft, Refusal, Request, Tier, Verdict};
use skilllog_core::change::Editor;
use skilllog_core::skill::MAX_SKILL_BYTES;
use skilllog_core::text::one_line;
use skilllog_host::{Hint, Host, failure};

const EXAMPLES: &str = "\
Examples:
  skilllog new < SKILL.md             Save it as auto:<name>
  skilllog new --dry-run < SKILL.md   Only say whether it would be saved";

/// Save the SKILL.md on stdin as an auto skill
///
/// It needs `name` and `description` in its frontmatter, and the sections Procedure, Pitfalls and
/// Verification. Other keys are dropped and secrets are redacted. A name that is taken, or a
/// near-duplicate of any skill, is refused with exit code 1.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Check the skill and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let draft = Draft::parse(&read_stdin()?).map_err(|refusal| refused(&refusal))?;
    let request = Request {
        tier: Tier::Session,
        sessions: std::env::var("CLAUDE_CODE_SESSION_ID").into_iter().collect(),
        cwd: Some(&host.cwd),
        now: host.now,
        offset: host.offset,
    };
    let verdict = if arguments.dry_run {
        auto::judge(&host.layout, &draft, &request)?
    } else {
        let store = host.store()?;
        auto::save(&store, &mut Editor::open(&store, "new", host.now)?, &draft, &request)?
    };

    let (admission, did, would) = match &verdict {
        Verdict::Create(admission) => (admission, "Saved", "Would save"),
        Verdict::Revive(admission) => (admission, "Revived", "Would revive"),
        Verdict::Refuse(refusal) => return Err(refused(refusal)),
    };
    let action = if arguments.dry_run { would } else { did };
    let file = host.layout.abbreviate(&admission.file);
    host.printer.line(one_line(&format!("{action} {} in {file}", admission.skill)))?;
    if matches!(verdict, Verdict::Revive(_)) {
        host.printer.line("It already covers this, so use it in place of the new text.")?;
    }
    Ok(())
}

fn read_stdin() -> Result<String> {
    let stdin = io::stdin();
    if stdin.is_terminal() {
        return Err(failure("no skill on stdin", "run `skilllog new < SKILL.md`"));
    }
    let mut bytes = Vec::new();
    stdin.take(MAX_SKILL_BYTES as u64).read_to_end(&mut bytes).context("cannot read stdin")?;
    if bytes.len() == MAX_SKILL_BYTES {
        return Err(refused(&Refusal::BodyTooLong));
    }
    String::from_utf8(bytes).context("stdin is not UTF-8").hint("save the file as UTF-8")
}

fn refused(refusal: &Refusal) -> anyhow::Error {
    failure(one_line(&format!("not saved: {refusal}")), one_line(&refusal.fix()))
}
