//! The structure of a skill's body as a Markdown reader sees it, in byte offsets of the file.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::skill::frontmatter;
use crate::skill::lines::{Line, lines};

pub(super) struct Outline<'a> {
    pub body_start: usize,
    /// The outermost blocks of the body.
    pub blocks: Vec<Block>,
    /// The lines of the body that are not in a code block.
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Block {
    pub range: Range<usize>,
    pub heading: Option<HeadingLevel>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Self {
        let body = frontmatter::body(bytes);
        let body_start = bytes.len() - body.len();
        // Structure is all ASCII. Masking the rest keeps the offsets of a file in any encoding.
        let masked: String =
            body.iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { 'x' }).collect();

        let mut blocks = Vec::new();
        let mut code = Vec::new();
        let mut depth = 0_usize;
        for (event, range) in Parser::new(&masked).into_offset_iter() {
            let range = body_start + range.start..body_start + range.end;
            if matches!(event, Event::Start(Tag::CodeBlock(_))) {
                code.push(range.clone());
            }
            if depth == 0 {
                let heading = match event {
                    Event::Start(Tag::Heading { level, .. }) => Some(level),
                    _ => None,
                };
                blocks.push(Block { range, heading });
            }
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
        }

        let is_code = |line: &Line| {
            let next = code.partition_point(|code| code.end <= line.start);
            code.get(next).is_some_and(|code| code.start < line.end())
        };
        let lines = lines(bytes).filter(|line| line.start >= body_start && !is_code(line));
        Self { body_start, blocks, lines: lines.collect() }
    }

    pub(super) fn is_japanese(&self) -> bool {
        let prose = self.lines.iter().map(|line| line.text).collect::<Vec<_>>().join(&b'\n');
        crate::text::is_japanese(&String::from_utf8_lossy(&prose))
    }
}
