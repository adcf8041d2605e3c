//! The run by hand, which edits the working tree through the editor so that it can be undone.

use anyhow::Result;
use skilllog_core::change::{self, Edit, Editor};
use skilllog_core::facts::{Facts, Unstored};
use skilllog_core::proposal::Route;
use skilllog_core::repo::Repo;
use skilllog_core::waiting;
use skilllog_host::Host;

use crate::changelog::{self, FileChange};
use crate::plan;
use crate::report::Report;

/// Adds the proposals to the tracked skills of the repository around `host.cwd`, and writes the
/// changelog. A dry run only reads.
pub fn improve(host: &Host, dry_run: bool) -> Result<Report> {
    let (store, settings) = (host.store()?, host.settings()?);
    let repo = Repo::find(&host.cwd);
    let editor = match repo.is_some() && !dry_run {
        true => Some(Editor::open(&store, "skill-analyzer", host.now)?),
        false => None,
    };
    let facts = Facts::load(&store, repo.as_ref(), Unstored::default())?;
    let mut plan = plan::plan(&facts, &settings, host.now, |_| true)?;
    let mut report = Report::new(&plan, &facts, &settings, host, dry_run)?;
    let Some(repo) = repo.filter(|_| !plan.added.is_empty()) else { return Ok(report) };

    let (file, FileChange { before, after }) = changelog::extend(&plan, &repo, host)?;
    if let Some(mut editor) = editor {
        let path = repo.root.join(&file);
        let edit =
            Edit::Write { before: path.exists().then_some(before), after: Some(after), path };
        let summary = "write the changelog".to_owned();
        plan.changes.push(change::Plan { summary, edits: vec![edit], ..change::Plan::default() });
        editor.apply_all(plan.changes)?;
        // The count knows skills by their files in the main checkout.
        if repo.root == repo.main {
            let files = plan.added.into_iter().filter_map(|it| match it.route {
                Route::File { path } => Some(path),
                _ => None,
            });
            waiting::settle(&store, files)?;
        }
    }
    report.changelog = Some(file);
    Ok(report)
}
