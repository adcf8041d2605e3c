//! A scratch machine for one test: a home, a Claude Code config folder and a git project.

mod cron;
mod process;
pub mod secrets;
mod session;
mod tree;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub use process::{Cmd, Output};
pub use session::Session;
pub use tree::{Node, Tree, tree};

/// The product's binaries, by name, as Cargo built them for this run.
pub const BINARIES: [(&str, &str); 5] = [
    ("skilllog", env!("CARGO_BIN_EXE_skilllog")),
    ("skill-observer", env!("CARGO_BIN_EXE_skill-observer")),
    ("skill-analyzer", env!("CARGO_BIN_EXE_skill-analyzer")),
    ("skill-harvester", env!("CARGO_BIN_EXE_skill-harvester")),
    ("skill-curator", env!("CARGO_BIN_EXE_skill-curator")),
];

/// The checkout under test.
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Programs that reach outside a home, each with the script in `fakes/` that stands in for it.
const FAKES: [(&str, &str); 5] = [
    ("crontab", "crontab"),
    ("systemctl", "systemctl"),
    ("launchctl", "launchctl"),
    ("claude", "absent"),
    ("gh", "absent"),
];

/// A wait that lasts longer than this fails its test. It is sized for a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);

/// A temporary folder that commands see as their whole world. It is removed on drop.
pub struct Sandbox {
    /// Holds the rest, and the state of the fakes: `crontab` and `calls.log`.
    pub root: PathBuf,
    /// `$HOME`.
    pub home: PathBuf,
    /// `$CLAUDE_CONFIG_DIR`, which is `<home>/.claude`.
    pub config: PathBuf,
    /// A git repository on `main` with no commit yet. Commands start here.
    pub project: PathBuf,
    /// First on `PATH`: the product's binaries, git and the fakes.
    pub bin: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("sandbox-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let home = root.join("home");
        let sandbox = Self {
            config: home.join(".claude"),
            project: home.join("project"),
            bin: root.join("bin"),
            home,
            root,
            _folder: folder,
        };
        for path in [&sandbox.config, &sandbox.project, &sandbox.bin, &sandbox.root.join("tmp")] {
            fs::create_dir_all(path).unwrap();
        }
        for (name, path) in BINARIES {
            sandbox.link(name, path);
        }
        for (name, script) in FAKES {
            sandbox.link(name, fake_path(script));
        }
        sandbox.link("git", which::which("git").expect("the tests need git"));
        sandbox.git(&["init", "--quiet", "--initial-branch=main"]);
        sandbox
    }

    /// Runs `program` from the sandbox's `PATH`, in the project, with nothing on stdin.
    pub fn run(&self, program: &str, args: &[&str]) -> Output {
        self.command(program).args(args).run()
    }

    /// Like [`Self::run`], for a test that also sets stdin, a variable or the folder.
    pub fn command(&self, program: &str) -> Cmd<'_> {
        Cmd::new(self, program)
            .current_dir(&self.project)
            .env("HOME", &self.home)
            .env("CLAUDE_CONFIG_DIR", &self.config)
            .env("PATH", format!("{}:/usr/bin:/bin", self.bin.display()))
            .env("TMPDIR", self.root.join("tmp"))
            .env("LANG", "C.UTF-8")
            .env("TZ", "UTC")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.root)
            .env("GIT_AUTHOR_NAME", "Test")
            .env("GIT_AUTHOR_EMAIL", "test@example.com")
            .env("GIT_COMMITTER_NAME", "Test")
            .env("GIT_COMMITTER_EMAIL", "test@example.com")
    }

    /// Runs git in the project, requires success, and returns its stdout without the last newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args).success().stdout.trim_end().to_owned()
    }

    /// Commits everything in the project.
    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
    }

    /// Writes a file and the folders above it. A relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Reads a text file. A relative path starts at the project.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.project.join(path);
        match fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) => panic!("cannot read {}: {error}", path.display()),
        }
    }

    /// Writes a skill with valid frontmatter into the project, and returns its `SKILL.md`.
    pub fn project_skill(&self, name: &str, body: &str) -> PathBuf {
        self.skill(&self.project.join(".claude"), name, body)
    }

    /// Writes a skill with valid frontmatter into the config folder, and returns its `SKILL.md`.
    pub fn personal_skill(&self, name: &str, body: &str) -> PathBuf {
        self.skill(&self.config, name, body)
    }

    /// Writes a skill as the product saves them into the auto folder, and returns its `SKILL.md`.
    pub fn auto_skill(&self, name: &str, created: &str, description: &str) -> PathBuf {
        let text = format!(
            "---\nname: {name}\ndescription: {description}\nauthor: auto\ncreated: {created}\n\
             version: 1.0.0\nstatus: active\n---\n\n## Procedure\n\n1. Run `{name}`.\n"
        );
        self.write(self.config.join("skills/auto").join(name).join("SKILL.md"), text)
    }

    fn skill(&self, folder: &Path, name: &str, body: &str) -> PathBuf {
        let text =
            format!("---\nname: {name}\ndescription: Use for {name} tasks.\n---\n\n{body}\n");
        self.write(folder.join("skills").join(name).join("SKILL.md"), text)
    }

    /// Puts `target` on the sandbox's `PATH` as `name`, in place of any program of that name.
    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        let link = self.bin.join(name);
        if link.is_symlink() {
            fs::remove_file(&link).unwrap();
        }
        symlink(target, link).unwrap();
    }

    /// Puts a `sh` script on the sandbox's `PATH` as `name`.
    pub fn fake(&self, name: &str, script: &str) {
        // Executing a file just written fails with ETXTBSY when another test thread forks at the
        // wrong moment, so a checked-in script reads this one.
        self.write(self.bin.join(format!("{name}.sh")), script);
        self.link(name, fake_path("scripted"));
    }

    /// Replaces the sandbox's paths with `[PROJECT]`, `[CONFIG]`, `[HOME]` and `[SANDBOX]`.
    pub fn normalize(&self, text: &str) -> String {
        [
            (&self.project, "[PROJECT]"),
            (&self.config, "[CONFIG]"),
            (&self.home, "[HOME]"),
            (&self.root, "[SANDBOX]"),
        ]
        .iter()
        .fold(text.to_owned(), |text, (path, name)| text.replace(path.to_str().unwrap(), name))
    }
}

impl Session {
    /// Writes the transcript into the sandbox's history.
    pub fn save(&self, sandbox: &Sandbox) -> PathBuf {
        sandbox.write(self.path(&sandbox.config), self.to_jsonl())
    }

    /// Saves the transcript and returns what the SessionEnd hook gets on stdin.
    pub fn end(&self, sandbox: &Sandbox) -> String {
        let payload = serde_json::json!({
            "session_id": self.id, "transcript_path": self.save(sandbox), "cwd": self.cwd,
            "hook_event_name": "SessionEnd", "reason": "other",
        });
        payload.to_string()
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

/// Waits for something that another process does, such as an async hook.
#[track_caller]
pub fn wait_until(what: &str, happened: impl FnMut() -> bool) {
    assert!(eventually(happened), "gave up waiting until {what}");
}

/// Whether `happened` comes true within [`PATIENCE`].
pub fn eventually(mut happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !happened() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(100));
    }
    true
}

fn fake_path(script: &str) -> PathBuf {
    Path::new(REPOSITORY).join("tests/common/fakes").join(script)
}
