//! The figures by which solutions are compared. No row is listed to count it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Facts, IdVec, Method, Site};
use crate::program::{Program, Subtyping};
use crate::solution::{Counts, SetId, Solution};

pub fn count(solution: &Solution, facts: &Facts, program: &Program, edges: &[(Site, Method)]) -> Counts {
    let size = |set: SetId| solution.set(set).len() as u64;

    // Under unification many objects share one table of fields.
    let mut table_sizes = FxHashMap::default();
    let table_size = |heap| match solution.fields(heap) {
        [] => 0,
        table => *table_sizes.entry(table.as_ptr()).or_insert_with(|| table.iter().map(|&(_, set)| size(set)).sum()),
    };

    let mut is_virtual: IdVec<Site, _> = IdVec::filled(false, facts.names.sites.len());
    facts.vcall.iter().for_each(|&(_, _, site, _)| is_virtual[site] = true);
    let is_polymorphic = |of_site: &&[(Site, Method)]| of_site.len() > 1 && is_virtual[of_site[0].0];

    let mut verdicts = FxHashMap::default();
    let mut may_fail = |from, ty| {
        *verdicts.entry((solution.set_of(from), ty)).or_insert_with(|| {
            let is_instance = |&heap| program.hierarchy.is_subtype(program.heaps[heap].ty, ty) == Subtyping::Yes;
            !solution.points_to(from).iter().all(is_instance)
        })
    };
    let failing_casts: FxHashSet<_> = facts.cast.iter().filter(|&&(_, from, ty)| may_fail(from, ty)).collect();

    Counts {
        reachable_methods: solution.reachable().len() as u64,
        call_edges: edges.len() as u64,
        var_points_to: facts.names.vars.ids().map(|var| size(solution.set_of(var))).sum(),
        field_points_to: facts.names.heaps.ids().map(table_size).sum(),
        polymorphic_calls: edges.chunk_by(|a, b| a.0 == b.0).filter(is_polymorphic).count() as u64,
        may_fail_casts: failing_casts.len() as u64,
    }
}
