//! Turns Claude Code's JSON into events. No other module knows the names of its records and fields.

mod decoder;
mod escapes;
mod json;
mod lines;
mod queue;
mod record;
mod relay;
mod search;
mod speech;
mod tool;

use std::io::{self, BufRead, BufReader, Read};

use decoder::Decoder;
use lines::Chunk;
pub use lines::MAX_LINE_BYTES;
pub use record::Record;
pub use relay::events_in_relay;
pub use tool::{Call, Outcome, SavedCall, SavedEdit, SavedText, Text};

use super::Event;

/// Small enough to stay in the processor's cache between the read and the scan.
const CHUNK_BYTES: usize = 64 << 10;

/// Calls `visit` with each event and its record, in file order. Returns the number of unreadable lines.
pub fn events(reader: impl Read, mut visit: impl FnMut(&Record, &Event)) -> io::Result<usize> {
    let mut reader = BufReader::with_capacity(CHUNK_BYTES, reader);
    let (mut decoder, mut preamble) = (Decoder::default(), Vec::new());
    loop {
        let chunk = match reader.fill_buf() {
            Ok([]) => return Ok(decoder.end(&mut visit)),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            bytes => Chunk::new(bytes?),
        };
        decoder.open_line(chunk, &mut preamble, &mut visit);
        let damaged =
            lines::split(chunk.lines, |line| decoder.line(line, &mut preamble, &mut visit));
        decoder.unreadable += damaged;
        reader.consume(reader.buffer().len());
    }
}
