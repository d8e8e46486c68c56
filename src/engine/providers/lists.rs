//! `#[ds(lists)] relation r(A, B, C, D)`: edges, as one list for each cell `(A, B)`.
//!
//! Repeated rows are kept, which saves a hash look-up for each. So no cycle of rules may consist of such relations
//! alone: it would never end. Edges follow from differences of sets or from new calls, which come only once.

use std::hash::Hash;

use ascent::internal::RelIndexMerge;
use smallvec::SmallVec;

use super::index::Store;
use super::keyed::{Delta, Key, KeyedStore, Log};
pub(crate) use super::{full_index as rel_full_ind, keyed_index as rel_ind, no_rows as rel, nothing as rel_codegen};
use crate::engine::{Domain, Slot};
use crate::facts::{Id, IdVec};

macro_rules! lists_store {
    ($name:ident, ($($column:ty),*), $($rest:tt)*) => { $crate::engine::providers::lists::Lists<$($column),*> };
}
pub(crate) use lists_store as rel_ind_common;

pub trait Column: Clone + Eq + Hash + 'static {}
impl<T: Clone + Eq + Hash + 'static> Column for T {}

pub struct Lists<A, B, C, D> {
    new: Vec<(Slot, (A, B, C, D))>,
    delta: Delta<(A, B, C, D)>,
    is_total: bool,
    /// Most cells have no edge, so each takes only a number: that of its list, from 1.
    list_of: IdVec<Slot, u32>,
    lists: Vec<SmallVec<(C, D), 2>>,
    log: Log<(A, B, C, D)>,
}

impl<A, B, C, D> Default for Lists<A, B, C, D> {
    fn default() -> Self {
        Lists {
            new: Vec::new(),
            delta: Delta::default(),
            is_total: false,
            list_of: IdVec::default(),
            lists: Vec::new(),
            log: Log::default(),
        }
    }
}

impl<A: Column, B: Column, C: Column, D: Column> Lists<A, B, C, D>
where
    (A, B): Key,
{
    fn total_rows(&self) -> impl Iterator<Item = (Slot, (A, B, C, D))> {
        self.list_of.iter().flat_map(move |(slot, _)| {
            self.total_at(slot).iter().cloned().map(move |(c, d)| {
                let (a, b) = Domain::with(|domain| Key::at(slot, domain));
                (slot, (a, b, c, d))
            })
        })
    }
}

impl<A: Column, B: Column, C: Column, D: Column> Store for Lists<A, B, C, D>
where
    (A, B): Key,
{
    type Row = (A, B, C, D);

    #[inline]
    fn insert(&mut self, row: &Self::Row) -> bool {
        let (a, b, c, d) = row.clone();
        let (slot, (a, b)) = Domain::with(|domain| (a, b).locate(domain));
        self.new.push((slot, (a, b, c, d)));
        true
    }

    fn rows(&self) -> &[Self::Row] {
        if self.is_total {
            self.log.rows(|| self.total_rows().map(|(_, row)| row).collect())
        } else {
            self.delta.rows()
        }
    }

    fn total_len(&self) -> Option<usize> {
        self.is_total.then_some(self.lists.len())
    }
}

impl<A: Column, B: Column, C: Column, D: Column> KeyedStore for Lists<A, B, C, D>
where
    (A, B): Key,
{
    type Value = (C, D);

    #[inline]
    fn borrow((c, d): &(C, D)) -> (&C, &D) {
        (c, d)
    }

    #[inline]
    fn total_at(&self, slot: Slot) -> &[(C, D)] {
        match self.list_of.get(slot) {
            None | Some(0) => &[],
            Some(&list) => &self.lists[list as usize - 1],
        }
    }

    fn delta(&self) -> &Delta<Self::Row> {
        &self.delta
    }
}

impl<A: Column, B: Column, C: Column, D: Column> RelIndexMerge for Lists<A, B, C, D>
where
    (A, B): Key,
{
    fn move_index_contents(delta: &mut Self, total: &mut Self) {
        total.log.follow(&delta.delta);
        for (slot, (_, _, c, d)) in delta.delta.drain() {
            let list = total.list_of.grow_to(slot);
            if *list == 0 {
                total.lists.push(SmallVec::new());
                *list = total.lists.len() as u32;
            }
            total.lists[*list as usize - 1].push((c, d));
        }
    }

    fn merge_delta_to_total_new_to_delta(new: &mut Self, delta: &mut Self, total: &mut Self) {
        Self::move_index_contents(delta, total);
        new.new.sort_unstable_by_key(|(slot, _)| slot.index());
        new.new.drain(..).for_each(|(slot, row)| delta.delta.push(slot, row));
    }

    /// A stratum starts with the earlier strata's total in the place of the delta.
    fn init(_: &mut Self, delta: &mut Self, total: &mut Self) {
        let earlier = std::mem::take(delta);
        earlier.total_rows().for_each(|(slot, row)| delta.delta.push(slot, row));
        total.is_total = true;
    }
}
