//! Walking a graph that may have cycles, without recursion.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// The distinct `starts` and all that `next` leads to from them, each once and nearest first.
pub(crate) fn reach<T: Copy + Eq + Hash, Next: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> Next,
) -> Vec<T> {
    let mut found = Vec::from_iter(starts);
    let (mut seen, mut at) = (found.iter().copied().collect::<FxHashSet<_>>(), 0);
    while let Some(&node) = found.get(at) {
        found.extend(next(node).into_iter().filter(|&other| seen.insert(other)));
        at += 1;
    }
    found
}
