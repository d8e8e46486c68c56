//! The glue between a store of rows and ascent's traits, with an index for any choice of columns.

use std::cell::RefCell;
use std::marker::PhantomData;

use ascent::internal::{
    RelFullIndexRead, RelFullIndexWrite, RelIndexMerge, RelIndexRead, RelIndexReadAll, RelIndexWrite, ToRelIndex,
};
use rustc_hash::FxHashMap;

use super::columns::{Entries, Split};

/// One version of a relation.
pub trait Store: 'static {
    type Row;

    /// Takes a row from a rule's head. Answers whether the relation may have changed.
    fn insert(&mut self, row: &Self::Row) -> bool;

    /// All rows. A total's rows only ever grow at the end; a delta's are replaced every round.
    fn rows(&self) -> &[Self::Row];

    /// Roughly how many rows a total has; `None` for a delta.
    fn total_len(&self) -> Option<usize>;
}

/// ascent drives a join from the side that looks smaller. A delta is the cheap one to scan, whatever its size,
/// and only an empty relation is better.
pub fn len_estimate(store: &impl Store) -> usize {
    store.total_len().unwrap_or_else(|| store.rows().len().min(1))
}

/// A hash index that catches up with a total's rows when it is read, so that an unused one costs nothing.
pub struct Index<const KEY: u32, K, V> {
    /// How many rows it has seen, and where each key is among them.
    positions: RefCell<(usize, FxHashMap<K, Vec<usize>>)>,
    value: PhantomData<V>,
}

impl<const KEY: u32, K, V> Default for Index<KEY, K, V> {
    fn default() -> Self {
        Index { positions: RefCell::default(), value: PhantomData }
    }
}

impl<S: Store, const KEY: u32, K, V> ToRelIndex<S> for Index<KEY, K, V> {
    type RelIndex<'a>
        = Reader<'a, S, KEY, K, V>
    where
        Self: 'a;
    type RelIndexWrite<'a>
        = Writer<'a, S, K, V>
    where
        Self: 'a;

    #[inline]
    fn to_rel_index<'a>(&'a self, store: &'a S) -> Self::RelIndex<'a> {
        Reader { store, index: self }
    }

    #[inline]
    fn to_rel_index_write<'a>(&'a mut self, store: &'a mut S) -> Self::RelIndexWrite<'a> {
        Writer(store, PhantomData)
    }
}

pub struct Reader<'a, S, const KEY: u32, K, V> {
    store: &'a S,
    index: &'a Index<KEY, K, V>,
}

impl<'a, S, const KEY: u32, K, V> RelIndexRead<'a> for Reader<'_, S, KEY, K, V>
where
    S: Store<Row: Split<KEY, Key = K>>,
    K: Eq + std::hash::Hash,
{
    type Key = K;
    type Value = <S::Row as Split<KEY>>::ValueRef<'a>;
    type IteratorType = std::vec::IntoIter<Self::Value>;

    fn index_get(&'a self, key: &K) -> Option<Self::IteratorType> {
        let rows = self.store.rows();
        let values: Vec<_> = if self.store.total_len().is_none() {
            rows.iter().filter(|row| row.key() == *key).map(Split::value_ref).collect()
        } else {
            let (seen, positions) = &mut *self.index.positions.borrow_mut();
            for (at, row) in rows.iter().enumerate().skip(std::mem::replace(seen, rows.len())) {
                positions.entry(row.key()).or_default().push(at);
            }
            positions.get(key)?.iter().map(|&at| rows[at].value_ref()).collect()
        };
        (!values.is_empty()).then(|| values.into_iter())
    }

    fn len_estimate(&self) -> usize {
        len_estimate(self.store)
    }

    fn is_empty(&self) -> bool {
        len_estimate(self.store) == 0
    }
}

impl<'a, S: Store<Row: Split<KEY>>, const KEY: u32, K, V> RelIndexReadAll<'a> for Reader<'_, S, KEY, K, V> {
    type Key = <S::Row as Split<KEY>>::KeyRef<'a>;
    type Value = <S::Row as Split<KEY>>::ValueRef<'a>;
    type ValueIteratorType = std::iter::Once<Self::Value>;
    type AllIteratorType = Entries<'a, S::Row, KEY>;

    fn iter_all(&'a self) -> Self::AllIteratorType {
        Entries(self.store.rows().iter())
    }
}

impl<'a, S: Store, const KEY: u32, K, V> RelFullIndexRead<'a> for Reader<'_, S, KEY, K, V> {
    type Key = S::Row;

    /// Merging drops the rows that are known, and looks them up faster than a head would, one after the other.
    #[inline]
    fn contains_key(&self, _: &S::Row) -> bool {
        false
    }
}

/// Rows go into the store once, through the full index. The other indices have nothing of their own to update.
pub struct Writer<'a, S, K, V>(pub &'a mut S, pub PhantomData<(K, V)>);

impl<S, K, V> RelIndexWrite for Writer<'_, S, K, V> {
    type Key = K;
    type Value = V;

    #[inline]
    fn index_insert(&mut self, _: K, _: V) {}
}

impl<S, K, V> RelIndexMerge for Writer<'_, S, K, V> {
    fn move_index_contents(_: &mut Self, _: &mut Self) {}

    fn merge_delta_to_total_new_to_delta(_: &mut Self, _: &mut Self, _: &mut Self) {}
}

impl<S: Store<Row: Clone>, K, V> RelFullIndexWrite for Writer<'_, S, K, V> {
    type Key = S::Row;
    type Value = ();

    #[inline]
    fn insert_if_not_present(&mut self, row: &S::Row, (): ()) -> bool {
        self.0.insert(row)
    }
}
