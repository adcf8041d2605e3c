//! Our marked lines inside a text that belongs to the user: CLAUDE.md or the crontab.

use std::ops::Range;

use anyhow::{Result, bail};

use super::plan::Addition;

pub struct Block {
    pub markers: Markers,
    pub body: String,
    /// Whether its lines may end in CRLF, in a text whose own do. In a crontab they must not.
    pub may_use_crlf: bool,
}

impl Addition for Block {
    fn add(&self, text: &str) -> Result<String> {
        let newline = if self.may_use_crlf && text.contains("\r\n") { "\r\n" } else { "\n" };
        self.markers.insert(text, &self.body, newline)
    }

    fn strip(&self, text: &str, _original: &str) -> Result<String> {
        self.markers.remove(text)
    }
}

/// The two lines that enclose our block.
pub struct Markers {
    pub begin: String,
    pub end: String,
}

impl Markers {
    /// `text` with `body` between the markers: in place of the old block, or else at the end.
    fn insert(&self, text: &str, body: &str, newline: &str) -> Result<String> {
        let lines = [&*self.begin].into_iter().chain(body.lines()).chain([&*self.end]);
        let block: String = lines.flat_map(|line| [line, newline]).collect();
        if let Some(old) = self.find(text)? {
            if text[old.clone()].lines().eq(block.lines()) {
                return Ok(text.to_owned());
            }
            return Ok([&text[..old.start], &block, &text[old.end..]].concat());
        }
        let gap = match text {
            "" => 0,
            _ if text.ends_with('\n') => 1,
            _ => 2,
        };
        Ok([text, &newline.repeat(gap), &block].concat())
    }

    /// `text` without our block.
    fn remove(&self, text: &str) -> Result<String> {
        let Some(block) = self.find(text)? else { return Ok(text.to_owned()) };
        let (above, below) = (&text[..block.start], &text[block.end..]);
        // The blank line above came with the block.
        let gap = above.strip_suffix("\r\n").or(above.strip_suffix('\n'));
        Ok([gap.filter(|rest| rest.ends_with('\n')).unwrap_or(above), below].concat())
    }

    /// The block's bytes, markers included. Markers that do not make one pair are an error,
    /// because a guess at where the block ends could take the user's own lines with it.
    pub fn find(&self, text: &str) -> Result<Option<Range<usize>>> {
        match (&lines_equal_to(&self.begin, text)[..], &lines_equal_to(&self.end, text)[..]) {
            ([], []) => Ok(None),
            ([begin], [end]) if begin.start < end.start => Ok(Some(begin.start..end.end)),
            _ => bail!("it should have one line `{}`, then one line `{}`", self.begin, self.end),
        }
    }
}

fn lines_equal_to(marker: &str, text: &str) -> Vec<Range<usize>> {
    let content = text.trim_start_matches('\u{feff}');
    let mut end = text.len() - content.len();
    let lines = content.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        (line.trim() == marker).then(|| end - line.len()..end)
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block() -> Block {
        let markers = Markers { begin: "<<".into(), end: ">>".into() };
        Block { markers, body: "ours\n".into(), may_use_crlf: true }
    }

    #[track_caller]
    fn check(text: &str, inserted: &str, removed: &str) {
        assert_eq!(block().add(text).unwrap(), inserted);
        assert_eq!(block().add(inserted).unwrap(), inserted);
        assert_eq!(block().strip(inserted, "").unwrap(), removed);
    }

    #[test]
    fn a_new_block_goes_at_the_end() {
        check("", "<<\nours\n>>\n", "");
        check("mine\n", "mine\n\n<<\nours\n>>\n", "mine\n");
        check("mine\n\n", "mine\n\n\n<<\nours\n>>\n", "mine\n\n");
        check("mine", "mine\n\n<<\nours\n>>\n", "mine\n");
        check("mine\r\n", "mine\r\n\r\n<<\r\nours\r\n>>\r\n", "mine\r\n");
    }

    #[test]
    fn a_current_block_stays_whatever_the_line_endings_around_it() {
        let text = "a\r\nb\r\n\n<<\nours\n>>\n";
        assert_eq!(block().add(text).unwrap(), text);
    }

    #[test]
    fn a_stray_carriage_return_does_not_spread_to_a_crontabs_block() {
        let block = Block { may_use_crlf: false, ..block() };
        assert_eq!(block.add("mine\r\n").unwrap(), "mine\r\n\n<<\nours\n>>\n");
    }

    #[test]
    fn an_old_block_is_replaced_where_it_stands() {
        check("a\n<< \nold\n  >>\nb", "a\n<<\nours\n>>\nb", "a\nb");
        check("\u{feff}<<\nold\n>>", "\u{feff}<<\nours\n>>\n", "\u{feff}");
    }

    #[test]
    fn a_marker_inside_a_sentence_is_the_users_text() {
        check("see <<\n", "see <<\n\n<<\nours\n>>\n", "see <<\n");
    }

    #[test]
    fn markers_that_make_no_single_pair_are_refused() {
        for text in ["<<\nmine\n", "mine\n>>\n", ">>\nmine\n<<\n", "<<\n>>\nmine\n<<\n>>\n"] {
            assert!(block().add(text).is_err(), "{text:?}");
            assert!(block().strip(text, "").is_err(), "{text:?}");
        }
    }
}
