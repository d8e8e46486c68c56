//! `#[ds(sets)] relation r(A, B, Objects)`: one set for each cell `(A, B)`, read as the triples `(a, b, member)`.
//!
//! A head only queues its set. Between rounds each cell's queue is united, and what is new to the cell becomes the
//! delta, so ascent's semi-naive evaluation is difference propagation. A rule sees a part of a set at a time,
//! and must therefore distribute over union.

use ascent::internal::RelIndexMerge;

use super::index::Store;
use super::keyed::{Delta, Key, KeyedStore, Log};
use super::lists::Column;
use super::queues::Queues;
pub(crate) use super::{full_index as rel_full_ind, keyed_index as rel_ind, no_rows as rel, nothing as rel_codegen};
use crate::engine::unify::UnifiedKey;
use crate::engine::{Domain, Objects, Slot};
use crate::facts::IdVec;

macro_rules! sets_store {
    ($name:ident, ($a:ty, $b:ty, $objects:ty), $($rest:tt)*) => { $crate::engine::providers::sets::Sets<$a, $b> };
}
pub(crate) use sets_store as rel_ind_common;

pub struct Sets<A, B> {
    new: Queues<(A, B)>,
    delta: Delta<(A, B, Objects)>,
    is_total: bool,
    /// It includes the delta, which is harmless: a set that arrives twice adds nothing.
    total: IdVec<Slot, Objects>,
    log: Log<(A, B, Objects)>,
}

impl<A, B> Default for Sets<A, B> {
    fn default() -> Self {
        Sets {
            new: Queues::default(),
            delta: Delta::default(),
            is_total: false,
            total: IdVec::default(),
            log: Log::default(),
        }
    }
}

impl<A: Column, B: Column> Sets<A, B>
where
    (A, B): Key,
{
    pub fn into_cells(self) -> IdVec<Slot, Objects> {
        self.total
    }

    fn total_rows(&self) -> impl Iterator<Item = (Slot, (A, B, Objects))> {
        self.total.iter().filter(|(_, objects)| !objects.is_empty()).map(|(slot, objects)| {
            let (a, b) = Domain::with(|domain| Key::at(slot, domain));
            (slot, (a, b, objects.clone()))
        })
    }
}

impl<A: Column, B: Column> Store for Sets<A, B>
where
    (A, B): Key,
{
    type Row = (A, B, Objects);

    #[inline]
    fn insert(&mut self, (a, b, objects): &Self::Row) -> bool {
        Domain::with(|domain| {
            if objects.is_empty() {
                return domain.has_more.get();
            }
            let (slot, key) = (a.clone(), b.clone()).locate(domain);
            self.new.push(slot, key, objects);
            true
        })
    }

    fn rows(&self) -> &[Self::Row] {
        if self.is_total {
            self.log.rows(|| self.total_rows().map(|(_, row)| row).collect())
        } else {
            self.delta.rows()
        }
    }

    fn total_len(&self) -> Option<usize> {
        self.is_total.then_some(self.total.len())
    }
}

impl<A: Column, B: Column> KeyedStore for Sets<A, B>
where
    (A, B): Key,
{
    type Value = Objects;

    #[inline]
    fn borrow(objects: &Objects) -> (&Objects,) {
        (objects,)
    }

    #[inline]
    fn total_at(&self, slot: Slot) -> &[Objects] {
        self.total.get(slot).filter(|objects| !objects.is_empty()).map_or(&[], std::slice::from_ref)
    }

    fn delta(&self) -> &Delta<Self::Row> {
        &self.delta
    }
}

impl<A: Column, B: Column> RelIndexMerge for Sets<A, B>
where
    (A, B): UnifiedKey,
{
    fn move_index_contents(delta: &mut Self, _: &mut Self) {
        delta.delta.drain().for_each(drop);
    }

    fn merge_delta_to_total_new_to_delta(new: &mut Self, delta: &mut Self, total: &mut Self) {
        Self::move_index_contents(delta, total);
        Domain::with(|domain| {
            let (queues, pool) = (&mut new.new, &mut *domain.pool.borrow_mut());
            let idle = <(A, B)>::idle(domain);
            if idle.is_some() {
                domain.tally.rounds.add(1);
                queues.take_turn();
            }
            if let Some(unifier) = &domain.unifier {
                let mut arrivals = Vec::new();
                queues.drain(pool, |slot, key, arrived, _| {
                    arrivals.push((slot, key, arrived));
                    None
                });
                for (slot, objects) in
                    UnifiedKey::unify(arrivals, &total.total, &mut unifier.borrow_mut(), domain, pool)
                {
                    queues.push(slot, Key::at(slot, domain), &objects);
                }
            }
            if let Some((slot, key)) = idle {
                // An empty set in the delta asks the rules for another round: see `rules/waves.rs`.
                domain.has_more.set(queues.has_waiting() || domain.is_unifier_busy());
                if domain.has_more.get() {
                    queues.push(slot, key, &Objects::NONE);
                }
            }
            let in_waves = idle.is_some() && domain.in_waves;
            queues.drain(pool, |slot, (a, b), arrived, pool| {
                let is_request = arrived.is_empty();
                let held = total.total.grow_to(slot);
                let before = held.len();
                let added = pool.grow(held, arrived);
                let has_grown = !added.is_empty();
                if has_grown {
                    (a.clone(), b.clone()).tally(held.len() - before, domain);
                }
                if has_grown || is_request {
                    delta.delta.push(slot, (a, b, added));
                }
                (has_grown && in_waves).then(|| held.len())
            });
        });
        total.log.follow(&delta.delta);
    }

    /// A stratum starts with the earlier strata's total in the place of the delta.
    fn init(_: &mut Self, delta: &mut Self, total: &mut Self) {
        *total = Sets { is_total: true, total: std::mem::take(delta).total, ..Sets::default() };
        total.total_rows().for_each(|(slot, row)| delta.delta.push(slot, row));
    }
}
