//! Which rows are written: those of the application, or all.

use std::cell::LazyCell;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::facts::{ELEMENT_FIELD, Facts, Field, Heap, Id, IdVec, Method, Type, Var};
use crate::groups::{Groups, grouped};
use crate::query::names::split;
use crate::solution::{SetId, Solution};
use crate::walk::reach;

/// Which rows are written. The whole program is analysed either way.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The application's rows; all rows if the facts mark no application
    #[default]
    App,
    /// The libraries' rows too
    All,
}

/// The method of a variable. One that no statement ties to a method, as in `x = null`, goes by its name.
pub(crate) fn method_of(facts: &Facts, solution: &Solution, var: Var) -> Option<Method> {
    solution.owners().of_var(var).method().or_else(|| facts.names.methods.find(split(&facts.names[var]).0))
}

/// Tells what is in a scope. Only what the facts place in a library class is ever outside it.
pub(crate) struct Extent<'a> {
    facts: &'a Facts,
    solution: &'a Solution,
    /// `None` if every class is in the scope.
    classes: Option<FxHashSet<Type>>,
    method_owners: IdVec<Method, Option<Type>>,
    library_fields: FxHashSet<Field>,
}

impl<'a> Extent<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution, scope: Scope) -> Self {
        let classes = Some(facts.application_classes()).filter(|classes| scope == Scope::App && !classes.is_empty());
        let is_outside = |class: &Type| classes.as_ref().is_some_and(|classes| !classes.contains(class));
        let mut method_owners = IdVec::filled(None, facts.names.methods.len());
        // Of several owners the application's counts, then the first by name, so that row order does not.
        let preference = |&class: &Type| (is_outside(&class), &facts.names[class]);
        for &(method, class) in &facts.method_owner {
            method_owners[method] = method_owners[method].into_iter().chain([class]).min_by_key(preference);
        }
        let in_library = facts.field_owner.iter().filter(|(_, class)| is_outside(class));
        let library_fields = in_library.map(|&(field, _)| field).collect();
        Extent { facts, solution, classes, method_owners, library_fields }
    }

    fn has_class(&self, class: Type) -> bool {
        self.classes.as_ref().is_none_or(|classes| classes.contains(&class))
    }

    /// Whether anything is outside the scope.
    pub fn is_partial(&self) -> bool {
        !self.library_fields.is_empty() || self.facts.names.methods.ids().any(|method| !self.has_method(method))
    }

    pub fn has_method(&self, method: Method) -> bool {
        self.method_owners[method].is_none_or(|class| self.has_class(class))
    }

    /// Whether the facts place `method` in a class of the scope.
    pub fn declares(&self, method: Method) -> bool {
        self.method_owners[method].is_some() && self.has_method(method)
    }

    pub fn has_field(&self, field: Field) -> bool {
        !self.library_fields.contains(&field)
    }

    pub fn has_call(&self, caller: Method, callee: Method) -> bool {
        self.has_method(caller) || self.has_method(callee)
    }

    pub fn has_var(&self, var: Var) -> bool {
        method_of(self.facts, self.solution, var).is_none_or(|method| self.has_method(method))
    }

    /// The objects whose fields are written: the application's, and the containers behind them.
    ///
    /// Following every field would reach most of the library's heap. So from a library's field this follows
    /// only the holder's own parts: its arrays, and the objects that its class or a superclass allocates.
    pub fn objects(&self) -> FixedBitSet {
        let (facts, solution) = (self.facts, self.solution);
        let mut kept = FixedBitSet::with_capacity(facts.names.heaps.len());
        if !self.is_partial() {
            kept.insert_range(..);
            return kept;
        }
        let parts = Parts::new(self);
        let types = grouped(facts.heap_type.iter().copied());
        let types_of = |heap: Heap| types.of(&heap).iter().copied();

        let allocated = facts.alloc.iter().filter(|(.., method)| method.is_none_or(|method| self.has_method(method)));
        let instances = facts.heap_type.iter().filter(|row| self.has_class(row.1));
        kept.extend(allocated.map(|row| row.1.index()).chain(instances.map(|row| row.0.index())));
        let fields = kept.ones().flat_map(|heap| solution.fields(Heap::new(heap)));
        let held = fields.chain(solution.static_fields()).filter(|&&(field, _)| self.has_field(field));
        let held: FxHashSet<SetId> = held.map(|&(_, set)| set).collect();
        kept.extend(held.iter().flat_map(|&set| solution.set(set)).map(|heap| heap.index()));

        // Each entry is an object and the class of the container that it is, or is an array of.
        let mut pending: Vec<(Heap, Type)> =
            kept.ones().map(Heap::new).flat_map(|heap| types_of(heap).map(move |class| (heap, class))).collect();
        let mut seen: FxHashSet<(Heap, Type)> = pending.iter().copied().collect();
        let mut searched = FxHashSet::default();
        while let Some((holder, container)) = pending.pop() {
            kept.insert(holder.index());
            // Most holders have no set that is still to be searched.
            let family = LazyCell::new(|| parts.with_supertypes(container));
            let in_array = parts.is_array(holder);
            for &(_, set) in
                solution.fields(holder).iter().filter(|(_, set)| searched.insert((*set, container, in_array)))
            {
                for &held in solution.set(set) {
                    let mut follow = |class: Type| pending.extend(seen.insert((held, class)).then_some((held, class)));
                    match (parts.is_allocated_by(held, &family), parts.is_array(held)) {
                        (true, false) => types_of(held).for_each(follow),
                        (own, true) if own || !in_array => follow(container),
                        _ => {}
                    }
                }
            }
        }
        kept
    }
}

/// What tells a container's parts from its contents.
struct Parts {
    supertypes: Groups<Type, Type>,
    allocators: Groups<Heap, Type>,
    arrays: FixedBitSet,
}

impl Parts {
    fn new(extent: &Extent<'_>) -> Parts {
        let (facts, solution) = (extent.facts, extent.solution);
        let allocators =
            facts.alloc.iter().filter_map(|&(_, heap, method)| Some((heap, extent.method_owners[method?]?)));
        let has_elements = |&heap: &Heap| {
            solution.fields(heap).iter().any(|&(field, _)| solution.field_name(facts, field) == ELEMENT_FIELD)
        };
        Parts {
            supertypes: grouped(facts.subtype.iter().copied()),
            allocators: grouped(allocators),
            arrays: facts.names.heaps.ids().filter(has_elements).map(Id::index).collect(),
        }
    }

    fn is_array(&self, heap: Heap) -> bool {
        self.arrays.contains(heap.index())
    }

    fn is_allocated_by(&self, heap: Heap, classes: &FxHashSet<Type>) -> bool {
        self.allocators.of(&heap).iter().any(|class| classes.contains(class))
    }

    fn with_supertypes(&self, class: Type) -> FxHashSet<Type> {
        reach([class], |class| self.supertypes.of(&class).iter().copied()).into_iter().collect()
    }
}
