//! What `rules/flow.rs` stands on: sets that are kept by one dense id, and objects that stand for no address.

use std::sync::Arc;

use super::objects::Pool;
use super::providers::keyed::Key;
use super::unify::{UnifiedKey, Unifier};
use super::words::{self, Word};
use super::{Domain, Object, Objects, Slot};
use crate::facts::{Facts, Heap, Id, IdVec, Owners, ids};
use crate::program::{Program, Reading};
use crate::rules::context_insensitive::ContextInsensitive;

ids! {
    /// One version of a variable or cell.
    Value;
}

/// What a pointer may hold instead of an address. These are the first objects, and the heaps follow.
#[derive(Clone, Copy)]
pub enum NoAddress {
    /// Null, a number, or whatever a declaration leaves.
    Other,
    /// The variable does not exist yet.
    Unborn,
}

const FIRST_HEAP: usize = 2;

impl From<NoAddress> for Object {
    fn from(kind: NoAddress) -> Object {
        Object::new(kind as usize)
    }
}

impl From<Heap> for Object {
    fn from(heap: Heap) -> Object {
        Object::new(FIRST_HEAP + heap.index())
    }
}

impl Objects {
    pub fn has(&self, object: Object) -> bool {
        words::is_subset(&[Word::single(object.index())], self.words())
    }
}

/// The heaps among `objects`, in order.
pub fn heaps(objects: &Objects) -> impl Iterator<Item = Heap> {
    objects.iter().filter_map(|object| object.index().checked_sub(FIRST_HEAP).map(Heap::new))
}

/// Whether all of `objects` are addresses.
pub fn are_addresses(objects: &Objects) -> bool {
    objects.iter().next().is_none_or(|first| first.index() >= FIRST_HEAP)
}

/// The set of one object.
pub fn only(&object: &Object) -> Objects {
    Domain::with(|domain| domain.single(object))
}

/// The set of these objects.
pub fn set_of(objects: impl IntoIterator<Item = Object>) -> Objects {
    Domain::with(|domain| domain.pool.borrow_mut().collect(objects))
}

/// What a load or an offset makes of those of `objects` that are no address.
pub fn without_address(objects: &Objects) -> Objects {
    if are_addresses(objects) { Objects::NONE } else { only(&NoAddress::Other.into()) }
}

/// Runs `solve` in a domain that has sets, but no program.
pub fn with_sets<T>(solve: impl FnOnce() -> T) -> T {
    let nothing = Facts::default();
    let (program, _) = Program::new(&nothing, &Owners::new(&nothing, &[]), Reading::default());
    Domain::new(program, Arc::new(ContextInsensitive)).enter(solve)
}

impl Key for (Value, ()) {
    #[inline]
    fn locate(self, _: &Domain) -> (Slot, Self) {
        (Slot::new(self.0.index()), self)
    }

    #[inline]
    fn find(self, domain: &Domain) -> Option<Slot> {
        Some(self.locate(domain).0)
    }

    fn at(slot: Slot, _: &Domain) -> Self {
        (Value::new(slot.index()), ())
    }
}

/// Values are never unified.
impl UnifiedKey for (Value, ()) {
    fn unify(
        arrivals: Vec<(Slot, Self, Objects)>,
        _: &IdVec<Slot, Objects>,
        _: &mut Unifier,
        _: &Domain,
        _: &mut Pool,
    ) -> Vec<(Slot, Objects)> {
        arrivals.into_iter().map(|(slot, _, objects)| (slot, objects)).collect()
    }
}
