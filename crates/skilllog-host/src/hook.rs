//! What the two hook commands share: reading the client's payload, and never failing aloud.

use std::env;
use std::io::{self, BufReader, Read};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;

use crate::{Hint, failure};

/// The remedy for a hook that is started in the wrong way.
pub const REINSTALL: &str = "run `skilllog init` to repair the hook";

/// After this long without a whole payload, a hook gives up.
const PAYLOAD_DEADLINE: Duration = Duration::from_secs(2);

/// Whether the harvester's own `claude` started this process. Hooks then do nothing.
pub fn is_inside_harvester() -> bool {
    env::var_os("SKILLLOG_HARVESTING").is_some()
}

/// Reads one JSON value. The client may leave stdin open, so this cannot wait for its end.
pub fn payload<T: DeserializeOwned>() -> Result<T> {
    let stdin = BufReader::new(StdinUntil(Instant::now() + PAYLOAD_DEADLINE));
    T::deserialize(&mut serde_json::Deserializer::from_reader(stdin))
        .context("cannot read the hook's input")
        .hint(REINSTALL)
}

/// Standard input, which fails from a given moment on.
struct StdinUntil(Instant);

impl Read for StdinUntil {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (stdin, left) = (io::stdin(), self.0.saturating_duration_since(Instant::now()));
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        if left.is_zero() || poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&timeout))? == 0 {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "none came in time"));
        }
        Ok(rustix::io::read(&stdin, buffer)?)
    }
}

/// Runs `work`, turning a panic into an error and printing nothing about it.
pub fn quietly<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::set_hook(Box::new(|_| {}));
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(failure("the hook crashed", "please report this bug")))
}
