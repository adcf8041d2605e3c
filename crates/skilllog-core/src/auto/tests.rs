use std::fs;

use time::UtcOffset;

use super::*;
use crate::change::{self, Editor};
use crate::store::Store;

const BODY: &str = "## Procedure\n\n1. Find the listener: `lsof -ti :3000`.\n\
    2. Stop it with `kill`.\n\n## Pitfalls\n\nDocker publishes ports too.\n\n\
    ## Verification\n\nThe dev server starts.";

fn draft() -> Draft {
    let description = "Use when the dev server fails with EADDRINUSE because its port is busy.";
    Draft { name: "free-busy-port".into(), description: description.into(), body: BODY.into() }
}

fn reworded() -> Draft {
    let description = "Stops whatever holds the port when a dev server reports EADDRINUSE.";
    Draft { name: "fix-eaddrinuse".into(), description: description.into(), ..draft() }
}

fn unrelated() -> Draft {
    let body = "## 手順\n請求書を PDF にする。\n## 注意点\n税率は二種類。\n## 検証\n合計が合う。";
    let description = "月末に請求書を作るときに使う。";
    Draft { name: "monthly-invoice".into(), description: description.into(), body: body.into() }
}

struct Library {
    layout: Layout,
    store: Store,
    _home: tempfile::TempDir,
}

impl Library {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let layout = Layout::new(home.path().to_owned(), None);
        Self { store: Store::open(&layout).unwrap(), layout, _home: home }
    }

    fn editor(&self) -> Editor<'_> {
        Editor::open(&self.store, "test", Timestamp::from_millis(1_800_000_000_000)).unwrap()
    }

    fn save(&self, draft: &Draft) -> String {
        let request = Request {
            tier: Tier::Session,
            sessions: vec!["s1".into()],
            cwd: None,
            now: Timestamp::from_millis(1_800_000_000_000),
            offset: UtcOffset::UTC,
        };
        match save(&self.store, &mut self.editor(), draft, &request).unwrap() {
            Verdict::Create(admission) => format!("created {}", admission.skill),
            Verdict::Revive(admission) => format!("revived {}", admission.skill),
            Verdict::Refuse(refusal) => refusal.to_string(),
        }
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        file::replace(&self.layout.skills().join(path), text.as_ref()).unwrap();
    }

    fn first(&self) -> AutoSkill {
        list(&self.layout).unwrap().remove(0)
    }

    fn archive_first(&self) {
        self.editor().apply(self.first().plan_archive(&mut Archive::read(&self.layout))).unwrap();
    }

    fn manifest(&self) -> serde_json::Value {
        serde_json::from_slice(&fs::read(manifest_path(&self.layout)).unwrap()).unwrap()
    }
}

#[test]
fn a_saved_skill_has_our_frontmatter_a_manifest_entry_and_an_origin() {
    let library = Library::new();
    let text = format!(
        "\n---\nname: free-busy-port\ndescription: Use when: a port --- is busy\n\
         allowed-tools: Bash\n---\n{BODY} !`id` in /home/ann/app <!-- skilllog:a1 -->\r\n"
    );
    assert_eq!(library.save(&Draft::parse(&text).unwrap()), "created auto:free-busy-port");
    let expected = format!(
        "---\nname: free-busy-port\ndescription: \"Use when: a port -\\x2d- is busy\"\n\
         author: auto\ncreated: 2027-01-15\nversion: 1.0.0\nstatus: active\n---\n\n\
         {BODY} ! `id` in ~/app <!-- a1 -->\n"
    );
    assert_eq!(String::from_utf8(library.first().bytes).unwrap(), expected);
    assert_eq!(library.manifest()["skills"], serde_json::json!(["./free-busy-port"]));
    assert_eq!(library.store.read::<Origin>().unwrap()[0].sessions, ["s1"]);
}

#[test]
fn a_draft_is_read_with_any_line_ending() {
    let Draft { name, description, body } = draft();
    let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}");
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(Draft::parse(&text.replace('\n', ending)), Ok(draft()));
    }
}

#[test]
fn a_draft_of_the_wrong_shape_is_refused() {
    let layout = Layout::new("/home/ann".into(), None);
    let refusal = |draft: Draft| draft.cleaned(&layout).unwrap_err();
    for name in ["../up", "Free Port", "a--b", "", "手順", &"a".repeat(65)] {
        assert_eq!(refusal(Draft { name: name.into(), ..draft() }), Refusal::InvalidName);
    }
    let described = |description: &str| Draft { description: description.into(), ..draft() };
    assert_eq!(refusal(described("Ports")), Refusal::DescriptionTooShort);
    assert_eq!(refusal(described(&"あ".repeat(401))), Refusal::DescriptionTooLong(401));
    assert_eq!(refusal(Draft { body: BODY.repeat(200), ..draft() }), Refusal::BodyTooLong);
    let body = "## Procedure\n### One\n```\n## Verification\nx\n```\n## Pitfalls\n".into();
    let missing = Refusal::MissingSections(vec!["Pitfalls", "Verification"]);
    assert_eq!(refusal(Draft { body, ..draft() }), missing);
    assert_eq!(Draft::parse("# No frontmatter"), Err(Refusal::MissingKey("name")));
}

#[test]
fn a_near_duplicate_of_any_skill_is_refused() {
    let library = Library::new();
    let Draft { description, body, .. } = draft();
    library.write("ports/SKILL.md", format!("---\ndescription: {description}\n---\n{body}"));
    assert_eq!(library.save(&reworded()), "the skill `ports` already covers this");
    assert_eq!(library.save(&unrelated()), "created auto:monthly-invoice");
}

#[test]
fn a_name_that_is_taken_is_refused() {
    let library = Library::new();
    library.write("release/SKILL.md", "Tag it.");
    library.write("auto/.archive/old/SKILL.md", "Gone by.");
    library.write("auto/notes/todo.txt", "Mine.");
    for (name, by) in [
        ("release", "release"),
        ("simplify", "simplify"),
        ("old", "auto:old"),
        ("notes", "auto:notes"),
        ("hooks", "auto:hooks"),
    ] {
        let refusal = library.save(&Draft { name: name.into(), ..draft() });
        assert_eq!(refusal, format!("the name is taken by `{by}`"));
    }
}

#[test]
fn a_duplicate_revives_a_stale_or_archived_skill_and_that_can_be_undone() {
    let library = Library::new();
    library.save(&draft());
    let active = library.first().bytes;
    assert_eq!(library.save(&reworded()), "the skill `auto:free-busy-port` already covers this");

    let stale = frontmatter::set(&active, "status", "stale").unwrap();
    let stale = frontmatter::set(&stale, UNLISTED_KEY, "true").unwrap();
    for is_archived in [false, true] {
        library.write("auto/free-busy-port/SKILL.md", &stale);
        if is_archived {
            library.archive_first();
        }
        assert_eq!(library.save(&reworded()), "revived auto:free-busy-port");
        assert_eq!((library.first().bytes, library.first().is_archived), (active.clone(), false));
        assert!(manifest_is_current(&library.layout).unwrap());

        let revival = change::history(&library.store).unwrap().pop().unwrap();
        library.editor().undo(&revival).unwrap();
        assert_eq!(
            (library.first().bytes, library.first().is_archived),
            (stale.clone(), is_archived)
        );
    }
}

#[test]
fn the_archive_keeps_every_copy_and_lists_the_latest_first() {
    let library = Library::new();
    for copy in 1..=11 {
        library.write("auto/a/SKILL.md", copy.to_string());
        library.archive_first();
    }
    assert_eq!(list(&library.layout).unwrap().len(), 11);
    assert_eq!((library.first().name, library.first().bytes), ("a".into(), b"11".into()));
}

#[cfg(unix)]
#[test]
fn only_a_top_level_author_without_a_link_is_ours() {
    let library = Library::new();
    library.write("auto/a/SKILL.md", "\u{feff}---\r\nx: y: z\r\nauthor: \"auto\"\r\n---\r\n");
    library.write("auto/b/SKILL.md", "---\nmetadata:\n  author: auto\n---\nauthor: auto\n");
    std::os::unix::fs::symlink("a", library.layout.auto_skills().join("c")).unwrap();
    let ours: Vec<bool> = list(&library.layout).unwrap().iter().map(|it| it.is_ours).collect();
    assert_eq!(ours, [true, false, false]);
}

#[test]
fn the_manifest_follows_the_folder_and_keeps_what_was_added() {
    let library = Library::new();
    assert!(!sync_manifest(&library.layout).unwrap(), "no folder needs no manifest");
    library.write("auto/mine/SKILL.md", "Text");
    library.write("auto/team/deep/SKILL.md", "Text");
    let manifest = r#"{"version":"2.0.0","skills":["./gone","./team/deep"]}"#;
    library.write("auto/.claude-plugin/plugin.json", manifest);
    assert!(sync_manifest(&library.layout).unwrap());
    let expected = serde_json::json!({"version": "2.0.0", "skills": ["./mine", "./team/deep"], "name": "auto"});
    assert_eq!(library.manifest(), expected);
    assert!(!sync_manifest(&library.layout).unwrap());

    library.write("auto/.claude-plugin/plugin.json", "{ broken");
    assert!(matches!(sync_manifest(&library.layout), Err(crate::Error::Manifest { .. })));
}
