//! The rows that `rules/selection.rs` starts from.

use rustc_hash::FxHashSet;

use super::{Coarse, Flavour};
use crate::facts::{Heap, Var};
use crate::groups::grouped;
use crate::rules::selection::SelectionRules;
use crate::solution::SetId;

/// People read the application's small sets, so there objects of one type are worth telling apart too.
const LARGEST_READ_SET: usize = 16;

pub(super) fn of(coarse: &Coarse, flavour: Flavour) -> SelectionRules {
    let mut rules = SelectionRules::default();
    add_sets(coarse, &mut rules);
    add_statements(coarse, &mut rules);
    add_calls(coarse, flavour, &mut rules);
    rules
}

fn add_sets(coarse: &Coarse, rules: &mut SelectionRules) {
    let Coarse { facts, solution, heaps, layouts, hierarchy, .. } = coarse;
    let filled = facts.names.vars.ids().filter(|&var| !solution.points_to(var).is_empty());
    rules.set_of = filled.map(|var| (var, solution.set_of(var))).collect();
    for cell in facts.names.heaps.ids() {
        rules.holds.extend(solution.fields(cell).iter().map(|&(_, set)| (layouts.object_of(cell), set)));
    }

    let own_methods = facts.application_methods();
    let is_own = |var| solution.owners().of_var(var).method().is_none_or(|method| own_methods.contains(&method));
    let read = rules.set_of.iter().filter(|&&(var, _)| facts.application_type.is_empty() || is_own(var));
    let read: FxHashSet<SetId> = read.map(|row| row.1).collect();

    let sets = rules.set_of.iter().map(|row| row.1).chain(rules.holds.iter().map(|row| row.1));
    for set in sets.collect::<FxHashSet<_>>() {
        let members = solution.set(set);
        let is_other_kind =
            |&heap: &Heap| heaps[heap].ty != heaps[members[0]].ty || heaps[heap].ty == hierarchy.untyped;
        let is_read = members.len() <= LARGEST_READ_SET && read.contains(&set);
        if members.len() > 1 && (is_read || members.iter().any(is_other_kind)) {
            rules.mixed.push((set,));
        } else {
            rules.member.extend(members.iter().map(|&cell| (set, layouts.object_of(cell))));
        }
    }
}

fn add_statements(Coarse { facts, solution, runs, .. }: &Coarse, rules: &mut SelectionRules) {
    let is_filled = |var: Var| !solution.points_to(var).is_empty();
    let method_of = |var| solution.owners().of_var(var).method();
    rules.parameter = facts.formal_arg.iter().map(|row| (row.2,)).filter(|row| is_filled(row.0)).collect();
    rules.receiver = facts.this_var.iter().map(|row| (row.1,)).filter(|row| is_filled(row.0)).collect();
    rules.returns = facts.formal_return.iter().copied().filter(|row| is_filled(row.1)).collect();

    let steps = (facts.moves.iter().chain(&facts.array_load).map(|row| (row.1, row.0)))
        .chain(facts.cast.iter().chain(&facts.filter).map(|row| (row.1, row.0)))
        .chain(facts.load.iter().map(|row| (row.1, row.0)))
        .chain(facts.field_address.iter().map(|row| (row.1, row.0)))
        .chain(facts.reflect.iter().map(|row| (row.1, row.0)));
    rules.step = steps.filter(|row| is_filled(row.1)).collect();
    let narrowing = facts.cast.iter().filter(|row| solution.set_of(row.0) != solution.set_of(row.1));
    rules.narrowed = narrowing.map(|row| (row.1,)).collect();
    let stores = facts.store.iter().map(|row| (row.0, row.2)).chain(facts.array_store.iter().copied());
    let stores = stores.filter(|&(base, from)| is_filled(base) && is_filled(from));
    rules.store = stores.filter_map(|(base, from)| Some((base, from, method_of(base)?))).collect();
    let allocations =
        facts.alloc.iter().filter_map(|&(var, heap, method)| Some((var, heap, method.or(method_of(var))?)));
    rules.alloc = allocations.filter(|row| runs[row.2]).collect();
}

fn add_calls(Coarse { facts, solution, runs, heaps, .. }: &Coarse, flavour: Flavour, rules: &mut SelectionRules) {
    let is_filled = |var: Var| !solution.points_to(var).is_empty();
    rules.call = solution.call_graph().iter().map(|&(_, site, callee)| (site, callee)).collect();
    rules.argument = facts.actual_arg.iter().map(|row| (row.0, row.2)).filter(|row| is_filled(row.1)).collect();
    rules.result = facts.actual_return.iter().copied().filter(|row| is_filled(row.1)).collect();
    let virtual_calls = facts.vcall.iter().map(|row| (row.2, row.0, row.3)).filter(|row| is_filled(row.1));
    rules.dispatches = virtual_calls.clone().map(|row| (row.0,)).collect();
    let special_calls = facts.special_call.iter().map(|row| (row.2, row.0, row.3)).filter(|row| is_filled(row.1));
    rules.called_on = virtual_calls.chain(special_calls).collect();

    let added = u8::from(flavour == Flavour::CallSite);
    let static_calls = facts.scall.iter().map(|&(callee, site, caller)| (caller, site, callee));
    let others = if flavour == Flavour::CallSite { solution.call_graph() } else { &[] };
    let inheriting = static_calls.filter(|row| runs[row.0]).chain(others.iter().copied());
    rules.inherits = inheriting.map(|(caller, site, callee)| (caller, site, callee, added)).collect();

    let stateless = heaps.iter().filter(|&(heap, info)| !info.shared && solution.fields(heap).is_empty());
    let of_type = grouped(stateless.map(|(heap, info)| (info.ty, heap)));
    for &(ty, _, method) in facts.lookup.iter().filter(|row| runs[row.2]) {
        rules.stateless.extend(of_type.of(&ty).iter().map(|&heap| (method, heap)));
    }
}
