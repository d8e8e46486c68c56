//! The functions that `rules/reflection.rs` calls. Each looks objects up in a constant table.

use rustc_hash::FxHashSet;

use super::{Domain, Objects};
use crate::facts::{Heap, Method, Text};
use crate::solution::{CallingContext, ContextObject};

impl Domain {
    fn heaps_of(&self, objects: &Objects) -> impl Iterator<Item = Heap> {
        objects.iter().map(|object| self.space.named(object).heap)
    }
}

/// The objects that are that aspect of one of `objects`. A row with a name counts if the name is among `names`.
pub fn aspects(objects: &Objects, aspect: &Text, names: &Objects) -> Objects {
    Domain::with(|domain| {
        let tables = &domain.program.reflection;
        let mut found = Vec::new();
        if let Some(table) = tables.of_types.get(aspect) {
            found.extend(objects.iter().filter_map(|object| table.get(&domain.space.type_of(object))).flatten());
        }
        if let Some(table) = tables.of_heaps.get(aspect) {
            let names: FxHashSet<Heap> = domain.heaps_of(names).collect();
            let rows = domain.heaps_of(objects).filter_map(|heap| table.get(&heap)).flatten();
            found.extend(rows.filter(|(_, name)| name.is_none_or(|name| names.contains(&name))).map(|row| row.0));
        }
        let object = |heap| domain.object(ContextObject { heap, context: CallingContext::EMPTY });
        domain.pool.borrow_mut().collect(found.into_iter().map(object))
    })
}

/// The methods that carry out `action` on `objects`.
pub fn relays(objects: &Objects, action: &Text) -> Vec<Method> {
    Domain::with(|domain| match domain.program.reflection.actions.get(action) {
        Some(table) => domain.heaps_of(objects).filter_map(|heap| table.get(&heap)).flatten().copied().collect(),
        None => Vec::new(),
    })
}
