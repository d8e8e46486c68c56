//! Splitting a row into the columns that an index looks up and the rest.

use std::hash::Hash;

/// A row, seen through an index on the columns whose bits are set in `KEY`.
pub trait Split<const KEY: u32>: 'static {
    type Key: Eq + Hash;
    type KeyRef<'a>;
    type ValueRef<'a>: Clone;
    fn key(&self) -> Self::Key;
    fn key_ref(&self) -> Self::KeyRef<'_>;
    fn value_ref(&self) -> Self::ValueRef<'_>;
}

/// Implements `Split` for every subset of a tuple's columns, by putting each column on either side in turn.
macro_rules! split_every_way {
    ($($T:ident $at:tt)*) => { split_every_way!(@ [$($T)*] [] [] $($T $at)*); };
    (@ $row:tt [$($key:tt)*] [$($value:tt)*] $T:ident $at:tt $($rest:tt)*) => {
        split_every_way!(@ $row [$($key)* $T $at] [$($value)*] $($rest)*);
        split_every_way!(@ $row [$($key)*] [$($value)* $T $at] $($rest)*);
    };
    (@ [$($T:ident)*] [$($K:ident $key:tt)*] [$($V:ident $value:tt)*]) => {
        #[allow(clippy::unused_unit, reason = "a side may have no columns")]
        impl<$($T: Clone + Eq + Hash + 'static),*> Split<{ 0 $(| 1 << $key)* }> for ($($T,)*) {
            type Key = ($($K,)*);
            type KeyRef<'a> = ($(&'a $K,)*);
            type ValueRef<'a> = ($(&'a $V,)*);
            fn key(&self) -> Self::Key {
                ($(self.$key.clone(),)*)
            }
            #[inline]
            fn key_ref(&self) -> Self::KeyRef<'_> {
                ($(&self.$key,)*)
            }
            #[inline]
            fn value_ref(&self) -> Self::ValueRef<'_> {
                ($(&self.$value,)*)
            }
        }
    };
}

split_every_way!(A 0);
split_every_way!(A 0 B 1);
split_every_way!(A 0 B 1 C 2);
split_every_way!(A 0 B 1 C 2 D 3);

/// The rows of a slice, each as an index entry of its own.
pub struct Entries<'a, Row, const KEY: u32>(pub std::slice::Iter<'a, Row>);

impl<'a, Row: Split<KEY>, const KEY: u32> Iterator for Entries<'a, Row, KEY> {
    type Item = (Row::KeyRef<'a>, std::iter::Once<Row::ValueRef<'a>>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|row| (row.key_ref(), std::iter::once(row.value_ref())))
    }
}
