//! Relations whose first two columns name a cell, so that a look-up is an array access.

use std::cell::OnceCell;
use std::hash::Hash;
use std::marker::PhantomData;

use ascent::internal::{RelIndexRead, RelIndexReadAll, ToRelIndex};
use fixedbitset::FixedBitSet;

use super::columns::{Entries, Split};
use super::index::{Store, Writer, len_estimate};
use crate::engine::{Context, Domain, Object, Slot};
use crate::facts::{Field, Id, Var};

/// The name of a cell: a variable in a context, or a field of an object.
pub trait Key: Copy + Eq + Hash + 'static {
    /// Its slot, numbered now if need be, and the one name that the slot goes by.
    fn locate(self, domain: &Domain) -> (Slot, Self);
    fn find(self, domain: &Domain) -> Option<Slot>;
    fn at(slot: Slot, domain: &Domain) -> Self;

    /// Counts the objects that the cell has gained.
    fn tally(self, _gained: usize, _: &Domain) {}

    /// A cell that no statement mentions. The kind of cell that has one sets the pace of the solve.
    fn idle(_: &Domain) -> Option<(Slot, Self)> {
        None
    }
}

impl Key for (Context, Var) {
    #[inline]
    fn locate(self, domain: &Domain) -> (Slot, Self) {
        let (slot, context) = domain.contexts.slot(self.0, self.1);
        (slot, (context, self.1))
    }

    #[inline]
    fn find(self, domain: &Domain) -> Option<Slot> {
        Some(self.locate(domain).0)
    }

    fn at(slot: Slot, domain: &Domain) -> Self {
        domain.contexts.variable_at(slot)
    }

    #[inline]
    fn tally(self, gained: usize, domain: &Domain) {
        domain.tally.in_variable[self.1].add(gained);
    }

    fn idle(domain: &Domain) -> Option<(Slot, Self)> {
        Some((Context::new(0), domain.program.idle).locate(domain))
    }
}

impl Key for (Object, Field) {
    #[inline]
    fn locate(self, domain: &Domain) -> (Slot, Self) {
        (domain.space.field_slot(self.0, self.1), self)
    }

    #[inline]
    fn find(self, domain: &Domain) -> Option<Slot> {
        domain.space.find_field_slot(self.0, self.1)
    }

    fn at(slot: Slot, domain: &Domain) -> Self {
        domain.space.field_at(slot)
    }

    #[inline]
    fn tally(self, gained: usize, domain: &Domain) {
        domain.tally.in_fields[domain.space.named(self.0).heap].add(gained);
    }
}

/// The rows of a delta, in the order of their slots.
pub struct Delta<Row> {
    rows: Vec<Row>,
    slots: Vec<Slot>,
    present: FixedBitSet,
}

impl<Row> Default for Delta<Row> {
    fn default() -> Self {
        Delta { rows: Vec::new(), slots: Vec::new(), present: FixedBitSet::new() }
    }
}

impl<Row> Delta<Row> {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    #[inline]
    pub fn push(&mut self, slot: Slot, row: Row) {
        assert!(!cfg!(test) || self.slots.last().is_none_or(|&last| last <= slot));
        if slot.index() >= self.present.len() {
            self.present.grow(slot.index() * 2 + 1);
        }
        self.present.insert(slot.index());
        self.slots.push(slot);
        self.rows.push(row);
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (Slot, Row)> {
        self.slots.iter().for_each(|slot| self.present.remove(slot.index()));
        self.slots.drain(..).zip(self.rows.drain(..))
    }

    #[inline]
    fn at(&self, slot: Slot) -> &[Row] {
        if !self.present.contains(slot.index()) {
            return &[];
        }
        let start = self.slots.partition_point(|&other| other < slot);
        let count = self.slots[start..].iter().take_while(|&&other| other == slot).count();
        &self.rows[start..start + count]
    }
}

/// A total as a list of rows. It is made only if a rule scans the total, and follows the deltas from then on.
pub struct Log<Row>(OnceCell<Vec<Row>>);

impl<Row> Default for Log<Row> {
    fn default() -> Self {
        Log(OnceCell::new())
    }
}

impl<Row: Clone> Log<Row> {
    pub fn rows(&self, list: impl FnOnce() -> Vec<Row>) -> &[Row] {
        self.0.get_or_init(list)
    }

    pub fn follow(&mut self, delta: &Delta<Row>) {
        if let Some(rows) = self.0.get_mut() {
            rows.extend_from_slice(&delta.rows);
        }
    }
}

/// A store with direct access by its first two columns, `0b11`.
pub trait KeyedStore: Store<Row: Split<0b11, Key: Key>> {
    /// The other columns.
    type Value: 'static;
    fn borrow(value: &Self::Value) -> <Self::Row as Split<0b11>>::ValueRef<'_>;
    fn total_at(&self, slot: Slot) -> &[Self::Value];
    fn delta(&self) -> &Delta<Self::Row>;
}

pub struct KeyIndex<K, V>(PhantomData<(K, V)>);

impl<K, V> Default for KeyIndex<K, V> {
    fn default() -> Self {
        KeyIndex(PhantomData)
    }
}

impl<S: KeyedStore, K, V> ToRelIndex<S> for KeyIndex<K, V> {
    type RelIndex<'a>
        = KeyReader<'a, S>
    where
        Self: 'a;
    type RelIndexWrite<'a>
        = Writer<'a, S, K, V>
    where
        Self: 'a;

    #[inline]
    fn to_rel_index<'a>(&'a self, store: &'a S) -> KeyReader<'a, S> {
        KeyReader(store)
    }

    #[inline]
    fn to_rel_index_write<'a>(&'a mut self, store: &'a mut S) -> Self::RelIndexWrite<'a> {
        Writer(store, PhantomData)
    }
}

pub struct KeyReader<'a, S>(&'a S);

impl<'a, S: KeyedStore> RelIndexRead<'a> for KeyReader<'_, S> {
    type Key = <S::Row as Split<0b11>>::Key;
    type Value = <S::Row as Split<0b11>>::ValueRef<'a>;
    type IteratorType = Matches<'a, S>;

    #[inline]
    fn index_get(&'a self, key: &Self::Key) -> Option<Matches<'a, S>> {
        let slot = Domain::with(|domain| key.find(domain))?;
        let (total, delta) = (self.0.total_at(slot), self.0.delta().at(slot));
        (total.len() + delta.len() > 0).then(|| Matches { total: total.iter(), delta: delta.iter() })
    }

    fn len_estimate(&self) -> usize {
        len_estimate(self.0)
    }

    fn is_empty(&self) -> bool {
        len_estimate(self.0) == 0
    }
}

impl<'a, S: KeyedStore> RelIndexReadAll<'a> for KeyReader<'_, S> {
    type Key = <S::Row as Split<0b11>>::KeyRef<'a>;
    type Value = <S::Row as Split<0b11>>::ValueRef<'a>;
    type ValueIteratorType = std::iter::Once<Self::Value>;
    type AllIteratorType = Entries<'a, S::Row, 0b11>;

    fn iter_all(&'a self) -> Self::AllIteratorType {
        Entries(self.0.rows().iter())
    }
}

/// The values of one key. A store is a total or a delta, so one of the two parts is empty.
pub struct Matches<'a, S: KeyedStore> {
    total: std::slice::Iter<'a, S::Value>,
    delta: std::slice::Iter<'a, S::Row>,
}

impl<S: KeyedStore> Clone for Matches<'_, S> {
    fn clone(&self) -> Self {
        Matches { total: self.total.clone(), delta: self.delta.clone() }
    }
}

impl<'a, S: KeyedStore> Iterator for Matches<'a, S> {
    type Item = <S::Row as Split<0b11>>::ValueRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.total.next().map(S::borrow).or_else(|| self.delta.next().map(Split::value_ref))
    }
}
