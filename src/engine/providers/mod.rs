//! ascent data-structure providers: `#[ds(sets)]`, `#[ds(lists)]`, `#[ds(rows)]` and `#[ds(table)]`.
//!
//! ascent keeps three versions of a relation: what this round's heads add (new), what the last round added (delta)
//! and the rest (total). A provider decides how they are stored and how one becomes the next.

pub mod columns;
pub mod index;
pub mod keyed;
pub mod lists;
mod queues;
pub mod rows;
pub mod sets;
pub mod table;
#[cfg(test)]
mod tests;

/// Stands in for the vector of rows that ascent keeps beside the indices.
pub struct NoRows<Row>(std::marker::PhantomData<Row>);

impl<Row> Default for NoRows<Row> {
    fn default() -> Self {
        NoRows(std::marker::PhantomData)
    }
}

impl<Row> NoRows<Row> {
    #[inline]
    pub fn push(&self, _: Row) {}

    pub fn len(&self) -> usize {
        0
    }

    pub fn iter(&self) -> std::iter::Empty<&Row> {
        std::iter::empty()
    }
}

// The macros that ascent asks a provider for, where they are the same for several providers.

macro_rules! nothing {
    ($($any:tt)*) => {};
}

macro_rules! no_rows {
    ($name:ident, $row:ty, $($rest:tt)*) => { $crate::engine::providers::NoRows<$row> };
}

macro_rules! full_index {
    ($name:ident, ($($column:ty),* $(,)?), $indices:expr, ser, (), $key:ty, $value:ty) => {
        $crate::engine::providers::index::Index<{ (1 << [$(stringify!($column)),*].len()) - 1 }, $key, $value>
    };
}

macro_rules! any_index {
    ($name:ident, $row:ty, $indices:expr, ser, (), [$($column:literal),*], $key:ty, $value:ty) => {
        $crate::engine::providers::index::Index<{ 0 $(| 1 << $column)* }, $key, $value>
    };
}

macro_rules! keyed_index {
    ($name:ident, $row:ty, $indices:expr, ser, (), [0, 1], $key:ty, $value:ty) => {
        $crate::engine::providers::keyed::KeyIndex<$key, $value>
    };
    ($($other:tt)*) => { $crate::engine::providers::any_index!($($other)*) };
}

pub(crate) use {any_index, full_index, keyed_index, no_rows, nothing};
