//! Our hooks and allow rules inside Claude Code's settings.json. Everything else keeps its bytes.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;
use skilllog_core::layout::Layout;

use super::place::Place;
use super::plan::Addition;

/// Let Claude save an auto skill, and read one that is out of the listing, unprompted. A wider
/// rule would let it accept its own proposals. The leading slash stands for the config folder.
const ALLOW_RULES: [&str; 2] = ["Bash(skilllog new:*)", "Read(/skills/auto/**)"];

/// Every hook that we install.
pub const HOOKS: [Hook; 6] = [
    Hook { event: "SessionEnd", program: "skill-observer", args: &[], ..Hook::SKILLLOG },
    Hook { event: "SessionStart", ..Hook::SKILLLOG },
    Hook { event: "PostToolUse", matcher: Some("Skill"), ..Hook::SKILLLOG },
    Hook { event: "UserPromptExpansion", ..Hook::SKILLLOG },
    Hook { event: "PreToolUse", matcher: Some("Skill"), ..Hook::SKILLLOG },
    Hook { event: "SubagentStart", ..Hook::SKILLLOG },
];

pub struct Hook {
    pub event: &'static str,
    matcher: Option<&'static str>,
    program: &'static str,
    args: &'static [&'static str],
}

pub fn place(layout: &Layout) -> Place {
    Place::File(layout.config.join("settings.json"))
}

/// The hooks, for the binaries in `programs`, and the allow rules.
pub struct Entries<'a> {
    pub programs: &'a Path,
    pub home: &'a Path,
}

impl Addition for Entries<'_> {
    fn add(&self, text: &str) -> Result<String> {
        SettingsJson::parse(text)?.install(self.programs, self.home)
    }

    fn strip(&self, text: &str, original: &str) -> Result<String> {
        let settings = SettingsJson::parse(text)?;
        // An empty file is read as `{}`, and must not come back as that.
        if settings.top.properties().is_empty() {
            return Ok(text.to_owned());
        }
        Ok(settings.remove(&SettingsJson::parse(original)?))
    }
}

/// A settings.json that Claude Code would accept.
pub struct SettingsJson {
    bom: &'static str,
    root: CstRootNode,
    top: CstObject,
}

impl SettingsJson {
    /// Claude Code ignores the whole file when it has a comment or a trailing comma, so those
    /// are errors here, although the editor could keep them.
    pub fn parse(text: &str) -> Result<Self> {
        let bom = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let json =
            Some(&text[bom.len()..]).filter(|json| !json.trim().is_empty()).unwrap_or("{}\n");
        serde_json::from_str::<Value>(json).context("it is not valid JSON")?;
        let root = CstRootNode::parse(json, &Default::default())?;
        let top = root.object_value().context("it is not a JSON object")?;
        Ok(Self { bom, root, top })
    }

    /// Adds what is missing, and points hooks that run another copy of ours at `programs`.
    fn install(self, programs: &Path, home: &Path) -> Result<String> {
        let events = object_or_new(&self.top, "hooks")?;
        for hook in &HOOKS {
            let groups = array_or_new(&events, hook.event)?;
            let program = programs.join(hook.program);
            let command = hook.command(&program)?;
            let entries = hook.entries(&groups);
            if entries.is_empty() {
                groups.append(hook.group(command.clone()));
            }
            for entry in entries.iter().filter(|entry| entry.program(home) != program) {
                let is_shell_form = property(&entry.object, "args").is_none();
                let value =
                    if is_shell_form { command.clone() } else { program.display().to_string() };
                entry.command.set_value(value.into());
            }
        }
        for rule in self.missing_rules() {
            array_or_new(&object_or_new(&self.top, "permissions")?, "allow")?.append(rule.into());
        }
        Ok(self.text())
    }

    /// Takes our entries out. A list that they leave empty goes too, unless `original` had it.
    fn remove(self, original: &Self) -> String {
        for hook in &HOOKS {
            let Some(groups) = self.array("hooks", hook.event) else { continue };
            let entries = hook.entries(&groups);
            if entries.is_empty() {
                continue;
            }
            for Entry { group, siblings, object, .. } in entries {
                if siblings.elements().len() == 1 { group.remove() } else { object.remove() }
            }
            self.prune("hooks", hook.event, original);
        }
        let rules: Vec<_> = ALLOW_RULES.iter().flat_map(|rule| self.allowed(rule)).collect();
        if !rules.is_empty() {
            rules.into_iter().for_each(CstNode::remove);
            self.prune("permissions", "allow", original);
        }
        self.text()
    }

    /// The program that `hook` runs, if it is installed.
    pub fn program(&self, hook: &Hook, home: &Path) -> Option<PathBuf> {
        Some(hook.entries(&self.array("hooks", hook.event)?).first()?.program(home))
    }

    pub fn missing_rules(&self) -> Vec<&'static str> {
        ALLOW_RULES.into_iter().filter(|rule| self.allowed(rule).is_empty()).collect()
    }

    pub fn disables_all_hooks(&self) -> bool {
        value(&self.top, "disableAllHooks")
            .and_then(|node| node.as_boolean_lit())
            .is_some_and(|flag| flag.value())
    }

    fn allowed(&self, rule: &str) -> Vec<CstNode> {
        let rules = self.array("permissions", "allow").map_or(vec![], |allow| allow.elements());
        rules.into_iter().filter(|node| string(node).as_deref() == Some(rule)).collect()
    }

    fn object(&self, name: &str) -> Option<CstObject> {
        value(&self.top, name)?.as_object()
    }

    fn array(&self, outer: &str, inner: &str) -> Option<CstArray> {
        value(&self.object(outer)?, inner)?.as_array()
    }

    fn prune(&self, outer: &str, inner: &str, original: &Self) {
        let Some((object, array)) = self.object(outer).zip(self.array(outer, inner)) else {
            return;
        };
        if array.elements().is_empty() && original.array(outer, inner).is_none() {
            property(&object, inner).into_iter().for_each(CstObjectProp::remove);
        }
        if object.properties().is_empty() && original.object(outer).is_none() {
            property(&self.top, outer).into_iter().for_each(CstObjectProp::remove);
        }
    }

    fn text(&self) -> String {
        format!("{}{}", self.bom, self.root)
    }
}

impl Hook {
    const SKILLLOG: Self = Self { event: "", matcher: None, program: "skilllog", args: &["hook"] };

    fn command(&self, program: &Path) -> Result<String> {
        let program = program.to_str().context("the path of skilllog is not UTF-8")?;
        Ok(shlex::try_join([program].iter().chain(self.args).copied())?)
    }

    fn group(&self, command: String) -> CstInputValue {
        let field = |name: &str, value: CstInputValue| (name.to_owned(), value);
        let mut entry = vec![field("type", "command".into()), field("command", command.into())];
        // Otherwise the client ends the hook after 1.5 s, and makes the user wait for it.
        if self.event == "SessionEnd" {
            entry.push(field("async", true.into()));
        }
        let mut group =
            Vec::from_iter(self.matcher.map(|matcher| field("matcher", matcher.into())));
        group.push(field("hooks", CstInputValue::Array(vec![CstInputValue::Object(entry)])));
        CstInputValue::Object(group)
    }

    /// The entries that run this hook's program with its arguments, from any folder.
    fn entries(&self, groups: &CstArray) -> Vec<Entry> {
        let mut entries = Vec::new();
        for group in groups.elements().iter().filter_map(CstNode::as_object) {
            let Some(siblings) = value(&group, "hooks").and_then(|node| node.as_array()) else {
                continue;
            };
            let objects = siblings.elements().into_iter().filter_map(|node| node.as_object());
            entries.extend(objects.filter_map(|object| Entry::read(&group, &siblings, object)));
        }
        entries.retain(|entry| {
            Path::new(&entry.program).ends_with(self.program) && entry.args == self.args
        });
        entries
    }
}

/// One command in the `hooks` list of a group, which other tools' commands may share.
struct Entry {
    group: CstObject,
    siblings: CstArray,
    object: CstObject,
    command: CstObjectProp,
    program: String,
    args: Vec<String>,
}

impl Entry {
    fn read(group: &CstObject, siblings: &CstArray, object: CstObject) -> Option<Self> {
        let command = property(&object, "command")?;
        let text = string(&command.value()?)?;
        let mut words = match value(&object, "args") {
            Some(args) => {
                let args = args.as_array()?.elements();
                [text].into_iter().chain(args.iter().filter_map(string)).collect()
            }
            None => shlex::split(&text)?,
        }
        .into_iter();
        let (program, args) = (words.next()?, words.collect());
        Some(Self {
            group: group.clone(),
            siblings: siblings.clone(),
            object,
            command,
            program,
            args,
        })
    }

    /// People who share their settings between machines write the home folder as the shell does.
    fn program(&self, home: &Path) -> PathBuf {
        let in_home =
            ["~/", "$HOME/", "${HOME}/"].iter().find_map(|h| self.program.strip_prefix(h));
        in_home.map_or_else(|| PathBuf::from(&self.program), |rest| home.join(rest))
    }
}

/// Of two keys with one name, Claude Code reads the last.
fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|p| p.decoded_name().as_deref() == Some(name))
}

fn value(object: &CstObject, name: &str) -> Option<CstNode> {
    property(object, name)?.value()
}

fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

fn object_or_new(parent: &CstObject, name: &str) -> Result<CstObject> {
    let new = || parent.append(name, CstInputValue::Object(vec![]));
    let property = property(parent, name).unwrap_or_else(new);
    property.object_value().with_context(|| format!("its `{name}` is not an object"))
}

fn array_or_new(parent: &CstObject, name: &str) -> Result<CstArray> {
    let new = || parent.append(name, CstInputValue::Array(vec![]));
    let property = property(parent, name).unwrap_or_else(new);
    property.array_value().with_context(|| format!("its `{name}` is not a list"))
}
