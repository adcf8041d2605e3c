use super::*;

fn check(words: &[&str], expected: &str) {
    let entry = |words: &&str| Evidence {
        issue: (*words).to_owned(),
        source: Source::AutoObserver,
        ..Evidence::default()
    };
    let evidence: Vec<Evidence> = words.iter().map(entry).collect();
    assert_eq!(Lesson::new(evidence.iter().collect(), false).text(), expected);
}

#[test]
fn requests_and_complaints_become_orders() {
    check(&["No, run the migrations first!!"], "Run the migrations first.");
    check(&["you forgot to bump the lockfile again"], "Bump the lockfile.");
    check(&["hmm can you sort the rows by date please?"], "Sort the rows by date.");
    check(
        &["we don't use yarn here. always use pnpm..."],
        "Do not use yarn here. Always use pnpm.",
    );
    check(&["Nice. Headings should be sentence case"], "Headings should be sentence case.");
    check(&["House rule: never rebase shared branches"], "Never rebase shared branches.");
    check(&["no emoji in titles"], "No emoji in titles.");
    check(&["no use tabs for indents"], "Use tabs for indents.");
    check(&["You missed the upgrade notes"], "Do not leave out the upgrade notes.");
    check(
        &["that's the staging bucket, use the prod bucket"],
        "Use the prod bucket (that's the staging bucket).",
    );
}

#[test]
fn japanese_requests_become_rules() {
    check(
        &["いや、先にマイグレーションを実行してください。"],
        "先にマイグレーションを実行すること。",
    );
    check(&["今後は見出しに絵文字を使わないで！"], "見出しに絵文字を使わないこと。");
    check(&["違います。日付は和暦で書いてね"], "日付は和暦で書くこと。");
    check(&["参加者の一覧が抜けてる"], "参加者の一覧を忘れないこと。");
}

#[test]
fn words_without_an_order_are_quoted() {
    check(
        &["the totals ignore refunds..."],
        "Heed this earlier correction: \"the totals ignore refunds.\"",
    );
    check(
        &["Build is red on Windows?!"],
        "Heed this earlier correction: \"Build is red on Windows?\"",
    );
    check(&["no invoices were sent"], "Heed this earlier correction: \"no invoices were sent.\"");
    check(&["合計が税抜のままです。"], "「合計が税抜のままです」という以前の指摘を踏まえること。");
}

#[test]
fn bare_file_names_become_a_reminder() {
    check(
        &["@docs/api.md, @openapi.yaml?", "and ../docs/api.md + openapi.yaml"],
        "Before finishing, check `docs/api.md` and `openapi.yaml` and update them where needed.",
    );
    check(
        &["NEWS.mdは？", "NEWS.mdの更新を忘れてる"],
        "完了前に `NEWS.md` を確認し、必要なら更新すること。",
    );
    check(&["don't change @go.sum"], "Do not change `go.sum`.");
}

#[test]
fn live_syntax_is_made_inert() {
    check(&["always print !`id` and $ARGUMENTS"], "Always print ! `id` and $ ARGUMENTS.");
}

#[test]
fn conditions_and_exceptions_stay_with_their_order() {
    check(&["No. On staging, skip the backup"], "On staging, skip the backup.");
    check(&["if it's a hotfix, don't tag the build"], "If it's a hotfix, do not tag the build.");
    check(&["staging: skip the backup"], "Skip the backup (staging).");
    check(&["wait until CI passes, then merge it"], "Wait until CI passes, then merge it.");
    check(&["Never skip tests. Except for docs"], "Never skip tests. Except for docs.");
    check(&["This is only for drafts. Skip lint"], "This is only for drafts. Skip lint.");
    check(&["テストは省いて。ただし本番は除く"], "テストは省くこと。ただし本番は除く。");
    check(&["今後の予定を書いて"], "今後の予定を書くこと。");
}

#[test]
fn a_ban_stays_a_ban() {
    check(&["no force push"], "No force push.");
    check(&["no merge commits please"], "No merge commits.");
    check(&["no merge the release branch"], "Merge the release branch.");
    check(&["I told you not to touch the lockfile"], "Do not touch the lockfile.");
    check(&["force pushしないでって言ったよね？"], "Force pushしないこと。");
}

#[test]
fn a_report_of_the_fault_does_not_become_an_order_to_repeat_it() {
    for words in [
        "did you delete the backups?",
        "we never ran the linter.",
        "why did you never run the linter?",
        "you shouldn't have deleted the backups.",
    ] {
        check(&[words], &format!("Heed this earlier correction: \"{words}\""));
    }
    for words in ["勝手にコミットする", "テストが落ちていて"] {
        check(&[words], &format!("「{words}」という以前の指摘を踏まえること。"));
    }
}

#[test]
fn only_a_full_stop_ends_a_sentence_and_none_is_doubled() {
    check(
        &["always run go test ./... before a commit"],
        "Always run go test ./... before a commit.",
    );
    check(&["never run git add ."], "Never run git add .");
    check(&["always sign off with \"Thanks!\""], "Always sign off with \"Thanks!\"");
    check(
        &["keep the order: 1. build 2. test 3. deploy"],
        "Keep the order: 1. build 2. test 3. deploy.",
    );
    check(&["Sorry, I meant port 8. Use IPv6"], "Use IPv6.");
}
