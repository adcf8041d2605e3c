//! Runs a program in an empty folder, and kills it with its children at a deadline.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Output beyond this is not read, which makes it no valid answer.
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// How the program ended by itself.
pub struct Exit {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// The streams are nameless files: unlike pipes they never fill up, and a process that the program
/// leaves behind cannot hold them open against us.
pub fn run_until(
    mut command: Command,
    input: &str,
    deadline: Duration,
) -> io::Result<Option<Exit>> {
    let folder = tempfile::tempdir()?;
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.current_dir(&folder).stdin(stdin);
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    let mut child = command.spawn()?;
    let start = Instant::now();
    while start.elapsed() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(Exit { status, stdout: contents(stdout)?, stderr: contents(stderr)? }));
        }
        thread::sleep(POLL_INTERVAL);
    }
    child.kill()?;
    Ok(None)
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
