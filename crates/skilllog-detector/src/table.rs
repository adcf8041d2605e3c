//! Hash tables that are read in place from the weights file, so that loading them costs nothing.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

/// Four bytes of the weights file, little-endian.
pub type Cell = [u8; 4];

/// Marks a slot that holds nothing. [`combine`] never returns it.
const EMPTY: u32 = 0;

/// Maps keys to rows of one width. The cells are the width, then a power of two of keys, then a row for each key.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    width: usize,
    keys: &'a [Cell],
    rows: &'a [Cell],
}

impl<'a> Table<'a> {
    /// Returns `None` if `cells` is not what [`build`] returns.
    pub fn new(cells: &'a [Cell]) -> Option<Self> {
        let (width, cells) = cells.split_first()?;
        let width = u32::from_le_bytes(*width) as usize;
        let (keys, rows) = cells.split_at(cells.len() / width.checked_add(1)?);
        let sound = width > 0 && keys.len().is_power_of_two() && rows.len() == keys.len() * width;
        sound.then_some(Self { width, keys, rows })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, key: u32) -> Option<&'a [Cell]> {
        let slot = slot(self.keys, key).filter(|slot| self.keys[*slot] == key.to_le_bytes())?;
        Some(&self.rows[slot * self.width..][..self.width])
    }

    #[inline(always)]
    pub fn contains(&self, key: u32) -> bool {
        slot(self.keys, key).is_some_and(|slot| self.keys[slot] == key.to_le_bytes())
    }

    /// The row of `key` in a table of this width, or zeros, which is what an empty slot holds.
    #[inline(always)]
    pub fn cells<const WIDTH: usize>(&self, key: u32) -> [Cell; WIDTH] {
        let row = slot(self.keys, key).and_then(|slot| self.rows.as_chunks().0.get(slot));
        row.copied().unwrap_or([Cell::default(); WIDTH])
    }

    /// The number for `key` in a table of width 1, or 0.
    #[inline(always)]
    pub fn weight(&self, key: u32) -> f32 {
        let [cell] = self.cells(key);
        f32::from_le_bytes(cell)
    }
}

/// Lays out rows of `width` cells as a [`Table`].
pub fn build(width: usize, entries: &BTreeMap<u32, Vec<Cell>>) -> Vec<Cell> {
    // A search for an absent key ends at the first empty slot, so at least two slots in five are left empty.
    let slots = (entries.len() * 5 / 3 + 1).next_power_of_two();
    let mut keys = vec![EMPTY.to_le_bytes(); slots];
    let mut rows = vec![Cell::default(); slots * width];
    for (key, row) in entries {
        let slot = slot(&keys, *key).expect("there are more slots than entries");
        keys[slot] = key.to_le_bytes();
        rows[slot * width..][..width].copy_from_slice(row);
    }
    [vec![(width as u32).to_le_bytes()], keys, rows].concat()
}

/// The slot that holds `key`, or else the empty one where it would go.
#[inline(always)]
fn slot(keys: &[Cell], key: u32) -> Option<usize> {
    let home = key as usize & (keys.len() - 1);
    // Testing the nearest slots together leaves no branch to guess wrong, so lookups overlap.
    if let Some(nearest) = keys[home..].first_chunk() {
        let ends = dispatch!(const { Level::baseline() }, simd => {
            let found = u32x8::load_array(simd, nearest.map(u32::from_le_bytes));
            (found.simd_eq(key) | found.simd_eq(EMPTY)).to_bitmask()
        });
        if ends != 0 {
            return Some(home + ends.trailing_zeros() as usize);
        }
    }
    distant_slot(keys, key, home)
}

#[cold]
fn distant_slot(keys: &[Cell], key: u32, home: usize) -> Option<usize> {
    (home..keys.len())
        .chain(0..home)
        .find(|slot| [key, EMPTY].contains(&u32::from_le_bytes(keys[*slot])))
}

/// The key for `left` followed by `right`. Keys are stored in the weights, so they are the same on every platform.
#[inline]
pub const fn combine(left: u32, right: u32) -> u32 {
    let pair = (left as u64) << 32 | right as u64;
    let mixed = (pair ^ pair >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed >> 32) as u32 | 1 << 31
}

/// The key for a name.
#[inline]
pub const fn key_of(name: &str) -> u32 {
    let (mut key, mut rest) = (1, name.as_bytes());
    while let [a, b, c, d, tail @ ..] = rest {
        (key, rest) = (combine(key, u32::from_le_bytes([*a, *b, *c, *d])), tail);
    }
    while let [byte, tail @ ..] = rest {
        (key, rest) = (combine(key, *byte as u32), tail);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_and_no_other() {
        let entries = (0..1000).map(|n| (combine(7, n), vec![(n as f32).to_le_bytes()])).collect();
        let cells = build(1, &entries);
        let table = Table::new(&cells).unwrap();
        assert!((0..1000).all(|n| table.weight(combine(7, n)) == n as f32));
        assert!((1000..2000).all(|n| table.row(combine(7, n)).is_none()));
    }
}
