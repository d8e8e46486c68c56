//! The variables and calls on which two solutions of the same facts differ.

use rustc_hash::FxHashMap;

use crate::facts::{Facts, Heap, Method, Site, Var};
use crate::groups::grouped;
use crate::output::{Extent, Scope};
use crate::solution::Solution;

/// What only the first solution finds for something, and what only the second does. Both are sorted by name.
pub type Difference<T> = std::sync::Arc<[Vec<T>; 2]>;

/// Where two solutions differ, sorted by name.
#[derive(Debug)]
pub struct Differences {
    /// The variables with different objects.
    pub vars: Vec<(Var, Difference<Heap>)>,
    /// The calls with different targets.
    pub calls: Vec<(Site, Difference<Method>)>,
    /// Whether the scope left out the libraries' variables and calls.
    pub leaves_out_libraries: bool,
}

impl Differences {
    /// Compares the calls in `scope`, and its variables too if `with_vars` is set.
    pub fn find(facts: &Facts, solutions: [&Solution; 2], scope: Scope, with_vars: bool) -> Differences {
        let names = &facts.names;
        let extent = Extent::new(facts, solutions[0], scope);
        let mut by_sets = FxHashMap::default();
        let mut vars = Vec::new();
        for var in names.vars.ids().filter(|&var| with_vars && extent.has_var(var)) {
            let compare = || difference(solutions.map(|solution| solution.points_to(var)), |heap| &names[heap]);
            let found = by_sets.entry(solutions.map(|solution| solution.set_of(var))).or_insert_with(compare);
            vars.extend(found.clone().map(|found| (var, found)));
        }
        vars.sort_unstable_by_key(|&(var, _)| &names[var]);

        let callees = solutions.map(|solution| {
            let edges = solution.call_graph().iter().filter(|&&(caller, _, callee)| extent.has_call(caller, callee));
            let mut edges: Vec<_> = edges.map(|&(_, site, callee)| (site, callee)).collect();
            edges.sort_unstable();
            edges.dedup();
            grouped(edges.into_iter())
        });
        let compare = |site| difference(callees.each_ref().map(|callees| callees.of(&site)), |method| &names[method]);
        let mut calls: Vec<_> = names.sites.ids().filter_map(|site| Some((site, compare(site)?))).collect();
        calls.sort_unstable_by_key(|&(site, _)| &names[site]);
        Differences { vars, calls, leaves_out_libraries: extent.is_partial() }
    }
}

/// Compares two sets that are sorted by id.
fn difference<'a, T: Ord + Copy>([first, second]: [&[T]; 2], name: impl Fn(T) -> &'a str) -> Option<Difference<T>> {
    let only_in = |(set, other): (&[T], &[T])| {
        let mut only: Vec<T> = set.iter().copied().filter(|member| other.binary_search(member).is_err()).collect();
        only.sort_unstable_by_key(|&member| name(member));
        only
    };
    (first != second).then(|| [(first, second), (second, first)].map(only_in).into())
}
