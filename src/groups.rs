//! Rows looked up by a key.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) struct Groups<K, V>(FxHashMap<K, SmallVec<V, 2>>);

pub(crate) fn grouped<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> Groups<K, V> {
    let mut groups = FxHashMap::<K, SmallVec<V, 2>>::default();
    groups.reserve(pairs.size_hint().0);
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    Groups(groups)
}

impl<K: Hash + Eq, V> Groups<K, V> {
    /// The values that came with `key`.
    pub fn of(&self, key: &K) -> &[V] {
        self.0.get(key).map_or(&[], |values| values)
    }
}
