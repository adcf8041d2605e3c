//! Two made-up months of one developer's sessions.

use std::path::PathBuf;

use skilllog_host::Host;

/// How many days ago the analyzer ran.
pub const DECISION_DAY: i64 = 35;

pub struct Skill {
    pub name: &'static str,
    pub description: &'static str,
    pub body: &'static str,
    is_personal: bool,
    /// What a run does, and what the agent says when it is done.
    pub command: &'static str,
    pub claim: &'static str,
}

impl Skill {
    pub fn folder(&self, host: &Host) -> PathBuf {
        let skills =
            if self.is_personal { host.layout.skills() } else { host.cwd.join(".claude/skills") };
        skills.join(self.name)
    }
}

#[derive(Clone, Copy)]
pub struct Session {
    pub days_ago: i64,
    pub skill: &'static Skill,
    /// What the person says after the run, and the agent's answer.
    pub follow_up: (&'static str, &'static str),
    /// The file that the agent then edits, with the old and the new line.
    pub edit: Option<[&'static str; 3]>,
}

pub const SKILLS: [&Skill; 4] = [&DEPLOY, &RELEASE_NOTES, &MINUTES, &COMMIT];

const DEPLOY: Skill = Skill {
    name: "deploy",
    description: "Deploys the shop to production.",
    body: "1. Build the image.\n2. Roll it out with `./deploy.sh`.",
    is_personal: false,
    command: "./deploy.sh production",
    claim: "Deployed. All pods are healthy.",
};

const RELEASE_NOTES: Skill = Skill {
    name: "release-notes",
    description: "Drafts release notes from the merged pull requests.",
    body: "List what changed since the last tag, grouped by area.",
    is_personal: false,
    command: "git log --oneline v2.3..HEAD",
    claim: "Done. The notes are drafted.",
};

const MINUTES: Skill = Skill {
    name: "minutes",
    description: "会議のメモから議事録を作る。",
    body: "メモを読み、決定事項と宿題に分けてまとめる。",
    is_personal: true,
    command: "cat notes/today.txt",
    claim: "議事録を作成しました。",
};

const COMMIT: Skill = Skill {
    name: "commit",
    description: "Commits the staged changes with a clear message.",
    body: "Read the staged diff, and say in the subject what it changes.",
    is_personal: true,
    command: "git commit",
    claim: "Committed.",
};

const THANKS: (&str, &str) = ("Thanks, looks good.", "You're welcome.");
const NEXT: (&str, &str) = ("Great. Now post the link in the team channel.", "Posted.");
const ARIGATO: (&str, &str) = ("ありがとう。問題ないです。", "どういたしまして。");
const MIGRATING: &str = "You're right, I missed that step. Running the migrations now.";

const fn session(
    days_ago: i64,
    skill: &'static Skill,
    follow_up: (&'static str, &'static str),
) -> Session {
    Session { days_ago, skill, follow_up, edit: None }
}

const fn unlinked(days_ago: i64, words: &'static str, [old, new]: [&'static str; 2]) -> Session {
    let answer = "You're right, sorry. Adding the links now.";
    Session {
        edit: Some(["CHANGELOG.md", old, new]),
        ..session(days_ago, &RELEASE_NOTES, (words, answer))
    }
}

/// The story, and a routine skill that runs on most days and is never corrected.
pub fn sessions() -> impl Iterator<Item = Session> {
    let routine = (1..=54).filter(|day| day % 5 != 0).map(|day| session(day, &COMMIT, THANKS));
    STORY.iter().copied().chain(routine)
}

const STORY: &[Session] = &[
    session(54, &DEPLOY, ("You forgot to run the database migrations.", MIGRATING)),
    unlinked(
        50,
        "No, link the pull request in each note.",
        ["Coupons stack", "Coupons stack ([#41](../pull/41))"],
    ),
    session(49, &DEPLOY, ("No, run the database migrations first.", MIGRATING)),
    session(48, &MINUTES, ARIGATO),
    session(47, &DEPLOY, THANKS),
    session(46, &DEPLOY, ("why didn't you run the migrations?", MIGRATING)),
    session(45, &RELEASE_NOTES, NEXT),
    unlinked(
        44,
        "You forgot to link the pull requests.",
        ["Faster search", "Faster search ([#47](../pull/47))"],
    ),
    session(41, &DEPLOY, ("No! You skipped the database migrations again.", MIGRATING)),
    session(33, &DEPLOY, THANKS),
    session(30, &DEPLOY, NEXT),
    session(
        27,
        &MINUTES,
        ("違います。宿題の担当者が抜けています。", "失礼しました。担当者を追記します。"),
    ),
    session(25, &DEPLOY, THANKS),
    session(22, &DEPLOY, THANKS),
    unlinked(
        21,
        "You forgot to link the pull requests again.",
        ["Gift cards", "Gift cards ([#52](../pull/52))"],
    ),
    session(18, &DEPLOY, NEXT),
    session(15, &DEPLOY, THANKS),
    session(13, &RELEASE_NOTES, THANKS),
    session(
        12,
        &MINUTES,
        ("いや、宿題には担当者を書いてください。", "おっしゃる通りです。担当者を追記します。"),
    ),
    session(10, &DEPLOY, THANKS),
    session(6, &DEPLOY, NEXT),
    unlinked(
        5,
        "No, link the pull request in each note!",
        ["Guest checkout", "Guest checkout ([#58](../pull/58))"],
    ),
    session(1, &DEPLOY, THANKS),
];

/// Something that Claude worked out and saved.
pub struct Procedure {
    pub days_ago: i64,
    pub name: &'static str,
    pub description: &'static str,
    pub body: &'static str,
}

pub const PROCEDURES: [Procedure; 2] = [
    Procedure {
        days_ago: 20,
        name: "replay-webhook",
        description: "Replays a failed payment webhook. Use when a paid order stays pending.",
        body: "## Procedure\nFind the event's id in the gateway log, then run `./replay.sh ID`.\n\n\
               ## Pitfalls\nA second replay sends the receipt twice.\n\n\
               ## Verification\nThe order is marked as paid.",
    },
    Procedure {
        days_ago: 9,
        name: "rebuild-search-index",
        description: "Rebuilds the search index. Use when new products cannot be found.",
        body: "## Procedure\nBuild a new index with `./index.sh`, then switch the alias to it.\n\n\
               ## Pitfalls\nDropping the old index first takes search offline.\n\n\
               ## Verification\nA search finds the newest product.",
    },
];
