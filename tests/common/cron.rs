//! Runs the entries of the sandbox's crontab the way cron does.

use super::{Output, Sandbox};

impl Sandbox {
    /// The command of each entry, as written.
    pub fn cron_commands(&self) -> Vec<String> {
        let table = self.read(self.root.join("crontab"));
        let entries = table.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
        entries.map(|line| line.splitn(6, ' ').last().unwrap().to_owned()).collect()
    }

    /// Makes it look as if `init` ran long ago, so that every job has been due since.
    pub fn backdate_init(&self) {
        let path = self.config.join("skilllog/setup/setup.json");
        let mut setup: serde_json::Value = serde_json::from_str(&self.read(&path)).unwrap();
        setup["since"] = "2020-01-01T00:00:00Z".into();
        self.write(path, setup.to_string());
    }

    /// Runs `command` from the home folder, with nothing but cron's own variables.
    pub fn run_as_cron(&self, command: &str) -> Output {
        assert!(!command.replace("\\%", "").contains('%'), "cron would cut {command:?} at the %");
        self.command("/bin/sh")
            .args(&["-c", &command.replace("\\%", "%")])
            .current_dir(&self.home)
            .env_clear()
            .env("HOME", &self.home)
            .env("LOGNAME", "test")
            .env("PATH", "/usr/bin:/bin")
            .env("SHELL", "/bin/sh")
            .run()
    }
}
