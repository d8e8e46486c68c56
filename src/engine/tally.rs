//! How much a solve has made so far, and of what. Another thread can read it in the middle of a round.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::facts::{Heap, IdVec, Method, Var};
use crate::program::Program;

/// A number that only the solving thread changes, so that adding to it is as cheap as to any other.
#[derive(Default, Debug)]
pub struct Count(AtomicU64);

impl Count {
    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn add(&self, amount: usize) {
        self.0.store(self.get() + amount as u64, Ordering::Relaxed);
    }
}

#[derive(Default, Debug)]
pub struct Tally {
    pub rounds: Count,
    /// The sum of `method_contexts`.
    pub contexts: Count,
    pub method_contexts: IdVec<Method, Count>,
    /// Other than the empty one.
    pub heap_contexts: IdVec<Heap, Count>,
    /// The sizes of a variable's sets, added over its contexts.
    pub in_variable: IdVec<Var, Count>,
    /// Those of an object's fields, added over its heap contexts.
    pub in_fields: IdVec<Heap, Count>,
}

impl Tally {
    pub(super) fn new(program: &Program) -> Tally {
        fn zeros<I>(len: usize) -> IdVec<I, Count> {
            std::iter::repeat_with(Count::default).take(len).collect()
        }
        Tally {
            method_contexts: zeros(program.method_count),
            heap_contexts: zeros(program.heaps.len()),
            in_variable: zeros(program.homes.len()),
            in_fields: zeros(program.heaps.len()),
            ..Tally::default()
        }
    }
}
