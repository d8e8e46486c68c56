//! From a context-insensitive solution to the contexts of a selective analysis.

mod budget;
mod inputs;
mod worth;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Flavour;
use crate::engine::policy::Depths;
use crate::facts::{Facts, Heap, IdVec, Layouts, Method};
use crate::program::{HeapInfo, Hierarchy, describe_heaps};
use crate::rules::selection::{DepthRules, SelectionRules};
use crate::rules::selective::{Identity, Selective};
use crate::solution::{ContextElement, SetId, Solution};

/// A program with its context-insensitive solution.
struct Coarse<'a> {
    facts: &'a Facts,
    solution: &'a Solution,
    hierarchy: Hierarchy,
    heaps: IdVec<Heap, HeapInfo>,
    layouts: Layouts,
    /// The methods that may run, relays included.
    runs: IdVec<Method, bool>,
}

pub(super) fn select(facts: &Facts, solution: &Solution, flavour: Flavour, depths: Depths) -> Selective {
    let mut hierarchy = Hierarchy::new(facts);
    let heaps = describe_heaps(facts, solution.owners(), &mut hierarchy);
    let mut runs = IdVec::filled(false, facts.names.methods.len());
    solution.reachable().iter().chain(facts.relay.iter().map(|row| &row.0)).for_each(|&method| runs[method] = true);
    let coarse = Coarse { facts, solution, hierarchy, heaps, layouts: Layouts::new(facts), runs };

    let mut rules = inputs::of(&coarse, flavour);
    rules.run();
    // One more element of heap context reaches through an object to the parts that it allocates.
    let counts_parts = depths.heap > 1 && flavour != Flavour::CallSite;
    let complete = complete(&coarse, &rules, &coarse.filled_by_context(&rules, counts_parts), flavour, depths);

    let mut policy = Selective {
        full: flavour.policy(depths),
        depths: IdVec::filled(0, facts.names.methods.len()),
        has_heap_context: IdVec::filled(false, coarse.heaps.len()),
        identities: IdVec::filled(Identity::Own, coarse.heaps.len()),
        handed: if flavour == Flavour::CallSite { depths.context } else { 0 },
    };
    complete.keeps.iter().for_each(|&(method, depth)| policy.depths[method] = policy.depths[method].max(depth));
    complete.has_heap_context.iter().for_each(|&(heap,)| policy.has_heap_context[heap] = true);
    if flavour == Flavour::Object {
        let containers: FxHashSet<_> = rules.container.iter().map(|row| row.0).collect();
        for (heap, info) in coarse.heaps.iter().filter(|(heap, info)| info.shared || !containers.contains(heap)) {
            policy.identities[heap] = Identity::Type(info.ty);
        }
        budget::fit(&coarse, &rules, &mut policy);
    }
    policy
}

impl Coarse<'_> {
    /// The objects whose instances may hold different things.
    ///
    /// An object that holds only what its own class allocates is none: those parts have it as their heap context, and
    /// not the object that made it. So a hash map needs no heap context, while its nodes do.
    fn filled_by_context(&self, rules: &SelectionRules, counts_parts: bool) -> IdVec<Heap, bool> {
        let mut is_filled = IdVec::filled(false, self.heaps.len());
        rules.conduit.iter().for_each(|&(heap,)| is_filled[heap] = true);
        let mut verdicts = FxHashMap::default();
        let mut has_foreign = |values: SetId, ty| {
            let is_part = |&value: &Heap| match self.heaps[value].allocating_class {
                ContextElement::Type(class) => self.hierarchy.supertypes(ty).binary_search(&class).is_ok(),
                _ => false,
            };
            *verdicts.entry((values, ty)).or_insert_with(|| !self.solution.set(values).iter().all(is_part))
        };
        let knows_classes = !self.facts.method_owner.is_empty();
        for &(bases, values) in &rules.feeds {
            for heap in self.solution.set(bases).iter().map(|&cell| self.layouts.object_of(cell)) {
                is_filled[heap] =
                    is_filled[heap] || counts_parts || !knows_classes || has_foreign(values, self.heaps[heap].ty);
            }
        }
        is_filled
    }
}

fn complete(
    coarse: &Coarse,
    selection: &SelectionRules,
    is_filled: &IdVec<Heap, bool>,
    flavour: Flavour,
    depths: Depths,
) -> DepthRules {
    let (whole, of_heap) = (depths.context as u8, depths.heap as u8);
    let selected: FxHashSet<_> = selection.selected.iter().map(|row| row.0).collect();
    // The solution does not say which relay a call runs, so every such call keeps whole contexts.
    let reflective = coarse.facts.reflective_call.iter().map(|row| row.3).filter(|&method| coarse.runs[method]);
    let whole_methods = selected.iter().copied().chain(reflective).chain(coarse.facts.relay.iter().map(|row| row.0));
    let allocations = selection.alloc.iter().filter(|&&(_, heap, _)| of_heap > 0 && !coarse.heaps[heap].shared);

    let mut rules = DepthRules::default();
    rules.inherits.clone_from(&selection.inherits);
    rules.keeps = whole_methods.map(|method| (method, whole)).collect();
    rules.allocates = allocations.map(|&(_, heap, method)| (method, heap, of_heap)).collect();
    let varying = rules.allocates.iter().filter(|&&(method, heap, _)| is_filled[heap] && selected.contains(&method));
    rules.has_heap_context = varying.map(|&(_, heap, _)| (heap,)).collect();
    if flavour == Flavour::Type {
        let element = |(cell, info): (Heap, &HeapInfo)| (coarse.layouts.object_of(cell), info.allocating_class);
        rules.element = coarse.heaps.iter().map(element).collect();
    }
    rules.run();
    rules
}
