//! The places where a solution knows that it may miss something.

use rustc_hash::FxHashMap;

use crate::facts::{Facts, IdVec, Method, Signature, Site, Type};
use crate::program::Program;
use crate::solution::{SetId, Solution, Unresolved};

/// `selectors` holds the solver's signature for each VCall row of the facts.
pub fn find(
    solution: &Solution,
    facts: &Facts,
    program: &Program,
    selectors: &[Signature],
    has_points_to: bool,
) -> Vec<Unresolved> {
    let names = &facts.names;
    let mut is_reachable: IdVec<Method, _> = IdVec::filled(false, names.methods.len());
    solution.reachable().iter().for_each(|&method| is_reachable[method] = true);
    let mut has_callee: IdVec<Site, _> = IdVec::filled(false, names.sites.len());
    solution.call_graph().iter().for_each(|&(_, site, _)| has_callee[site] = true);

    let mut rows = Vec::new();
    let mut add = |site, method, kind: &str, detail| rows.push(Unresolved { site, method, kind: kind.into(), detail });
    let no_receiver = |callee: &str| format!("no object reaches the receiver of {callee}");

    let mut lacking = FxHashMap::default();
    for (&(base, signature, site, method), &selector) in facts.vcall.iter().zip(selectors) {
        if !is_reachable[method] {
            continue;
        }
        let (signature, receivers) = (&names[signature], solution.set_of(base));
        let first_lacking = || first_type_without_method(solution, facts, program, receivers, selector);
        if has_points_to && solution.set(receivers).is_empty() {
            add(Some(site), method, "no-receiver", no_receiver(signature));
        } else if let Some(ty) = *lacking.entry((receivers, selector)).or_insert_with(first_lacking) {
            add(Some(site), method, "no-target", format!("{} has no method {signature}", &names[ty]));
        } else if !has_callee[site] {
            add(Some(site), method, "no-target", format!("no receiver has a method {signature}"));
        }
    }
    for &(_, target, site, method) in &facts.special_call {
        if is_reachable[method] && !has_callee[site] {
            add(Some(site), method, "no-receiver", no_receiver(&names[target]));
        }
    }
    for &(site, method, kind, detail) in facts.gap.iter().filter(|gap| is_reachable[gap.1]) {
        add(Some(site), method, &names[kind], names[detail].into());
    }
    for &(method,) in facts.untranslated.iter().filter(|row| is_reachable[row.0]) {
        add(None, method, "untranslated", "the facts leave out the body of this method".into());
    }
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// The first type by name, among those of `receivers`, that fits the call but has no method for it.
fn first_type_without_method(
    solution: &Solution,
    facts: &Facts,
    program: &Program,
    receivers: SetId,
    selector: Signature,
) -> Option<Type> {
    let mut failures = program.dispatch.failures(selector);
    failures.retain(|&ty| ty < program.hierarchy.untyped);
    if failures.is_empty() {
        return None;
    }
    failures.sort_unstable();
    let types = solution.set(receivers).iter().map(|&heap| program.heaps[heap].ty);
    types.filter(|ty| failures.binary_search(ty).is_ok()).min_by_key(|&ty| &facts.names[ty])
}
