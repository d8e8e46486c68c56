//! `#[ds(rows)] relation r(..)`: an ordinary relation that stores each row once and builds indices only on demand.

use std::hash::{BuildHasher, Hash};

use ascent::internal::RelIndexMerge;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::index::Store;
pub(crate) use super::{any_index as rel_ind, full_index as rel_full_ind, no_rows as rel, nothing as rel_codegen};

macro_rules! rows_store {
    ($name:ident, $row:ty, $($rest:tt)*) => { $crate::engine::providers::rows::Rows<$row> };
}
pub(crate) use rows_store as rel_ind_common;

pub struct Rows<Row> {
    /// A total holds the delta's rows too, at its end.
    rows: Vec<Row>,
    positions: HashTable<u32>,
    /// How many rows of a total rules see; `None` in the other versions.
    settled: Option<usize>,
}

impl<Row> Default for Rows<Row> {
    fn default() -> Self {
        Rows { rows: Vec::new(), positions: HashTable::new(), settled: None }
    }
}

impl<Row> Rows<Row> {
    pub fn into_rows(self) -> Vec<Row> {
        self.rows
    }
}

impl<Row: Copy + Eq + Hash> Rows<Row> {
    fn add(&mut self, row: Row) -> bool {
        let rows = &mut self.rows;
        let hash_at = |&at: &u32| FxBuildHasher.hash_one(rows[at as usize]);
        if self.positions.len() == self.positions.capacity() {
            // Refilling in the rows' order reads them in sequence; the table's own growth would jump about.
            self.positions = HashTable::with_capacity(rows.len() + 1);
            for at in 0..u32::try_from(rows.len()).expect("fewer than 2^32 rows") {
                self.positions.insert_unique(hash_at(&at), at, hash_at);
            }
        }
        match self.positions.entry(FxBuildHasher.hash_one(row), |&at| rows[at as usize] == row, hash_at) {
            Entry::Occupied(_) => false,
            Entry::Vacant(place) => {
                place.insert(rows.len() as u32);
                rows.push(row);
                true
            }
        }
    }
}

impl<Row: Copy + Eq + Hash + 'static> Store for Rows<Row> {
    type Row = Row;

    #[inline]
    fn insert(&mut self, row: &Row) -> bool {
        if self.rows.last() != Some(row) {
            self.rows.push(*row);
        }
        true
    }

    fn rows(&self) -> &[Row] {
        &self.rows[..self.settled.unwrap_or(self.rows.len())]
    }

    fn total_len(&self) -> Option<usize> {
        self.settled
    }
}

impl<Row: Copy + Eq + Hash> RelIndexMerge for Rows<Row> {
    fn move_index_contents(delta: &mut Self, total: &mut Self) {
        delta.rows.clear();
        total.settled = Some(total.rows.len());
    }

    fn merge_delta_to_total_new_to_delta(new: &mut Self, delta: &mut Self, total: &mut Self) {
        Self::move_index_contents(delta, total);
        delta.rows.extend(new.rows.drain(..).filter(|&row| total.add(row)));
    }

    /// A stratum starts with the earlier strata's total in the place of the delta.
    fn init(_: &mut Self, delta: &mut Self, total: &mut Self) {
        *total = Rows { settled: Some(0), ..std::mem::take(delta) };
        delta.rows.clone_from(&total.rows);
    }
}
