//! The kinds of secret that are recognized, each with an example that a test runs.

use super::hints::{assigns_a_key, names_an_account};
use super::value::Value;

pub(super) struct Rule {
    /// Lower-case literals separated by `|`, one of which is in every match. `&` joins two that must
    /// both be there.
    pub hints: &'static [&'static [&'static str]],
    /// For hints that ordinary text is full of: whether the text from one of them on could be a secret.
    pub sign: Option<fn(&str) -> bool>,
    /// It matches bytes, which compiles far faster than characters, and whose word boundaries also
    /// hold between Japanese text and a token. A choice among nothing but single characters, such as
    /// `は|：`, would be compiled as a slow Unicode class.
    ///
    /// The secret is the last group that took part, or else the whole match.
    pub pattern: &'static str,
    pub value: Value,
    /// `«…»` marks the secret. `‹a9›`, `‹A9›`, `‹f9›` and `‹d9›` stand for nine mixed, upper-case,
    /// hexadecimal or decimal characters, so that no scanner takes this file for a leak.
    #[cfg(test)]
    pub example: &'static str,
}

macro_rules! rules {
    (@sign) => { None };
    (@sign $sign:ident) => { Some($sign) };
    ($($value:ident $($($part:literal)&+)|+ $(if $sign:ident)?, $pattern:expr, $example:expr;)*) => {
        &[$(Rule {
            hints: &[$(&[$($part),+]),+],
            sign: rules!(@sign $($sign)?),
            pattern: $pattern,
            value: Value::$value,
            #[cfg(test)]
            example: $example,
        }),*]
    };
}

/// A pattern for `$label` followed by a value, in quotes (also JSON-escaped ones) or bare.
macro_rules! labelled {
    ($($label:expr),+) => {
        concat!(
            $($label),+,
            r#"(?:\\?"([^"\\\n]+)\\?"|'([^'\n]+)'|`([!-_a-~]+)`|「([^\n]+?)」"#,
            r#"|([!#-&(-\[\]-_a-~]+))"#
        )
    };
}

pub(super) const RULES: &[Rule] = rules! {
    // Private keys, also when the end was cut off, and PuTTY's.
    Credential "private key",
        r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*-----|(?:[\s\\]+[\w+/=:,-]+)*))",
        "«-----BEGIN ‹A3› PRIVATE KEY-----\n‹a64›\n‹a20›==\n-----END ‹A3› PRIVATE KEY-----» here";
    Token "private-lines", r"Private-Lines: \d+\s+((?:[\w+/=]{16,}\n?)+)", "Private-Lines: 1\n«‹a44›»";
    Token "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}", "«AGE-SECRET-KEY-1‹A58›»";

    // Model providers: Anthropic, OpenAI and its imitators, Hugging Face, Groq, xAI, Perplexity, Replicate.
    Token "sk-ant-", r"sk-ant-[\w-]{16,}", "«sk-ant-api03-‹a93›AA»";
    Token "sk-", r"(?:\b|\\n)(sk-(?:(?:proj|svcacct|admin|or-v1|lf)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*))", "«sk-proj-‹a48›»";
    Token "sk-", r"\bsk-(?:[A-Za-z]*\d\w*-){2}[\w-]{16,}", "«sk-‹f6›-‹f6›-‹a24›»";
    Token "hf_", r"hf_[A-Za-z0-9]{30,}", "«hf_‹a34›»";
    Token "gsk_", r"gsk_[A-Za-z0-9]{30,}", "«gsk_‹a52›»";
    Token "xai-" | "pplx-", r"(?:xai|pplx)-[A-Za-z0-9]{30,}", "«xai-‹a80›»";
    Token "r8_", r"r8_[A-Za-z0-9]{30,}", "«r8_‹a37›»";

    // Code hosts and registries: GitHub, GitLab, npm, PyPI, RubyGems, crates.io, NuGet, Docker Hub.
    Token "ghp_" | "gho_" | "ghu_" | "ghs_" | "ghr_", r"gh[pousr]_[A-Za-z0-9]{20,}", "«ghp_‹a36›»";
    Token "github_pat_", r"github_pat_\w{20,}", "«github_pat_‹a22›_‹a59›»";
    Token "glpat-" | "glptt-" | "glrt-" | "gldt-", r"gl(?:pat|ptt|rt|dt)-[\w-]{20,}(?:\.[\w-]+)*", "«glpat-‹a20›»";
    Token "npm_", r"npm_[A-Za-z0-9]{30,}", "«npm_‹a36›»";
    Token "pypi-", r"pypi-[\w-]{50,}", "«pypi-AgEIcHlwaS5vcmc‹a60›»";
    Token "rubygems_", r"rubygems_[a-f0-9]{40,}", "«rubygems_‹f48›»";
    Token "cio", r"\bcio[A-Za-z0-9]{32}\b", "«cio‹a32›»";
    Token "oy2", r"\boy2[a-z0-9]{43}\b", "«oy2‹f43›»";
    Token "dckr_", r"dckr_[po]at_[\w-]{20,}", "«dckr_pat_‹a27›»";

    // Clouds: AWS, Google, Azure, DigitalOcean, Fly.io, Netlify, Supabase, PlanetScale, Databricks, Tailscale.
    Token "akia" | "asia" | "abia" | "acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b(?:[\s,:/]+[A-Za-z0-9+/]{40})?", "«AKIA‹A16›,‹a40›»";
    Token "aiza", r"AIza[\w-]{30,}", "«AIza‹a35›»";
    Token "ya29." | "gocspx-" | "1//0", r"(?:ya29\.|GOCSPX-|\b1//0)[\w-]{20,}(?:\.[\w-]+)*", "«GOCSPX-‹a28›»";
    Token "accountkey=" | "sharedaccesskey=", r"(?:Account|SharedAccess)Key=([\w+/=]{20,})", "AccountKey=«‹a86›==»;";
    Token "q~", r"\b[\w~.]{3}\dQ~[\w~.-]{31,34}", "«‹a3›8Q~‹a34›»";
    Token "_v1_", r"do[opr]_v1_[a-f0-9]{40,}", "«dop_v1_‹f64›»";
    Token "fo1_" | "fm1" | "fm2_", r"\b(?:fo1|fm1[ar]|fm2)_[\w+/=-]{40,}", "«fo1_‹a43›»";
    Token "nfp_", r"nfp_[A-Za-z0-9]{30,}", "«nfp_‹a36›»";
    Token "sbp_" | "sb_secret_", r"sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,}", "«sbp_‹f40›»";
    Token "pscale_", r"pscale_(?:tkn|pw|oauth)_[\w=-]{30,}", "«pscale_pw_‹a43›»";
    Token "dapi", r"\bdapi[a-f0-9]{32}(?:-\d)?", "«dapi‹f32›»";
    Token "tskey-", r"tskey-[\w-]{20,}", "«tskey-auth-‹a12›-‹a32›»";

    // Secret stores: Vault, Terraform Cloud, Doppler, Pulumi, 1Password.
    Token "hvs." | "hvb.", r"\bhv[sb]\.[\w-]{20,}", "«hvs.‹a90›»";
    Token ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}", "«‹a14›.atlasv1.‹a67›»";
    Token "dp.", r"\bdp\.(?:pt|st|sa|ct)\.(?:[\w-]+\.)?[A-Za-z0-9]{40,}", "«dp.pt.‹a43›»";
    Token "pul-", r"\bpul-[a-f0-9]{40}", "«pul-‹f40›»";
    Token "ops_eyj", r"ops_eyJ[\w+/=-]{40,}", "«ops_eyJ‹a120›»";

    // Payments: Stripe, Shopify, Square.
    Token "k_live_" | "k_test_" | "whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", "«sk_live_‹a24›»";
    Token "shpat_" | "shpca_" | "shppa_" | "shpss_", r"shp(?:at|ca|pa|ss)_[A-Fa-f0-9]{32}", "«shpat_‹f32›»";
    Token "sq0", r"sq0(?:atp|csp)-[\w-]{22,}", "«sq0atp-‹a22›»";

    // Messaging: Slack, Discord, Telegram, Twilio, SendGrid, Mailgun, Mailchimp.
    Token "xox" | "xapp-", r"(?:xox[a-z]|xapp)-[\w-]{15,}", "«xoxb-‹d12›-‹d13›-‹a24›»";
    Token "hooks.slack.com", r"hooks\.slack\.com/[a-z]+/([\w/]{20,})", "https://hooks.slack.com/services/«T‹A8›/B‹A8›/‹a24›»";
    Token "/api/webhooks/", r"/api/webhooks/(\d+/[\w-]{30,})", "https://discord.com/api/webhooks/«‹d18›/‹a68›»";
    Token ":aa", r"\d{8,10}:AA[\w-]{30,}", "bot«‹d10›:AA‹a33›»";
    Token "sk0" | "sk1" | "sk2" | "sk3" | "sk4" | "sk5" | "sk6" | "sk7"
        | "sk8" | "sk9" | "ska" | "skb" | "skc" | "skd" | "ske" | "skf",
        r"\bSK[a-f0-9]{32}\b", "«SK‹f32›»";
    Token "sg.", r"\bSG\.[\w-]{16,}\.[\w-]{16,}", "«SG.‹a22›.‹a43›»";
    Token "key-", r"\bkey-[a-z0-9]{32}\b", "«key-‹f32›»";
    Token "-us", r"\b[a-f0-9]{32}-us\d{1,2}\b", "«‹f32›-us14»";

    // Work tools: Atlassian, Linear, Notion, Figma, Postman, Sentry, Grafana, New Relic.
    Token "atatt", r"ATATT[\w=-]{40,}", "«ATATT3‹a120›»";
    Token "lin_api_", r"lin_api_[A-Za-z0-9]{30,}", "«lin_api_‹a40›»";
    Token "ntn_" | "secret_", r"\b(?:ntn|secret)_[A-Za-z0-9]{40,}", "«ntn_‹a46›»";
    Token "figd_", r"figd_[\w-]{30,}", "«figd_‹a40›»";
    Token "pmak-", r"PMAK-[a-f0-9]{24}-[a-f0-9]{34}", "«PMAK-‹f24›-‹f34›»";
    Token "sntry", r"sntry[su]_[\w+/=]{30,}", "«sntryu_‹f64›»";
    Token "glsa_" | "glc_", r"\b(?:glsa|glc)_[\w+/=]{30,}", "«glsa_‹a32›_‹f8›»";
    Token "nrak-", r"NRAK-[A-Z0-9]{27}", "«NRAK-‹A27›»";

    // Formats and places that any service uses.
    Token "eyj", r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", "«eyJ‹a20›.eyJ‹a40›.‹a43›»";
    Credential "://" if names_an_account, r#"://[\w.%+$@-]*:([!#-&(-.0-;=?-~]+|\d*[A-Za-z+][\w+/=]*)@[\w\[$-]"#, "postgres://app:«p@‹a9›»@db.test/main";
    Token "://" if names_an_account, r"https?://([A-Za-z0-9_-]{20,})@", "https://«‹f32›»@git.test/a.git";
    Token "sig=" | "signature=", r"(?i)[?&-]sig(?:nature)?=([\w%+/=-]{16,})", "https://a.test/b?sig=«‹a43›%3D»&v=1";
    Credential "authorization",
        r#"(?i)authorization\\?["']?: *\\?["']?(?:basic|bearer|token|bot) +([\w.+/=~-]{12,})"#,
        "Authorization: Basic «‹a26›==»";
    Key "bearer ", r"(?i)\bbearer +([\w.+/=~-]{16,})", "send Bearer «‹a32›» with it";
    Key "cookie:", r"(?i)\bcookie: *[\w.-]+=([\w.%+/=-]+(?:; *[\w.-]+=[\w.%+/=-]+)*)", "Cookie: sid=«‹a32›; b=‹a9›»";
    Credential "curl ", r#"\bcurl [^\n|]*?(?:-u|--user)[ =]?["']?[\w.@$-]+:([!#-&(-_a-~]+)"#, "curl -u ann:«‹a9›» a.test";
    Credential "mysql" | "mariadb", r#"\b(?:mysql|mariadb)\w* (?:[^\n|]*? )?-p["']?([!#-&(-_a-~]{4,})"#, "mysql -u root -p«‹a9›» shop";
    Credential "sshpass" | "docker login" | "redis-cli",
        labelled!(r"(?:sshpass +-p *|docker login[^\n|]*? -p +|redis-cli[^\n|]*? -a +)"),
        "sshpass -p '«‹a9›»' ssh db";
    Credential "gh secret set", labelled!(r"gh secret set [^\n|;&]*?(?:-b|--body)[ =]+"), "gh secret set PAY --body «‹a24›»";
    Credential "identified by" | "with password '", r"(?i)(?:identified by|with password) '([^'\n]+)'", "IDENTIFIED BY '«‹a9›»';";

    // Values that are known by their name.
    Key "key" | "token" | "secret" | "credential" | "auth" if assigns_a_key,
        labelled!(
            r"(?i:(?:api|access|secret|private|auth|app|client|master|license|signing|encryption)[_ -]?key",
            r"|(?-i:_KEY)|token|secret(?:_key_base)?|credentials?|_auth|\bauth|key-data)",
            r#"(?:\\?["']|\*\*)?(?: *(?::=|=>|[:=])(?:\*\*)? *| is:? +| *(?:は *|： *))"#
        ),
        "aws_secret_access_key = «‹a40›»";
    Key " set " & "key" | " set " & "token" | " set " & "secret", labelled!(r" set +[!-~]*(?i:key|token|secret) +"),
        "aws configure set aws_secret_access_key «‹a40›»";
    Key "-token " | "-secret " | "-api-key ",
        labelled!(r"--(?:[a-z]+-)*(?:token|secret|api-key) +"), "deploy --token «‹a24›» now";
    Key "キー" | "トークン" | "シークレット", labelled!(r"(?:(?i:API) ?キー|(?:アクセス|シークレット)キー|トークン|シークレット) *(?:は|：|[:=])(?:、| +)*"),
        "APIキーは«‹a24›»です";
    Password "passw" | "passphrase" | "passcode" | "pwd" | "_pass" | "pw:" | "pw=",
        labelled!(
            r"(?i:pass(?:word|wd|phrase|code)|[_;]pwd|_pass|(?:^|\s)pw)",
            r#"(?:\\?["']|\*\*)? *(?::=|=>|[:=]|：|は)(?:\*\*)? *"#
        ),
        "DB_PASSWORD=«‹a12›»";
    Password "passw" | "passphrase" | "passcode",
        labelled!(
            r"(?i:pass(?:word|wd|phrase|code)(?: (?:for|of|on|to)(?: [\w.@'-]+){1,4}?)?",
            r"(?: is| was|'s| should be| to)(?: now| still| just| actually| set to)?:? +|--password +)"
        ),
        "The password for the staging box is «swordfish».";
    Adjacent "passw" | "passphrase", labelled!(r"(?i:\bpass(?:word|wd|phrase)) +"), "log in with password «hunter‹d2›» first";
    Adjacent "password" | "パスワード", r"(?i:password|パスワード)\** *\| *`?([!-'*-_a-{}~]+)`? *\|", "| Password | «‹a9›» |";
    Adjacent "pass:" | "pass=" | "pwd:" | "pwd=" | "pwは" | "パスは", labelled!(r"(?:\b[Pp](?:ass|wd)[:=]|(?:PW|パス)は) *"), "user: ann pass: «‹a9›»";
    Adjacent " password", r"([!#-&*-_a-~]+) (?:is|as) (?:the|my|our) (?:\w+ )?password", "use «‹a9›» as the admin password";
    Credential "</password>" | "</secret>" | "</token>" | "</apikey>", r"(?i)>([^<\n]+)</(?:password|secret|token|apikey)>", "<password>«‹a9›»</password>";
    // A plain word counts in an environment variable, or in quotes, which is what `\B` leaves.
    Password "secret=" | "token=" | "_key=" | "secret:" | "secret\"",
        labelled!(r#"(?:(?:SECRET|TOKEN|(?:API|SECRET|ACCESS)_KEY)=|(?i:secret)"?: +\B)"#),
        "JWT_SECRET=«opensesame»";
    Password "パスワード" | "パスフレーズ" | "パスコード" | "暗証番号" | "合言葉",
        labelled!(r"(?:パスワード|パスフレーズ|パスコード|暗証番号|合言葉) *(?:は|を|が|：|[:=])?(?:、| +|　)*"),
        "本番のパスワードは «sakura‹d4›» です";
};
