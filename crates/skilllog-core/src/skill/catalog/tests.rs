use std::fs;

use super::*;
use crate::repo;

struct Disk {
    layout: Layout,
    project: PathBuf,
    _folder: tempfile::TempDir,
}

impl Disk {
    /// A home with the repository `shop`, holding `files`.
    fn with(files: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = fs::canonicalize(folder.path()).unwrap();
        let disk =
            Self { project: home.join("shop"), layout: Layout::new(home, None), _folder: folder };
        fs::create_dir_all(disk.project.join(".git")).unwrap();
        files.iter().for_each(|file| drop(disk.write(file, "# Title\n")));
        disk
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.layout.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn install_plugin(&self) {
        let manifest = r#"{"name":"tool","skills":["./extra/lint"]}"#;
        let root = ".claude/plugins/cache/market/tool/1.0";
        self.write(&format!("{root}/.claude-plugin/plugin.json"), manifest);
        for file in ["skills/plan/SKILL.md", "commands/git/sync.md", "extra/lint/SKILL.md"] {
            self.write(&format!("{root}/{file}"), "Text\n");
        }
        let install = serde_json::json!([{"installPath": self.layout.home.join(root)}]);
        let registry = serde_json::json!({"version": 2, "plugins": {"tool@market": install}});
        self.write(".claude/plugins/installed_plugins.json", &registry.to_string());
    }

    fn listing(&self) -> Vec<String> {
        let skills = all(&self.layout, Some(&self.project));
        skills.iter().map(|skill| format!("{} {}", skill.scope.label(), skill.name)).collect()
    }

    fn resolve(&self, name: &str, directory: Option<&str>) -> String {
        let resolved = resolve(&self.layout, name, directory.map(Path::new), &self.project);
        let home = self.layout.home.to_str().unwrap();
        format!("{} {}", resolved.scope, resolved.name).replace(home, "~")
    }

    fn project_access(&self, name: &str) -> Access {
        let scope = Scope::Project(self.project.clone());
        access(&self.layout, &scope, find(&self.layout, &scope, name).as_deref())
    }
}

#[test]
fn skills_hide_commands_and_personal_ones_hide_the_projects() {
    let disk = Disk::with(&[
        ".claude/skills/release/SKILL.md",
        ".claude/skills/auto/rotate-logs/SKILL.md",
        ".claude/skills/auto/.archive/old/SKILL.md",
        ".claude/commands/deploy.md",
        ".claude/commands/git/sync.md",
        "shop/.claude/skills/release/SKILL.md",
        "shop/.claude/skills/deploy/skill.md",
    ]);
    let expected =
        ["personal release", "project deploy", "personal git:sync", "auto auto:rotate-logs"];
    assert_eq!(disk.listing(), expected);
    assert_eq!(disk.resolve("release", None), "personal release");
    assert_eq!(disk.resolve("/deploy", None), "project:~/shop deploy");
    assert_eq!(disk.resolve("rotate-logs", None), "auto auto:rotate-logs");
    assert_eq!(disk.resolve("missing", None), "unresolved:~/shop missing");
    assert!(find_in(&disk.project, "deploy").unwrap().ends_with("deploy/skill.md"));
}

#[test]
fn plugins_are_listed_while_they_are_switched_on() {
    let disk = Disk::with(&[]);
    disk.install_plugin();
    assert_eq!(disk.listing(), ["plugin tool:plan", "plugin tool:lint", "plugin tool:git:sync"]);
    assert_eq!(disk.resolve("plan", None), "plugin tool:plan");
    assert_eq!(disk.resolve("tool:removed", None), "plugin tool:removed");
    disk.write("shop/.claude/settings.json", r#"{"enabledPlugins":{"tool@market":false}}"#);
    assert_eq!(disk.listing(), [""; 0]);
    assert!(find(&disk.layout, &Scope::Plugin, "tool:plan").is_some());
}

#[test]
fn the_name_in_the_frontmatter_is_an_alias() {
    let disk = Disk::with(&[]);
    disk.write(".claude/skills/notes/SKILL.md", "---\nname: minutes\n---\n# Write  notes\n");
    assert_eq!(disk.resolve("minutes", None), "personal notes");
    assert_eq!(all(&disk.layout, None)[0].description, "Write notes");
}

#[test]
fn a_directory_that_is_gone_still_tells_the_scope() {
    let disk = Disk::with(&[]);
    for (name, directory, expected) in [
        ("alias", "/Users/ann/.claude/skills/notes", "personal notes"),
        ("notes", r"C:\Users\Ann Lee\.claude\skills\notes", "personal notes"),
        ("auto:x", "/home/ann/.claude/skills/auto/rotate", "auto auto:rotate"),
        ("qa", "/Users/ann/app/.claude/skills/qa", "project:/Users/ann/app qa"),
        ("qa", r"D:\app\.claude\skills\qa", r"project:D:\app qa"),
        ("qa", "/gone/app/.claude/worktrees/fix/.claude/skills/qa", "project:/gone/app qa"),
        ("qa", "/gone/app/.git/wt/fix/.claude/skills/qa", "project:/gone/app qa"),
        ("plan", r"C:\Users\a\.claude\plugins\cache\m\tool\1.0\skills\plan", "plugin tool:plan"),
        ("plan", "/gone/config/plugins/cache/tool/1.0/skills/plan", "plugin tool:plan"),
        ("tool:alias", "/gone/checkout/skills/plan", "plugin tool:plan"),
        ("plan", "/gone/checkout/skills/plan", "unresolved:~/shop plan"),
    ] {
        assert_eq!(disk.resolve(name, Some(directory)), expected, "{directory}");
    }
}

#[test]
fn a_command_that_ran_in_a_removed_worktree_is_the_main_checkouts() {
    let disk = Disk::with(&["shop/.claude/commands/ship.md"]);
    let resolved = resolve(&disk.layout, "ship", None, &disk.project.join(".claude/worktrees/fix"));
    assert_eq!(resolved.scope, Scope::Project(disk.project.clone()));
}

#[test]
fn the_config_folder_is_personal_even_in_a_dotfiles_repository() {
    let disk = Disk::with(&[".git/HEAD", ".claude/commands/notes.md"]);
    assert_eq!(resolve(&disk.layout, "notes", None, &disk.layout.home).scope, Scope::Personal);
}

#[test]
fn a_package_of_a_monorepo_may_hold_the_skill() {
    let disk = Disk::with(&["shop/web/.claude/skills/qa/SKILL.md"]);
    for arguments in [["init", "-q"], ["add", "-A"]] {
        assert!(repo::git(&disk.project).args(arguments).status().unwrap().success());
    }
    assert_eq!(
        find_in(&disk.project, "qa"),
        Some(disk.project.join("web/.claude/skills/qa/SKILL.md"))
    );
}

#[test]
fn a_name_with_a_path_finds_nothing() {
    let disk =
        Disk::with(&["shop/.claude/commands/a.md", "shop/.claude/x.md", "shop/.claude/SKILL.md"]);
    for name in ["../x", "..:x", "..", r"..\x", ":a", "a\0", ""] {
        assert_eq!(find_in(&disk.project, name), None, "{name}");
    }
}

#[test]
fn files_that_something_else_rewrites_are_not_editable() {
    let disk = Disk::with(&[
        "shop/.claude/skills/plain/SKILL.md",
        "shop/.claude/skills/built/SKILL.md",
        "shop/.claude/skills/vendored/SKILL.md",
    ]);
    let template = disk.write("shop/.claude/skills/built/SKILL.md.tmpl", "");
    let lock = disk.write("shop/skills-lock.json", r#"{"skills":{"vendored":{}}}"#);
    disk.write("shop/.claude/commands/marked.md", "<!-- Generated file. DO NOT EDIT. -->\n");
    assert_eq!(disk.project_access("plain"), Access::Editable);
    assert_eq!(disk.project_access("built"), Access::Generated(Some(template)));
    assert_eq!(disk.project_access("marked"), Access::Generated(None));
    assert_eq!(disk.project_access("vendored"), Access::Managed(lock));
    assert_eq!(disk.project_access("missing"), Access::Gone);
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_inside_the_repository() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let disk = Disk::with(&["notes.md", "shop/docs/qa.md", "shop/build.sh"]);
    let locked = disk.write("shop/.claude/commands/locked.md", "Text\n");
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o444)).unwrap();
    for (name, target) in [("in", "docs/qa.md"), ("out", "../notes.md"), ("script", "build.sh")] {
        symlink(disk.project.join(target), locked.with_file_name(format!("{name}.md"))).unwrap();
    }
    assert_eq!(disk.project_access("in"), Access::Editable);
    assert_eq!(disk.project_access("out"), Access::LinkedOutside);
    assert_eq!(disk.project_access("script"), Access::LinkedOutside);
    assert_eq!(disk.project_access("locked"), Access::ReadOnly);
}
