//! Reads one long transcript on two threads.
//!
//! Each thread reads and parses a chunk by itself. Only decoding has to follow the file's order, so
//! the decoder is handed on like a baton. Nothing else changes threads, because moving data to
//! another core costs more than parsing it.

use std::collections::VecDeque;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Barrier, Mutex};
use std::{hint, io, mem, panic, thread};

use super::decoder::Decoder;
use super::lines::{self, Chunk};
use super::record::{Kind, Record};
use crate::transcript::Event;

/// Large enough that the threads seldom meet, and small enough to stay in a core's cache.
const CHUNK_BYTES: usize = 512 << 10;
/// The usual share of a chunk that a record has.
const RECORD_BYTES: usize = 2 << 10;
/// A thread saves this many jobs for when it has to wait, and does the others at once.
const SPARE_JOBS: usize = 6;
/// A thread with nothing to do looks for the baton this many times before it sleeps. Waking it takes
/// longer than most waits.
const LOOKS: usize = 5000;

/// As [`events`](super::events), on two threads. It pays from a few megabytes on.
///
/// `visit` can put slow jobs aside. Each goes to `follow_up`, in no order, while `visit` goes on with
/// later events on the other thread.
pub fn events_in_relay<Job>(
    file: &File,
    mut visit: impl FnMut(&Record, &Event, &mut VecDeque<Job>) + Send,
    follow_up: impl Fn(Job) + Sync,
) -> io::Result<usize> {
    let (start, first) = mpsc::sync_channel(1);
    start.send((Decoder::default(), &mut visit)).expect("the channel is open and has room");
    let next = Mutex::new((0, first));

    // A new thread can wait milliseconds behind its parent on one core. A thread that is woken gets
    // an idle one.
    let both_started = Barrier::new(2);

    // A thread that fails or finds the end drops the baton, which stops the other.
    let run = || {
        both_started.wait();
        let (mut buffer, mut preamble) = (vec![0; CHUNK_BYTES], Vec::new());
        let mut jobs = VecDeque::new();
        let unreadable = loop {
            let (pass_on, receiver) = mpsc::sync_channel(1);
            let (offset, baton) = {
                let mut next = next.lock().expect("nothing here panics");
                let offset = next.0 + CHUNK_BYTES as u64;
                mem::replace(&mut *next, (offset, receiver))
            };
            let length = fill(&mut buffer, file, offset)?;
            let chunk = Chunk::new(&buffer[..length]);
            let (records, damaged) = parse(chunk.lines, &mut preamble);

            let Some((mut decoder, visit)) = wait(&baton, || jobs.pop_front().map(&follow_up))
            else {
                break 0;
            };
            let mut visit_event = |record: &Record, event: &Event| visit(record, event, &mut jobs);
            decoder.open_line(chunk, &mut preamble, &mut visit_event);
            decoder.unreadable += damaged;
            records.iter().for_each(|record| decoder.record(record, &mut visit_event));
            // If the file has grown since, the next chunk may not follow this one.
            if length < CHUNK_BYTES {
                break decoder.end(&mut visit_event);
            }
            if pass_on.send((decoder, visit)).is_err() {
                break 0;
            }
            jobs.drain(..jobs.len().saturating_sub(SPARE_JOBS)).for_each(&follow_up);
        };
        jobs.into_iter().for_each(&follow_up);
        io::Result::Ok(unreadable)
    };
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, run)?;
        let ours = run();
        Ok(other.join().unwrap_or_else(|panic| panic::resume_unwind(panic))? + ours?)
    })
}

/// Reads until `buffer` is full or the file ends, and returns the number of bytes.
fn fill(buffer: &mut [u8], file: &File, offset: u64) -> io::Result<usize> {
    let mut length = 0;
    while length < buffer.len() {
        match file.read_at(&mut buffer[length..], offset + length as u64) {
            Ok(0) => break,
            Ok(count) => length += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(length)
}

/// The records that can give events, and the number of unreadable lines.
fn parse<'a>(lines: &'a [u8], preamble: &mut Vec<u8>) -> (Vec<Record<'a>>, usize) {
    let (mut records, mut malformed) = (Vec::with_capacity(lines.len() / RECORD_BYTES), 0);
    let damaged = lines::split(lines, |line| match Record::new(line, preamble) {
        None => malformed += 1,
        Some(Record { kind: Kind::Other, .. }) => {}
        Some(record) => records.push(record),
    });
    (records, damaged + malformed)
}

/// The baton, unless it was dropped. Until it comes, `do_a_job` is called while it finds any.
fn wait<T>(baton: &Receiver<T>, mut do_a_job: impl FnMut() -> Option<()>) -> Option<T> {
    for _ in 0..LOOKS {
        match baton.try_recv() {
            Err(TryRecvError::Empty) => do_a_job().unwrap_or_else(hint::spin_loop),
            result => return result.ok(),
        }
    }
    baton.recv().ok()
}
