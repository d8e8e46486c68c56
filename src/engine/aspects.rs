//! The functions that `rules/reflection.rs` calls. Each looks objects up in a constant table.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{Domain, Objects};
use crate::facts::{Heap, Id, Method, Text};
use crate::solution::{CallingContext, ContextObject};

impl Domain {
    fn heaps_of(&self, objects: &Objects) -> impl Iterator<Item = Heap> {
        objects.iter().map(|object| self.space.named(object).heap)
    }

    fn aspects(&self, objects: &Objects, &aspect: &Text, names: &Objects) -> Objects {
        let tables = &self.program.reflection;
        let names = LazyCell::new(|| self.heaps_of(names).collect::<FxHashSet<_>>());
        let types = std::iter::once(objects).flat_map(|objects| self.by_type(objects)).map(|(ty, _)| ty);
        let of_heaps = tables.of_heaps(aspect, self.heaps_of(objects), |name| names.contains(&name));
        let found: Vec<_> = tables.of_types(aspect, types).chain(of_heaps).collect();
        let object = |heap| self.object(ContextObject { heap, context: CallingContext::EMPTY });
        self.pool.borrow_mut().collect(found.into_iter().map(object))
    }
}

/// The objects that are that aspect of one of `objects`. A row with a name counts if the name is among `names`.
pub fn aspects(objects: &Objects, aspect: &Text, names: &Objects) -> Objects {
    if objects.is_empty() {
        return Objects::NONE;
    }
    Domain::with(|domain| {
        let key = (objects.serial(), names.serial() << u32::BITS | aspect.index() as u64);
        let find = || domain.aspects(objects, aspect, names);
        match u32::try_from(names.serial()) {
            Ok(_) => domain.aspects.borrow_mut().get_or_compute(key, find).clone(),
            Err(_) => find(),
        }
    })
}

/// The methods that carry out `action` on `objects`.
pub fn relays(objects: &Objects, &action: &Text) -> Vec<Method> {
    Domain::with(|domain| domain.program.reflection.relays(action, domain.heaps_of(objects)))
}
