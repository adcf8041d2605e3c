//! Checks the skills and transcripts for what would be dropped without a word.

use anyhow::Result;
use skilllog_core::auto;
use skilllog_core::fact::Scope;
use skilllog_core::skill::catalog::{self, Skill};
use skilllog_core::skill::{self, FILE_NAME, frontmatter};
use skilllog_host::{Host, count};

use super::{Check, RUN_INIT};

pub fn auto_skills(check: &mut Check, host: &Host) -> Result<String> {
    if !auto::manifest_is_current(&host.layout)? {
        check.problem(
            "the manifest is out of step, and Claude Code loads only what it lists",
            RUN_INIT,
        );
    }
    let skills = catalog::all(&host.layout, None);
    Ok(count(skills.iter().filter(|skill| skill.scope == Scope::Auto).count(), "skill"))
}

/// Plugins' skills are left out, since they are not the user's to mend.
pub fn frontmatter(check: &mut Check, host: &Host) -> Result<String> {
    let mut skills = catalog::all(&host.layout, Some(&host.cwd));
    skills.retain(|skill| skill.scope != Scope::Plugin);
    for skill in &skills {
        let file = host.layout.abbreviate(&skill.file);
        if is_misspelled(skill) {
            check.problem(format!("{file} is not loaded"), format!("rename it to {FILE_NAME}"));
        }
        match skill::read(&skill.file) {
            Some(bytes) => frontmatter::faults(&bytes)
                .iter()
                .for_each(|fault| check.problem(format!("{file}: {fault}"), fault.fix())),
            None => check.problem(format!("cannot read {file}"), "check its permissions and size"),
        }
    }
    Ok(format!("{} read", count(skills.len(), "skill")))
}

/// `skill.md` loads only where the file system ignores case. A command may have any name.
fn is_misspelled(skill: &Skill) -> bool {
    let is_command = skill.short_name().eq_ignore_ascii_case("skill");
    skill.file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FILE_NAME))
        && !is_command
        && !skill.file.with_file_name(FILE_NAME).exists()
}

/// A damaged line is no problem: the client leaves some, and there is nothing to fix.
pub fn transcripts(check: &mut Check, host: &Host) -> Result<String> {
    let (_, summary) = skill_observer::preview(host)?;
    for error in summary.unreadable_files {
        check.problem(error, "make it readable, then run `skill-observer sweep`");
    }
    let found = format!("{} in {}", summary.files, host.layout.abbreviate(&host.layout.projects()));
    Ok(match summary.unreadable_lines {
        0 => found,
        lines => format!("{found}; {} skipped", count(lines, "damaged line")),
    })
}
