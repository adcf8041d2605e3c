//! Why a skill was not saved, worded for the model that wrote it.

use std::path::PathBuf;

use super::draft::{MAX_BODY_BYTES, MAX_DESCRIPTION_CHARS, MAX_NAME_CHARS};
use crate::skill::frontmatter::Fault;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the frontmatter has no `{0}`")]
    MissingKey(&'static str),
    #[error(transparent)]
    Frontmatter(Fault),
    #[error("the name is not kebab-case")]
    InvalidName,
    #[error("the description is too short to tell when the skill applies")]
    DescriptionTooShort,
    #[error("the description has {0} characters, and every request would pay for them")]
    DescriptionTooLong(usize),
    #[error("the body has nothing under {}", .0.join(", "))]
    MissingSections(Vec<&'static str>),
    #[error("the body is longer than {} KB", MAX_BODY_BYTES >> 10)]
    BodyTooLong,
    #[error("the name is taken by `{by}`")]
    NameTaken { by: String },
    #[error("the skill `{of}` already covers this")]
    Duplicate { of: String, file: PathBuf },
}

impl Refusal {
    /// What to change, or what to do instead.
    pub fn fix(&self) -> String {
        match self {
            Self::MissingKey(_) => {
                "start with the lines `---`, `name: …`, `description: …` and `---`".into()
            }
            Self::Frontmatter(fault) => fault.fix().into(),
            Self::InvalidName => format!(
                "use up to {MAX_NAME_CHARS} lower-case ASCII letters, digits and single hyphens, \
                 as in `rotate-nginx-logs`"
            ),
            Self::DescriptionTooShort => {
                "say what it does and name the request, error or file that calls for it".into()
            }
            Self::DescriptionTooLong(_) => {
                format!("cut it to {MAX_DESCRIPTION_CHARS} and move the details into the body")
            }
            Self::MissingSections(_) => "give it the headings `## Procedure`, `## Pitfalls` and \
                `## Verification` (or `## 手順`, `## 注意点` and `## 検証`), each with text"
                .into(),
            Self::BodyTooLong => "keep the steps that worked and leave out logs and output".into(),
            Self::NameTaken { by } => format!(
                "if `{by}` does this job, use it and save nothing; otherwise choose a more \
                 specific name"
            ),
            Self::Duplicate { of, file } => format!(
                "use `{of}` ({}) and do not save this under another name; if it lacks \
                 something, tell the user",
                file.display()
            ),
        }
    }
}
