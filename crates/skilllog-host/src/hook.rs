//! What the two hook commands share: reading the client's payload, and never failing aloud.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context, Result};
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
pub fn payload<T: DeserializeOwned + Send + 'static>() -> Result<T> {
    let read = || {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut input = serde_json::Deserializer::from_reader(io::stdin().lock());
            sender.send(T::deserialize(&mut input)).is_ok()
        })?;
        anyhow::Ok(receiver.recv_timeout(PAYLOAD_DEADLINE).context("none came in time")??)
    };
    read().context("cannot read the hook's input").hint(REINSTALL)
}

/// Runs `work`, turning a panic into an error and printing nothing about it.
pub fn quietly<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::set_hook(Box::new(|_| {}));
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(failure("the hook crashed", "please report this bug")))
}
