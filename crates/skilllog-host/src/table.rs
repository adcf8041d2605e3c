//! Borderless tables that line up with Japanese text and fit the terminal.

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Row, presets};

use crate::style;

/// The width of a table when stdout is no terminal. Longer cells wrap.
const PLAIN_WIDTH: u16 = 80;

/// Cells are plain text, without styles.
pub struct Table(comfy_table::Table);

impl Table {
    /// A header that ends in `>` makes a right-aligned column.
    pub fn new(headers: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
        table.set_width(table.width().filter(|&width| width > 0).unwrap_or(PLAIN_WIDTH));
        table.set_header(headers.iter().map(|header| header.trim_end_matches('>')));
        for (column, header) in table.column_iter_mut().zip(headers) {
            column.set_padding((0, 2));
            if header.ends_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        if let Some(last) = table.column_iter_mut().last() {
            last.set_padding((0, 0));
        }
        Self(table)
    }

    /// Adds a row of one line. Where it is too wide, its first cell is cut.
    pub fn short_row(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut row = Row::from(cells);
        row.max_height(1);
        self.0.add_row(row).set_truncation_indicator("…");
        for (at, column) in self.0.column_iter_mut().enumerate() {
            match at {
                0 => column.set_delimiter('\0'),
                _ => column.set_constraint(ColumnConstraint::ContentWidth),
            };
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = self.0.lines();
        f.write_str(&style::heading(lines.next().unwrap_or_default().trim_end()))?;
        lines.try_for_each(|line| write!(f, "\n{}", line.trim_end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_row_is_cut_and_not_wrapped() {
        let mut table = Table::new(&["SKILL", "RUNS>"]);
        table.0.set_width(16);
        table.short_row(["a-very-long-skill-name".to_owned(), "3".to_owned()]);
        assert_eq!(table.to_string().lines().skip(1).collect::<Vec<_>>(), ["a-very-lo…     3"]);
    }

    #[test]
    fn japanese_lines_up() {
        let mut table = Table::new(&["SKILL", "RUNS>"]);
        table.row(["議事録".to_owned(), "3".to_owned()]);
        table.row(["deploy".to_owned(), "12".to_owned()]);
        let text = table.to_string();
        assert_eq!(text.lines().skip(1).collect::<Vec<_>>(), ["議事録     3", "deploy    12"]);
    }
}
