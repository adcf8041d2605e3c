//! Reads one long transcript on two threads.
//!
//! Each thread carries its own batch of lines through every stage, because moving the bytes to
//! another core costs more than parsing them. A stage is a lock. A thread takes the next before it
//! lets go of the last, so batches keep their order.

use std::io::{self, Read};
use std::sync::{Mutex, MutexGuard};
use std::{panic, thread};

use super::Decoder;
use super::lines::{Batch, Splitter};
use super::record::{Kind, Record};
use crate::transcript::Event;

/// Large enough that the threads seldom meet, and small enough to stay in a core's cache.
const BATCH_BYTES: usize = 512 << 10;
/// A thread that has found the other in `follow_up` this many times in a row waits for it.
const MAX_PASSES: usize = 16;

/// As [`events`](super::events), on two threads. It pays from a few megabytes on.
///
/// `follow_up` is called every now and then, while `visit` goes on with later events on the other
/// thread. It is the place for slow work on what `visit` has put aside.
pub fn events_in_relay(
    reader: impl Read + Send,
    visit: impl FnMut(&Record, &Event) + Send,
    follow_up: impl FnMut() + Send,
) -> io::Result<usize> {
    let reading = Mutex::new(Splitter::new(reader, BATCH_BYTES));
    let parsing = Mutex::new(Vec::new());
    let decoding = Mutex::new((Decoder::default(), visit));
    let follow_up = Mutex::new(follow_up);

    let carry = |batch: &mut Batch| {
        let mut splitter = lock(&reading);
        if !splitter.fill(batch)? {
            return io::Result::Ok(false);
        }
        let mut preamble = lock(&parsing);
        // Reading waits for the end of a long line's batch, so that only one is in memory.
        let _splitter = batch.is_long().then_some(splitter);
        {
            let records: Vec<_> = batch
                .records()
                .map(|line| Record::new(line, &mut preamble))
                .filter(|record| record.as_ref().is_none_or(|it| it.kind != Kind::Other))
                .collect();
            let (decoder, visit) = &mut *lock(&decoding);
            drop(preamble);
            records.iter().for_each(|record| decoder.record(record.as_ref(), visit));
        }
        batch.clear();
        Ok(true)
    };
    let run = || {
        let (mut batch, mut passes) = (Batch::default(), 0);
        while carry(&mut batch)? {
            match follow_up.try_lock() {
                Ok(mut follow_up) => follow_up(),
                Err(_) if passes == MAX_PASSES => lock(&follow_up)(),
                Err(_) => {
                    passes += 1;
                    continue;
                }
            }
            passes = 0;
        }
        io::Result::Ok(())
    };
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, run)?;
        run().and(other.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    })?;
    Ok(lock(&reading).unreadable + lock(&decoding).0.malformed)
}

fn lock<T>(stage: &Mutex<T>) -> MutexGuard<'_, T> {
    stage.lock().expect("the other thread has not panicked")
}
