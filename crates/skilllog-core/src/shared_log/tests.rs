use std::fs;

use tempfile::TempDir;

use super::*;
use crate::fact::{Category, Evidence, Scope, Severity};
use crate::layout::Layout;
use crate::repo::{git, output};

/// A home with a personal skill, and a shared-with project that tracks `deploy`.
struct Machine {
    store: Store,
    repo: Repo,
    _folder: TempDir,
}

impl Machine {
    fn new(team: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let layout = Layout::new(folder.path().canonicalize().unwrap(), None);
        let root = layout.home.join("shop");
        for skill in
            ["shop/.claude/skills/deploy", "shop/.claude/skills/draft", ".claude/skills/diary"]
        {
            crate::file::replace(&layout.home.join(skill).join("SKILL.md"), b"Do it.\n").unwrap();
        }
        output(git(&root).arg("init")).unwrap();
        output(git(&root).args(["add", "--force", ".claude/skills/deploy"])).unwrap();
        let store = Store::open(&layout).unwrap();
        let sharing = Sharing { project: root.clone(), enabled: true, team, ..Sharing::default() };
        sharing.save(&store, Timestamp::default()).unwrap();
        Self { store, repo: Repo::find(&root).unwrap(), _folder: folder }
    }

    fn entry(&self, id: &str, skill: &str, issue: &str) -> Evidence {
        Evidence {
            id: id.to_owned(),
            skill: skill.to_owned(),
            issue: issue.to_owned(),
            session_id: format!("session-{id}"),
            scope: Scope::Project(self.repo.main.clone()),
            project: self.repo.main.clone(),
            ..Evidence::default()
        }
    }

    fn share(&self, entry: &Evidence) {
        share(&self.store, &[entry]).unwrap();
    }

    fn text(&self) -> String {
        fs::read_to_string(self.repo.root.join(FILE)).unwrap_or_default()
    }

    fn standing(&self) -> Vec<String> {
        crate::facts::current(read(&self.repo).evidence).into_iter().map(|it| it.id).collect()
    }

    fn read(&self, bytes: impl AsRef<[u8]>) -> Log {
        fs::write(self.repo.root.join(FILE), bytes).unwrap();
        read(&self.repo)
    }
}

#[test]
fn only_a_tracked_skill_is_shared_and_only_once() {
    let machine = Machine::new(false);
    let tracked = Evidence { diff: Some("-a\n+b".into()), ..machine.entry("1", "deploy", "Slow") };
    let hidden_by_personal =
        Evidence { scope: Scope::Personal, ..machine.entry("2", "deploy", "x") };
    let unresolved = Evidence {
        scope: Scope::Unresolved(machine.repo.main.clone()),
        ..machine.entry("3", "deploy", "x")
    };
    for entry in
        [&tracked, &tracked, &hidden_by_personal, &unresolved, &machine.entry("4", "draft", "x")]
    {
        machine.share(entry);
    }
    assert_eq!(machine.text().lines().count(), 1);
    assert_eq!(machine.standing(), ["1"]);
    assert!(!["diff", "scope", "shop"].iter().any(|it| machine.text().contains(it)));
}

#[test]
fn a_team_gets_a_file_for_each_session() {
    let machine = Machine::new(true);
    machine.share(&machine.entry("1", "deploy", "Slow"));
    machine
        .share(&Evidence { session_id: "../../x".into(), ..machine.entry("2", "deploy", "Loud") });
    assert_eq!(machine.repo.root.join(FOLDER).read_dir().unwrap().count(), 2);
    assert_eq!((machine.standing(), machine.text()), (vec!["1".into(), "2".into()], String::new()));
}

#[test]
fn nothing_is_shared_after_stopping_even_if_the_clock_went_back() {
    let machine = Machine::new(false);
    let sharing = sharing(&machine.store).unwrap().remove(0);
    Sharing { enabled: false, ..sharing }.save(&machine.store, Timestamp::default()).unwrap();
    machine.share(&machine.entry("1", "deploy", "Slow"));
    assert_eq!(machine.text(), "");
}

#[test]
fn an_entry_that_moves_to_a_private_skill_is_taken_back_without_a_word() {
    let machine = Machine::new(false);
    for id in ["1", "2", "3"] {
        machine.share(&machine.entry(id, "deploy", "Slow"));
    }
    let private = Evidence { scope: Scope::Personal, ..machine.entry("1", "diary", "Gloomy") };
    machine.share(&Evidence { revision: 1, ..private.clone() });
    machine.share(&Evidence { id: "review".into(), supersedes: Some("2".into()), ..private });
    machine.share(&Evidence {
        id: "3".into(),
        revision: 1,
        dismissed: true,
        ..Evidence::default()
    });
    assert_eq!(machine.standing(), [""; 0]);
    assert!(!machine.text().contains("diary") && !machine.text().contains("Gloomy"));
}

#[test]
fn words_lose_this_machines_folders_and_private_skills() {
    let machine = Machine::new(false);
    let layout = machine.store.layout();
    let home = layout.home.display();
    for (words, public) in [
        (format!("see {home}/shop/a.md, not {home}/shopping/b"), "see ./a.md, not ~/shopping/b"),
        (format!("{home}/.claude/skills/taxes/SKILL.md"), "~/.claude/skills/(private)/SKILL.md"),
        ("先に/diaryを使う, then /deploy".to_owned(), "先に/(private)を使う, then /deploy"),
        ("a diary in docs/diary".to_owned(), "a diary in docs/diary"),
    ] {
        assert_eq!(Publisher::new(layout, &machine.repo).text(&words), public);
    }
}

#[test]
fn erasing_keeps_every_other_byte() {
    let machine = Machine::new(false);
    let [first, second] =
        ["1", "2"].map(|id| format!(r#"{{"id":"{id}","skill":"deploy","issue":"x"}}"#));
    machine.read(format!("{first}\r\nnot json\r\n\r\n{second}"));
    erase(&machine.store, &machine.repo, |id| id == "1").unwrap();
    assert_eq!(machine.text(), format!("not json\r\n\r\n{second}"));
}

#[test]
fn lines_as_people_type_them_read_alike() {
    let machine = Machine::new(false);
    let clean = r#"{"skill":"deploy","issue":"Slow","category":"missing-step","severity":"high","reusable":true}"#;
    let typed = r#"{"Skill":"/Deploy","ISSUE":" Slow ","category":"Missing Step","severity":"HIGH","reusable":"True","task":null,"scope":"personal"}"#;
    let [clean] = &machine.read(clean).evidence[..] else { panic!("one line is one entry") };
    assert_eq!((clean.category, clean.severity), (Category::MissingStep, Severity::High));
    let log = machine.read(format!("\u{feff}\r\n{typed}\r\n\r\n"));
    assert_eq!((log.evidence, log.bad_lines), (vec![clean.clone()], Vec::new()));
}

#[test]
fn a_bad_line_names_its_cause_and_costs_only_itself() {
    let machine = Machine::new(false);
    let long = format!(r#"{{"skill":"deploy","issue":"{}"}}"#, "a".repeat(70_000));
    for (line, cause) in [
        (&b"<<<<<<< HEAD"[..], "merge marker"),
        (br#"{"skill":"deploy"}"#, "needs \"skill\" and \"issue\""),
        (br#"{"skill":"../../x","issue":"a"}"#, "not the name of a skill"),
        (br#"{"skill":"deploy","issue":"a","timestamp":"01/02/2027"}"#, "is not a date"),
        (br#"{"skill":"deploy","issue":["a"]}"#, "\"issue\": invalid type"),
        (b"{\"skill\":\"deploy\",\"issue\":\"caf\xe9\"}", "UTF-8"),
        (long.as_bytes(), "longer than 64 KB"),
    ] {
        let log = machine.read([line, b"\n{\"skill\":\"deploy\",\"issue\":\"Slow\"}"].concat());
        assert_eq!((log.evidence.len(), log.bad_lines.len()), (1, 1), "{cause}");
        assert!(log.bad_lines[0].cause.contains(cause), "{}", log.bad_lines[0]);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_log_is_neither_read_nor_written() {
    let machine = Machine::new(false);
    let outside = machine.store.layout().home.join("outside.jsonl");
    let text = "{\"skill\":\"deploy\",\"issue\":\"Private\"}\n";
    fs::write(&outside, text).unwrap();
    std::os::unix::fs::symlink(&outside, machine.repo.root.join(FILE)).unwrap();
    let log = read(&machine.repo);
    assert_eq!((log.evidence.len(), log.bad_lines.len()), (0, 1));
    assert!(share(&machine.store, &[&machine.entry("1", "deploy", "Slow")]).is_err());
    assert_eq!(fs::read_to_string(outside).unwrap(), text);
}

#[test]
fn a_name_is_known_however_it_was_typed() {
    let machine = Machine::new(false);
    let names = ["/deploy", "Deploy", "deploy.", "ｄｅｐｌｏｙ"];
    let log = names.map(|name| format!("{{\"skill\":\"{name}\",\"issue\":\"About {name}\"}}\n"));
    crate::file::replace(&machine.repo.root.join(FILE), log.concat().as_bytes()).unwrap();
    let skills: Vec<String> = read(&machine.repo).evidence.into_iter().map(|it| it.skill).collect();
    assert_eq!(skills, ["deploy"; 4]);
}
