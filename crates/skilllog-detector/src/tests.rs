//! What the weights that ship must get right.

use proptest::prelude::*;
use serde_json::{Value, json};
use skilllog_core::fact::{Category, Severity};
use skilllog_core::transcript::{self, Turn};

use crate::{Correction, Model, in_reach};

/// Lines that open with `> ` are typed, those with `/` start a skill, and the others are the agent's.
fn turns(lines: &[&str]) -> Vec<Turn> {
    let user =
        |content: String| json!({"type": "user", "message": {"role": "user", "content": content}});
    let mut records: Vec<Value> = Vec::new();
    for (id, line) in lines.iter().enumerate() {
        if let Some(words) = line.strip_prefix("> ") {
            records.push(user(words.to_owned()));
        } else if line.starts_with('/') {
            records.push(user(format!("<command-name>{line}</command-name>")));
            records.push(user(format!("Base directory for this skill: /skills{line}\n\nDo it.")));
            records.last_mut().unwrap()["isMeta"] = true.into();
        } else {
            let content = json!([{"type": "text", "text": line}]);
            records.push(
                json!({"type": "assistant", "message": {"id": id.to_string(), "content": content}}),
            );
        }
    }
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    transcript::parse(text.as_bytes()).unwrap().turns
}

fn last_turn(lines: &[&str]) -> Turn {
    turns(lines).pop().unwrap()
}

fn after_a_skill([before, words, reply]: [&str; 3]) -> Option<Correction> {
    let turn = last_turn(&["/deploy", before, &format!("> {words}"), reply]);
    let verdict = Model::built_in().judge(&turn);
    assert_eq!(Model::built_in().judge_runs(&turn), verdict.filter(|it| it.run.is_some()));
    verdict
}

#[test]
fn corrections_are_found_and_blamed_in_every_language() {
    for exchange in [
        [
            "Deployed.",
            "No, that's the wrong cluster. Use the staging one instead.",
            "You're right, redeploying.",
        ],
        ["Fixed, it should work now.", "still crashes on startup", "Let me dig deeper."],
        [
            "デプロイしました。",
            "違います、本番ではなく検証環境です",
            "失礼しました。やり直します。",
        ],
        ["修正しました。", "まだ起動しません", "原因を改めて調査します。"],
        ["部署完成。", "不对，应该部署到测试集群", "你说得对，我重新部署。"],
        [
            "배포했습니다.",
            "아니 거기 말고 스테이징에 배포해야지",
            "죄송합니다. 다시 배포하겠습니다.",
        ],
        ["Desplegado.", "Está mal, te dije el clúster de pruebas", "Tienes razón, lo corrijo."],
        ["Ausgerollt.", "Nein, das ist der falsche Cluster", "Du hast recht, ich korrigiere das."],
        ["Publicado.", "Tá errado, eu pedi no cluster de testes", "Tem razão, vou corrigir."],
    ] {
        assert_eq!(after_a_skill(exchange).map(|it| it.run), Some(Some(0)), "{exchange:?}");
    }
}

#[test]
fn fault_words_alone_make_no_correction() {
    for exchange in [
        ["Deployed.", "Great, no rush on the rest. Commit and push.", "Committed and pushed."],
        ["Shall I also tag it?", "no", "Okay, leaving it untagged."],
        ["Deployed.", "Now stop the dev server", "Stopped."],
        ["Deployed.", "Actually, also add a health check", "Adding one."],
        ["Deployed.", "How does the rollback work if it fails?", "It keeps the last two releases."],
        ["デプロイしました。", "問題ないです。コミットしてください", "コミットします。"],
        ["タグも付けますか？", "いいえ、大丈夫です", "承知しました。"],
        ["デプロイしました。", "blueとgreenの違いを教えて", "blueが現行の環境です。"],
        ["部署完成。", "没问题，继续下一步", "好的，开始下一步。"],
    ] {
        assert_eq!(after_a_skill(exchange), None, "{exchange:?}");
    }
}

#[test]
fn a_bare_file_name_is_a_missing_step_when_the_agent_owns_up() {
    let ask =
        |reply| after_a_skill(["These files will change. Go on?", "@infra/alerts.yml ?", reply]);
    let found = ask("Good catch, the alerts use the old name too.").unwrap();
    assert_eq!((found.run, found.category), (Some(0), Category::MissingStep));
    assert_eq!(ask("It defines the paging rules and is unaffected."), None);
}

#[test]
fn only_a_standing_rule_or_damage_is_high() {
    let is_high =
        |words, reply| after_a_skill(["Done.", words, reply]).unwrap().severity == Severity::High;
    assert!(is_high(
        "No. Always run the migrations before you deploy.",
        "You're right, running them."
    ));
    assert!(is_high(
        "違います。今後は必ず先にマイグレーションを実行して",
        "失礼しました。実行します。"
    ));
    assert!(is_high(
        "wtf, you wiped the uploads folder",
        "I'm sorry, restoring it from the backup."
    ));
    assert!(is_high("No, do not push to main, open a PR", "You're right, I'll use a branch."));
    assert!(is_high(
        "No, the banner is still the wrong colour and the page jumps when it loads. Standing orders: never commit to main.",
        "You're right, fixing the banner."
    ));
    assert!(is_high("No. I never want you to use sudo", "You're right, sorry."));
    assert!(is_high("Make sure you don't commit .env files, ever", "You're right, sorry."));
    assert!(!is_high("no, don't commit yet", "You're right, sorry."));
    assert!(!is_high("いや、まだコミットしないで", "失礼しました。"));
    assert!(!is_high("That's wrong, the port is 8081", "You're right, fixing it."));
    assert!(!is_high("still broken, the page never loads", "Let me dig deeper."));
}

#[test]
fn a_skill_is_not_blamed_for_later_work() {
    let lines = [
        "/commit",
        "Committed.",
        "> Now add a settings page with a form for the profile, the password and the avatar",
        "The page is added.",
        "> Next, write an export button that downloads the whole table as a spreadsheet",
        "The button is added.",
        "> That's wrong, the button is still blue",
        "You're right, fixing it.",
    ];
    assert_eq!(Model::built_in().judge(&last_turn(&lines)).map(|it| it.run), Some(None));
    assert_eq!(Model::built_in().judge_runs(&last_turn(&lines)), None);
}

#[test]
fn an_answer_keeps_a_skill_in_charge_and_a_new_request_does_not_in_any_script() {
    let blamed = |skill, between: &str| {
        let between = format!("> {between}");
        let lines = [skill, "Done.", &between, "Done.", "> No, that's wrong", "You're right."];
        Model::built_in().judge(&last_turn(&lines)).unwrap().run.is_some()
    };
    for answer in ["yes please", "2", "はい、お願いします", "好的，继续"] {
        assert!(blamed("/release", answer), "{answer}");
    }
    for request in ["sort the list by date", "一覧を日付順に並べて", "목록을 날짜순으로 정렬해줘"]
    {
        assert!(!blamed("/release", request), "{request}");
        assert!(blamed("/implement-plan", request), "{request}");
    }
}

#[test]
fn a_blank_first_text_does_not_hide_the_reply() {
    let confidence = |reply: &[&str]| {
        let turn =
            last_turn(&[&["/deploy", "Deployed.", "> That's the wrong cluster"], reply].concat());
        Model::built_in().judge(&turn).unwrap().confidence
    };
    assert_eq!(confidence(&["\n\n", "You're right."]), confidence(&["You're right."]));
}

#[test]
fn a_cue_inside_a_longer_word_does_not_count() {
    use crate::cues::Person::{Angry, Dislike, Forbid, Standing, Unwanted, WhyYou};
    for text in [
        "本番において必要なんですが、急ぎではないです",
        "파일별로 절대 경로가 통과해",
        "要不要合并以后再发布",
    ] {
        let said = Model::built_in().lexicons.person.classes(text);
        assert!(!said.any(&[Angry, Dislike, Forbid, Standing, Unwanted, WhyYou]), "{text}");
    }
}

#[test]
fn a_run_goes_out_of_reach() {
    let mut lines = vec!["> hello", "Hi.", "/deploy", "Deployed."];
    lines.extend(["> go on", "Done."].repeat(12));
    let reached: Vec<_> = turns(&lines).iter().map(in_reach).collect();
    assert_eq!(reached, [&[false][..], &[true; 11], &[false]].concat());
}

#[test]
fn an_opening_turn_corrects_nothing() {
    let turn = last_turn(&["> No, that's wrong, it still crashes", "You're right, sorry."]);
    assert_eq!(Model::built_in().judge(&turn), None);
    assert_eq!(Model::built_in().explain(&turn).correction, []);
}

#[test]
fn a_bare_retry_after_a_refusal_corrects_nothing() {
    let judge = |words: &str| {
        let mut turn =
            last_turn(&["/deploy", "Deploying.", &format!("> {words}"), "Sorry, redoing it."]);
        let before = std::sync::Arc::make_mut(&mut turn.before);
        (before.refused, before.interrupted) = (true, true);
        Model::built_in().judge(&turn)
    };
    for words in ["Once more", "ok, try again.", "もう一度"] {
        assert_eq!(judge(words), None, "{words}");
    }
    assert!(judge("try again, without the cache").is_some());
}

#[test]
fn an_explanation_quotes_the_cue_and_names_the_run() {
    let turn = last_turn(&["/deploy", "Deployed.", "> Revert that", "Okay."]);
    let explanation = Model::built_in().explain(&turn);
    let cue = explanation.correction.iter().find(|reason| reason.text == "\"Revert\" in the turn");
    assert!(cue.is_some_and(|reason| reason.weight > 0.0), "{explanation:?}");
    assert_eq!(explanation.blame.unwrap().0, "deploy");
}

#[test]
fn the_weights_are_small_and_a_cut_copy_is_refused() {
    let weights = include_bytes!("../weights.bin");
    assert!(weights.len() <= 4_000_000);
    for length in [0, 3, 16, 1000, weights.len() - 4] {
        assert!(Model::from_bytes(&weights[..length]).is_err(), "{length}");
    }
}

#[test]
fn the_weights_hold_the_current_cues() {
    use crate::cues::{Agent, Person, compile};
    let person = compile(include_str!("../training/person.cues"), Person::NAMES).unwrap();
    let agent = compile(include_str!("../training/agent.cues"), Agent::NAMES).unwrap();
    let (cells, _) = include_bytes!("../weights.bin").as_chunks();
    for lexicon in [person, agent] {
        assert!(cells.windows(lexicon.len()).any(|window| window == lexicon), "run `just train`");
    }
}

proptest! {
    #[test]
    fn any_text_gets_a_probability(text in "(\\PC|[a-z./:_'?\n ]|\\.md|違|é|́){0,300}") {
        let turn = last_turn(&["/deploy", &format!("a{text}"), &format!("> a{text}"), &format!("a{text}")]);
        let model = Model::built_in();
        let scores = model.scores(&turn, &crate::features::Features::new(&turn, model.lexicons));
        prop_assert!((0.0..=1.0).contains(&scores.correction));
    }
}
