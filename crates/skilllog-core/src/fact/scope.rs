//! Where a skill lives. Its scope and its canonical name identify a skill.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Scope {
    /// In the config folder.
    Personal,
    /// In the auto folder. The name begins with `auto:`.
    Auto,
    /// Installed with a plugin. The name begins with the plugin's.
    Plugin,
    /// In the project with this main checkout.
    Project(PathBuf),
    /// Seen in this project, from an unknown place. Its evidence is never shared.
    Unresolved(PathBuf),
}

impl Scope {
    /// One word for tables.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Personal => "personal",
            Self::Auto => "auto",
            Self::Plugin => "plugin",
            Self::Project(_) => "project",
            Self::Unresolved(_) => "unresolved",
        }
    }

    /// What tells two skills of one name apart: the project's folder, or else the label.
    pub fn place(&self) -> String {
        let folder = self.project().and_then(|it| it.to_str()?.rsplit(['/', '\\']).next());
        folder.filter(|it| !it.is_empty()).unwrap_or(self.label()).to_owned()
    }

    pub fn project(&self) -> Option<&Path> {
        match self {
            Self::Project(path) | Self::Unresolved(path) => Some(path),
            _ => None,
        }
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::Unresolved(PathBuf::new())
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.label())?;
        self.project().map_or(Ok(()), |path| write!(f, ":{}", path.display()))
    }
}

impl From<Scope> for String {
    fn from(scope: Scope) -> Self {
        scope.to_string()
    }
}

impl TryFrom<String> for Scope {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(match text.split_once(':').unwrap_or((&text, "")) {
            ("personal", "") => Self::Personal,
            ("auto", "") => Self::Auto,
            ("plugin", "") => Self::Plugin,
            ("project", path) => Self::Project(path.into()),
            ("unresolved", path) => Self::Unresolved(path.into()),
            _ => return Err(format!("unknown scope {text:?}")),
        })
    }
}
