//! Files of one JSON object a line: reading around bad lines, and appending whole ones.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

/// Files with fewer lines are parsed on the calling thread, since starting others costs more.
const PARALLEL_LINES: usize = 4096;

/// A line that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BadLine {
    pub path: PathBuf,
    pub line: usize,
    pub cause: String,
}

impl fmt::Display for BadLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path.display(), self.line, self.cause)
    }
}

/// Each line of `bytes` with its offset, without the line ending or a byte order mark.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]).map(move |end| {
        let offset = std::mem::replace(&mut start, end + 1);
        (offset, trim(&bytes[offset..end]))
    })
}

pub(crate) fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// Parses every line that is not blank, and names those that `parse` refuses.
pub(crate) fn parse<T: Send>(
    path: &Path,
    bytes: &[u8],
    parse: impl Fn(&[u8]) -> Result<T, String> + Sync,
) -> (Vec<T>, Vec<BadLine>) {
    let lines: Vec<_> =
        lines(bytes).map(|(_, line)| line).zip(1..).filter(|(line, _)| !line.is_empty()).collect();
    let parse_one = |&(text, line): &(&[u8], usize)| {
        parse(text).map_err(|cause| BadLine { path: path.to_owned(), line, cause })
    };
    let results: Vec<_> = match lines.len() < PARALLEL_LINES {
        true => lines.iter().map(parse_one).collect(),
        false => lines.par_iter().map(parse_one).collect(),
    };
    let mut bad_lines = Vec::new();
    let values = results
        .into_iter()
        .filter_map(|result| result.map_err(|bad_line| bad_lines.push(bad_line)).ok())
        .collect();
    (values, bad_lines)
}

/// Adds `value` to `buffer` as one line.
pub(crate) fn push(buffer: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *buffer, value)?;
    buffer.push(b'\n');
    Ok(())
}

/// Opens a file for [`append`], creating it if need be.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

/// Appends whole lines, all or none, and returns the offset of the first. The caller holds a lock.
pub(crate) fn append(mut file: &File, lines: &[u8]) -> io::Result<u64> {
    let length = file.metadata()?.len();
    let mut last = [b'\n'];
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let mend: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
    if let Err(error) = file.write_all(mend).and_then(|()| file.write_all(lines)) {
        file.set_len(length)?;
        return Err(error);
    }
    Ok(length + mend.len() as u64)
}
