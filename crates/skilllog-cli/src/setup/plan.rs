//! What `init` or `uninstall` will do. Every file is read and checked before any is written.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skilllog_core::change::Editor;
use skilllog_core::layout::Layout;
use skilllog_host::{Hint, failure, style};

use super::place::{Backup, Place};
use super::{Setup, call};

/// Something of ours that lives inside a text of the user's.
pub trait Addition {
    /// `text` with the addition, up to date.
    fn add(&self, text: &str) -> Result<String>;

    /// `text` without it. `original` is the text as it was before it was first added.
    fn strip(&self, text: &str, original: &str) -> Result<String>;
}

pub struct Plan<'a> {
    pub layout: &'a Layout,
    steps: Vec<Step>,
    /// What we leave alone, and what the user has to do instead.
    pub notes: Vec<String>,
}

enum Step {
    Write(Edit),
    Run(Vec<String>),
    /// Stores the set-up, or forgets it.
    Record(Option<Setup>),
}

/// A text of `None` is a file that does not exist.
struct Edit {
    place: Place,
    purpose: &'static str,
    before: Option<String>,
    after: Option<String>,
    /// `None` once nothing of ours is left in the place.
    backup: Option<Backup>,
}

impl<'a> Plan<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, steps: Vec::new(), notes: Vec::new() }
    }

    /// Plans for `addition` to be in a text of the user's, or not to be.
    pub fn share(
        &mut self,
        place: Place,
        purpose: &'static str,
        addition: &dyn Addition,
        wanted: bool,
    ) -> Result<()> {
        let before = place.read()?;
        let backup = Backup::load(self.layout, &place)?;
        let name = place.name(self.layout);
        let checked = |result: Result<String>| {
            result
                .with_context(|| format!("cannot edit {name}"))
                .hint("nothing was changed; mend it, then run this command again")
        };
        let original = match (backup, &before) {
            (Some(backup), Some(text)) if backup.installed == *text => backup.original,
            (backup, Some(text)) => {
                let original = backup.and_then(|backup| backup.original).unwrap_or_default();
                Some(checked(addition.strip(text, &original))?)
            }
            (_, None) => None,
        };
        let (after, backup) = if wanted {
            let installed = checked(addition.add(before.as_deref().unwrap_or_default()))?;
            (Some(installed.clone()), Some(Backup { original, installed }))
        } else {
            (original, None)
        };
        if before != after && place.is_read_only() {
            let (verb, snippet) = (if wanted { "Add" } else { "Remove" }, addition.add("")?);
            self.notes
                .push(format!("{name} is read-only. {verb} this where you manage it:\n{snippet}"));
            return Ok(());
        }
        self.push(Edit { place, purpose, before, after, backup });
        Ok(())
    }

    /// Plans for a file of our own to hold `text`, or to be gone. Returns whether it will change.
    /// A file that someone else wrote or edited stays.
    pub fn own(&mut self, path: PathBuf, text: &str, wanted: bool) -> Result<bool> {
        let place = Place::File(path);
        let before = place.read()?;
        let after = wanted.then(|| text.to_owned());
        if before == after {
            return Ok(false);
        }
        let installed = Backup::load(self.layout, &place)?.map(|backup| backup.installed);
        let name = place.name(self.layout);
        if before.as_deref().is_some_and(|before| before != text) && before != installed {
            self.notes.push(format!("{name} is not as skilllog wrote it, so it stays as it is."));
            return Ok(false);
        }
        if place.is_read_only() {
            self.notes.push(format!("{name} cannot be changed, because it is read-only."));
            return Ok(false);
        }
        let backup = after.clone().map(|installed| Backup { original: None, installed });
        self.push(Edit { place, purpose: "", before, after, backup });
        Ok(true)
    }

    /// Plans a call of a scheduler's program.
    pub fn run(&mut self, words: &[&str]) {
        self.steps.push(Step::Run(words.iter().map(|&word| word.to_owned()).collect()));
    }

    /// Plans for `setup` to be the stored one from this step on.
    pub fn record(&mut self, setup: Option<&Setup>) -> Result<()> {
        if Setup::load(self.layout)?.as_ref() != setup {
            self.steps.push(Step::Record(setup.cloned()));
        }
        Ok(())
    }

    fn push(&mut self, edit: Edit) {
        if edit.before != edit.after {
            self.steps.push(Step::Write(edit));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// One line for each step that the user would notice.
    pub fn describe(&self) -> Vec<String> {
        let describe = |step: &Step| match step {
            Step::Record(_) => None,
            Step::Run(words) => {
                let command = shlex::try_join(words.iter().map(String::as_str));
                Some(line("run", &command.unwrap_or_else(|_| words.join(" ")), ""))
            }
            Step::Write(edit) => {
                let verb = match (&edit.before, &edit.after) {
                    // To a person, the crontab is there even when it is empty.
                    _ if matches!(edit.place, Place::Crontab) => "edit",
                    (None, _) => "create",
                    (_, None) => "remove",
                    _ => "edit",
                };
                Some(line(verb, &edit.place.name(self.layout), edit.purpose))
            }
        };
        self.steps.iter().filter_map(describe).collect()
    }

    /// Takes the steps. Each is atomic, and planning again finishes an interrupted run.
    /// Holding the editor keeps a second run out.
    pub fn apply(self, _editor: &Editor) -> Result<()> {
        // An open session may have saved its settings while the user read the plan.
        for step in &self.steps {
            if let Step::Write(edit) = step
                && edit.place.read()? != edit.before
            {
                let message = format!("{} changed just now", edit.place.name(self.layout));
                return Err(failure(message, "nothing was changed; run this command again"));
            }
        }
        let result = self.steps.iter().try_for_each(|step| match step {
            Step::Write(edit) => edit.apply(self.layout),
            Step::Run(words) => call::run(words),
            Step::Record(Some(setup)) => setup.save(self.layout),
            Step::Record(None) => Setup::discard(self.layout),
        });
        result.hint("the steps before this one are done; mend it, then run this command again")
    }
}

impl Edit {
    fn apply(&self, layout: &Layout) -> Result<()> {
        let Some(backup) = &self.backup else {
            self.place.write(self.after.as_deref())?;
            if let (Place::File(path), None) = (&self.place, &self.after) {
                remove_empty_skill_folder(path);
            }
            return Backup::discard(layout, &self.place);
        };
        backup.save(layout, &self.place)?;
        self.place.write(self.after.as_deref())
    }
}

fn remove_empty_skill_folder(path: &Path) {
    if let Some(folder) = path.parent().filter(|_| path.ends_with("SKILL.md")) {
        // This fails where the user has put other files there, which is as it should be.
        let _ = fs::remove_dir(folder);
    }
}

/// A step as the plan shows it.
pub fn line(verb: &str, object: &str, purpose: &str) -> String {
    match purpose {
        "" => format!("  {verb:<7}{object}"),
        _ => format!("  {verb:<7}{object}  {}", style::dim(format_args!("({purpose})"))),
    }
}
