//! The statements that make one object from another, as reflection makes a class from its name, and C a member's address.

use super::graph::Graph;
use super::link::{Link, Statement};
use crate::facts::{Heap, Step, Text};
use crate::groups::grouped;
use crate::solution::fixpoint::Object;
use crate::solution::{CallingContext, ContextObject, SetId};

/// All that decides what a statement makes, where there are no contexts.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    Aspect(SetId, Text, Option<SetId>),
    Shift(SetId, Step),
    Nothing,
}

impl Graph<'_> {
    /// The objects of the link's source from which its statement makes `object`.
    pub(super) fn origins(&self, link: &Link, object: Object) -> Vec<Object> {
        let (fixpoint, objects) = (self.fixpoint, &self.fixpoint.rows.objects);
        let members = |var| self.set(link.ctx, var).into_iter().flat_map(|set| fixpoint.members(set));
        match link.statement {
            Statement::Reflect { from, aspect, name, .. } if name.is_none_or(|name| members(name).next().is_some()) => {
                if objects[object].context != CallingContext::EMPTY {
                    return Vec::new();
                }
                let mut names: Vec<_> = name.into_iter().flat_map(members).map(|name| objects[name].heap).collect();
                names.sort_unstable();
                let aspects = |holder: Object| fixpoint.semantics.aspects(objects[holder].heap, aspect, &names);
                members(from).filter(|&holder| aspects(holder).contains(&objects[object].heap)).collect()
            }
            Statement::FieldAddress { base, offset, stride, count, .. } => {
                let (cell, step) = (objects[object], Step::new(offset.into(), stride.into(), count.into()));
                let whole = |cell: ContextObject| (self.layouts.object_of(cell.heap), cell.context);
                let cells = self.cells.get_or_init(|| grouped(objects.iter().map(|(id, &cell)| (whole(cell), id))));
                let is_start = |&start: &Object| {
                    self.set(link.ctx, base).is_some_and(|set| fixpoint.contains(set, start))
                        && self.shifted(objects[start].heap, step).contains(&cell.heap)
                };
                cells.of(&whole(cell)).iter().copied().filter(is_start).collect()
            }
            _ => Vec::new(),
        }
    }

    fn shifted(&self, heap: Heap, step: Step) -> Vec<Heap> {
        let mut cells = Vec::new();
        self.layouts.shift(heap, step, |cell| cells.push(cell));
        cells
    }

    pub(super) fn recipe(&self, statement: Statement) -> Recipe {
        let set = |var| self.solution.set_of(var);
        match statement {
            Statement::Reflect { from, aspect, name, .. } => Recipe::Aspect(set(from), aspect, name.map(set)),
            Statement::FieldAddress { base, offset, stride, count, is_copy: false, .. } => {
                Recipe::Shift(set(base), Step::new(offset.into(), stride.into(), count.into()))
            }
            _ => Recipe::Nothing,
        }
    }

    /// What a statement makes in any context, in the order of the names.
    pub(super) fn products(&self, statement: Statement) -> Vec<Heap> {
        let held = |set| self.solution.set(set);
        let mut products: Vec<_> = match self.recipe(statement) {
            Recipe::Aspect(holders, aspect, names) if names.is_none_or(|names| !held(names).is_empty()) => {
                let aspects = |&holder| self.fixpoint.semantics.aspects(holder, aspect, names.map_or(&[], held));
                held(holders).iter().flat_map(aspects).collect()
            }
            Recipe::Shift(bases, step) => held(bases).iter().flat_map(|&base| self.shifted(base, step)).collect(),
            _ => Vec::new(),
        };
        products.sort_unstable_by_key(|&heap| self.heap_name(heap));
        products.dedup();
        products
    }
}
