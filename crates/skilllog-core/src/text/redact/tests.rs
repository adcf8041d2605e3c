use super::*;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(redact(text), expected);
    assert_eq!(redact(expected), expected, "a second pass changed it");
}

/// Checks that exactly the part of `example` between `«` and `»` is removed.
#[track_caller]
fn check_marked(example: &str) {
    let example = fill(example);
    let (before, rest) = example.split_once('«').unwrap();
    let (secret, after) = rest.split_once('»').unwrap();
    check(&format!("{before}{secret}{after}"), &format!("{before}{REDACTED}{after}"));
}

/// Replaces each `‹a9›` with characters of that class.
fn fill(example: &str) -> String {
    let Some((before, rest)) = example.split_once('‹') else { return example.to_owned() };
    let (class, after) = rest.split_once('›').unwrap();
    let alphabet = match &class[..1] {
        "a" => "q7ZmK2vRb9TnW4c",
        "A" => "QZM7KVR2BTN",
        "f" => "3fa9c07be1d",
        _ => "8302749",
    };
    let filler: String = alphabet.chars().cycle().take(class[1..].parse().unwrap()).collect();
    format!("{before}{filler}{}", fill(after))
}

#[test]
fn each_rule_finds_its_example() {
    for (index, rule) in RULES.iter().enumerate() {
        let text = fill(rule.example).replace(['«', '»'], "");
        assert!(applicable_rules(&text).any(|applicable| applicable == index), "{text}");
        assert!(compile(rule).is_match(&text), "{text}");
        check_marked(rule.example);
    }
}

#[test]
fn tokens_are_found_inside_japanese_and_json() {
    for rule in RULES.iter().filter(|rule| rule.example.starts_with('«')) {
        check_marked(&format!("これを{}に変えて", rule.example));
        check_marked(&format!(r#"{{"value":"{}"}}"#, rule.example));
    }
}

#[test]
fn passwords_in_prose_and_settings() {
    for example in [
        "no, the password is «hunter2», not that",
        "my password is «Tr0ub4dor&3» so use it",
        "the password is «sunshine» so use that",
        "password is «%Xy9!zz» and password: [REDACTED]",
        "secret: '«opensesame»'",
        "amqp://ann:«‹a9›/‹a9›»@mq.test",
        "PWは «‹a9›»",
        "Password: «correcthorse»",
        "**Password:** «‹a9›»",
        "change the password to \"«open sesame now»\" please",
        r#"{\"password\": \"«‹a9›»\"}"#,
        "PGPASSWORD=«‹a9›» psql",
        "the api key is «‹a24›».",
        "パスワード：«himitsu»",
        "パスワードを「«ひみつの言葉»」に変更",
        "暗証番号は«‹d4›»です",
        "«-----BEGIN ‹A3› PRIVATE KEY-----\n‹a64›\n‹a9›»…",
    ] {
        check_marked(example);
    }
}

#[test]
fn a_secret_split_by_invisible_characters_is_found() {
    check(&fill("ghp_‹a9›\u{200b}‹a9›\x1b[0m‹a18›"), REDACTED);
}

#[test]
fn talk_about_secrets_is_left_alone() {
    for text in [
        "The password is wrong, and the password is stored in the vault.",
        "password: string; token: Token; max_tokens=4096; secret = load_secret_v2(path)",
        "password = os.environ[\"DB_PASSWORD\"]",
        "apiKey: process.env.API_KEY!, /pw:generate, mysql://user:password@host",
        "--- PASS: TestE2E_Login (3s) with API_KEY=sk-ant-... or API_KEY=sk-xxx",
        "API_KEY=$OPENAI_API_KEY TOKEN=<your-token> PASSWORD=${PW} SECRET=xxxxxxxx",
        "postgres://app:${PASSWORD}@db and http://localhost:3000/@me",
        "| password | varchar(255) | and | password | required |; npm config set token $NPM_TOKEN",
        "パスワードは bcrypt でハッシュ化し、パスワードを .env に置く",
        "the task-runner-configuration-file at 3fa9c07be1d3fa9c07be1d3fa9c07be1d3fa9c07",
    ] {
        check(text, text);
    }
}

#[test]
fn ordinary_text_needs_no_pattern() {
    let text = "No, run the migrations first and ask before you touch /home/ann/shop. 先にテスト";
    assert_eq!(applicable_rules(text).count(), 0);
    assert_eq!(applicable_rules("Read https://example.com/docs/a-long-page @ann").count(), 0);
    let diff = "--- .claude/skills/auth/SKILL.md\n+const token = await load(key);\n+  key: string;";
    assert_eq!(applicable_rules(diff).count(), 0);
}

#[test]
fn a_sign_hides_no_secret() {
    let spellings: [&[&str]; 5] = [
        &["token", "x API key", "A_KEY", "secret_key_base", "key-data", "https://", "db://ann:"],
        &["", "\"", "\\\"", "'", "**"],
        &["", "=", " = ", ":", ":  ", " := ", "=>", ":** ", " is ", " is: ", "は", " ： "],
        &[
            "‹a8›",
            "‹a24›",
            "aBcDeFgHiJkLmNoP",
            "\"a b c ‹d4›\"",
            "'a b c ‹d4›'",
            "「あ い ‹d4›」",
            "no",
        ],
        &["", "@host", " and\nmore", &" long".repeat(300)],
    ];
    let texts = spellings.iter().fold(vec![String::new()], |starts, parts| {
        starts
            .iter()
            .flat_map(|start| parts.iter().map(move |part| start.clone() + &fill(part)))
            .collect()
    });
    for (index, rule) in RULES.iter().enumerate().filter(|(_, rule)| rule.sign.is_some()) {
        let pattern = compile(rule);
        let found: Vec<_> =
            texts.iter().filter(|text| !secrets_by(rule, &pattern, text).is_empty()).collect();
        assert!(!found.is_empty(), "{}", rule.example);
        for text in found {
            assert!(applicable_rules(text).any(|applicable| applicable == index), "{text}");
        }
    }
}

#[test]
fn homes_become_a_tilde() {
    check("/home/ann/a and /Users/bo.b/c, /root/.ssh", "~/a and ~/c, ~/.ssh");
    check("in /Users/ann. Or /home/annにある、/home/太郎/a", "in ~. Or ~にある、~/a");
    check(r"C:\Users\Ann Lee\a c:/users/ann/b D:\\Users\\ann\\c", r"~\a ~/b ~\\c");
    check("/mnt/c/Users/ann/a /c/Users/ann/b /var/home/ann", "~/a ~/b ~");
    check(r"file:///Users/ann/a\n/home/ann/b -I/home/ann/root/c", r"file://~/a\n~/b -I~/root/c");
}

#[test]
fn homes_in_project_folder_names_become_a_tilde() {
    check("projects/-home-ann-shop/a C--Users-ann-shop", "projects/~-shop/a ~-shop");
    check("/Users/ann.lee/.claude/projects/-Users-ann-lee-shop", "~/.claude/projects/~-shop");
}

#[test]
fn other_folders_called_home_stay() {
    let text =
        "src/home/a.ts https://a.test/home/b /users/7 /Users/Shared/c /home/$USER my-home-page";
    check(text, text);
    check("-v /home/ann/app:/home/node/app", "-v ~/app:/home/node/app");
}
