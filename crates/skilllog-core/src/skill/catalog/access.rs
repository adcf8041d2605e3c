//! Decides whether a lesson may be written into a skill's file, and would stay there.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use super::plugins::read_json;
use crate::fact::Scope;
use crate::layout::Layout;
use crate::repo::Repo;
use crate::skill::lines::lines;
use crate::skill::{self, frontmatter};

/// A "generated" notice further down the body is taken to be about something else.
const NOTICE_LINES: usize = 10;

const TEMPLATE_EXTENSIONS: [&str; 6] = ["tmpl", "template", "j2", "jinja", "hbs", "in"];

/// Displays as the end of "the skill is …".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Editable,
    Plugin,
    /// Built by a script, from this template if one lies beside it.
    Generated(Option<PathBuf>),
    /// Installed by a skill or package manager, as this lock file or folder shows.
    Managed(PathBuf),
    ReadOnly,
    /// A project's file that links to something other than Markdown in its working tree.
    LinkedOutside,
    Gone,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().display().to_string();
        match self {
            Self::Editable => f.write_str("editable"),
            Self::Plugin => f.write_str("from a plugin"),
            Self::Generated(Some(template)) => write!(f, "built from {}", name(template)),
            Self::Generated(None) => f.write_str("built from a template"),
            Self::Managed(sign) => write!(f, "installed by a manager ({})", name(sign)),
            Self::ReadOnly => f.write_str("read-only"),
            Self::LinkedOutside => f.write_str("a link out of its repository"),
            Self::Gone => f.write_str("gone"),
        }
    }
}

/// What may be done to `file`, as [`find`](super::find) returned it for a skill of `scope`.
pub fn access(layout: &Layout, scope: &Scope, file: Option<&Path>) -> Access {
    if *scope == Scope::Plugin {
        return Access::Plugin;
    }
    let Some((file, Ok(real))) = file.map(|file| (file, fs::canonicalize(file))) else {
        return Access::Gone;
    };
    let project = scope.project().map(|project| {
        let claude = file.ancestors().find(|folder| folder.ends_with(".claude"));
        claude.and_then(Path::parent).unwrap_or(project)
    });
    let is_under = |folder: PathBuf| fs::canonicalize(folder).is_ok_and(|it| real.starts_with(it));

    if project.is_some_and(|project| !stays_inside(project, &real) || is_under(layout.skills())) {
        Access::LinkedOutside
    } else if is_under(layout.config.join("plugins")) {
        Access::Plugin
    } else if let Some(template) = template_of(&real) {
        Access::Generated(Some(template))
    } else if skill::read(&real).is_some_and(|bytes| has_generated_notice(&bytes)) {
        Access::Generated(None)
    } else if let Some(sign) = manager_of(layout, project, file, &real) {
        Access::Managed(sign)
    } else if is_read_only(&real) {
        Access::ReadOnly
    } else {
        Access::Editable
    }
}

fn stays_inside(project: &Path, real: &Path) -> bool {
    let root = Repo::find(project).map(|repo| repo.root).or_else(|| fs::canonicalize(project).ok());
    root.is_some_and(|root| real.starts_with(&root) && !real.starts_with(root.join(".git")))
        && real.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

fn template_of(real: &Path) -> Option<PathBuf> {
    let mut templates = TEMPLATE_EXTENSIONS.iter().map(|it| real.with_added_extension(it));
    templates.find(|template| template.is_file())
}

fn has_generated_notice(bytes: &[u8]) -> bool {
    let body_start = bytes.len() - frontmatter::body(bytes).len();
    let in_frontmatter = lines(&bytes[..body_start]).filter(|line| line.text.starts_with(b"#"));
    let in_body = lines(&bytes[body_start..]).take(NOTICE_LINES);
    in_frontmatter.chain(in_body.filter(|line| line.text.starts_with(b"<!--"))).any(|line| {
        let comment = String::from_utf8_lossy(line.text).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| comment.contains(phrase));
        says(&["generated", "自動生成"]) && says(&["do not edit", "don't edit", "編集"])
    })
}

/// The `skills` installer names what it manages in a lock file, and npm owns `node_modules`.
fn manager_of(
    layout: &Layout,
    project: Option<&Path>,
    file: &Path,
    real: &Path,
) -> Option<PathBuf> {
    if let Some(modules) = real.ancestors().find(|folder| folder.ends_with("node_modules")) {
        return Some(modules.to_owned());
    }
    let folder = file.parent()?;
    let name =
        folder.file_name()?.to_str().filter(|_| !folder.starts_with(layout.auto_skills()))?;
    let locks = match project {
        Some(project) => vec![project.join("skills-lock.json")],
        None => [".agents", ".local/state/skills"]
            .map(|folder| layout.home.join(folder).join(".skill-lock.json"))
            .into(),
    };
    locks.into_iter().find(|lock| read_json(lock.clone())["skills"][name].is_object())
}

/// The file is replaced through its folder, so both must be writable.
fn is_read_only(real: &Path) -> bool {
    let is_locked = |path: &Path| fs::metadata(path).is_ok_and(|it| it.permissions().readonly());
    real.ancestors().take(2).any(is_locked) || fs::File::options().append(true).open(real).is_err()
}
