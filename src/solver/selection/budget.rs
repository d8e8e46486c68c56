//! Keeps a selective object-sensitive analysis affordable, by giving up the contexts that cost most for least.
//!
//! The cost of an object is its number of heap contexts times the size of the selected methods that run in them, and
//! `worth.rs` says what it gains. All sums are of integers, so the order of the facts changes nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Coarse;
use super::worth::{most, worth};
use crate::facts::{Heap, IdVec, Method, Type};
use crate::groups::grouped;
use crate::rules::selection::SelectionRules;
use crate::rules::selective::{Identity, Selective};
use crate::solution::SetId;
use crate::walk::reach;

/// The work that contexts may add: this many times the work without them, and at least what takes a few seconds.
const TIMES_COARSE: u64 = 4;
const AFFORDABLE: u64 = 1_800_000;
/// Beyond this work in all, a solve takes gigabytes. Contexts then get what is left, or else a token amount.
const MOST_WORK: u64 = 3_400_000;
const TOKEN: u64 = 400_000;
/// A set of this size costs as much again as its variable.
const OBJECTS_PER_UNIT: usize = 1000;
/// Contexts that reach a static method by different callers overlap, so their sum is cut off here.
const MOST_STATIC_CONTEXTS: u64 = 100;

/// The steps by which the objects of a type are given up, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    HeapContexts,
    AllButType,
    All,
}

pub(super) fn fit(coarse: &Coarse, rules: &SelectionRules, policy: &mut Selective) {
    let sizes = method_sizes(coarse, rules);
    let work = work_per_object(coarse, rules, &sizes, policy);
    let copies = heap_contexts(coarse, rules, policy);
    let mut objects: Vec<_> = coarse.facts.names.heaps.ids().filter(|&heap| work[heap] > 0).collect();
    objects.sort_unstable_by_key(|&heap| coarse.heaps[heap].ty);
    // The work on the objects of each type before each loss, and after the last.
    let costs = |heaps: &[Heap]| {
        let (own, typed): (Vec<Heap>, _) = heaps.iter().partition(|&&heap| policy.identities[heap] == Identity::Own);
        let with_own =
            |cost: &dyn Fn(Heap) -> u64| most(&typed, &work) + own.iter().map(|&heap| cost(heap)).sum::<u64>();
        [with_own(&|heap| copies[heap] * work[heap]), with_own(&|heap| work[heap]), most(heaps, &work), 0]
    };
    let of_types = objects.chunk_by(|&a, &b| coarse.heaps[a].ty == coarse.heaps[b].ty);
    let of_types: Vec<_> = of_types.map(|heaps| (heaps, costs(heaps))).collect();

    let without_contexts: u64 = sizes.iter().map(|(_, size)| size).sum();
    let left = MOST_WORK.saturating_sub(without_contexts).max(TOKEN);
    let budget = (without_contexts * TIMES_COARSE).max(AFFORDABLE).min(left);
    let Some(mut excess) = of_types.iter().map(|(_, costs)| costs[0]).sum::<u64>().checked_sub(budget) else { return };
    // One reflective call may run every relay, so their contexts would multiply whatever is left.
    coarse.facts.relay.iter().for_each(|&(relay,)| policy.depths[relay] = 0);

    let worth = worth(coarse, rules, &work, policy);
    let mut steps = Vec::new();
    for (heaps, left) in of_types {
        let name = heaps.iter().map(|&heap| &coarse.facts.names[heap]).min();
        for (loss, left) in [Loss::HeapContexts, Loss::AllButType, Loss::All].into_iter().zip(left.windows(2)) {
            let priority = std::cmp::Reverse((u128::from(left[0]) << 24) / u128::from(most(heaps, &worth).max(1)));
            steps.push(((priority, loss, name), left[0] - left[1], heaps));
        }
    }
    steps.sort_unstable_by_key(|step| step.0);
    for ((_, loss, _), saved, heaps) in steps {
        for &heap in heaps {
            match loss {
                Loss::HeapContexts => policy.has_heap_context[heap] = false,
                Loss::AllButType => policy.identities[heap] = Identity::Type(coarse.heaps[heap].ty),
                Loss::All => policy.identities[heap] = Identity::None,
            }
        }
        let Some(rest) = excess.checked_sub(saved) else { return };
        excess = rest;
    }
}

/// The work on one context of each method: its telling variables, and its calls.
fn method_sizes(Coarse { facts, solution, .. }: &Coarse, rules: &SelectionRules) -> IdVec<Method, u64> {
    let mut objects = IdVec::filled(0, facts.names.methods.len());
    for &(var,) in &rules.tells {
        if let Some(method) = solution.owners().of_var(var).method() {
            objects[method] += OBJECTS_PER_UNIT + solution.points_to(var).len();
        }
    }
    solution
        .call_graph()
        .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
        .for_each(|site| objects[site[0].0] += OBJECTS_PER_UNIT);
    objects.iter().map(|(_, objects)| (objects / OBJECTS_PER_UNIT) as u64).collect()
}

/// The work on one context of each object: that of the selected methods which it receives, and of the static methods
/// which take their contexts from those.
fn work_per_object(
    coarse: &Coarse,
    rules: &SelectionRules,
    sizes: &IdVec<Method, u64>,
    policy: &Selective,
) -> IdVec<Heap, u64> {
    let is_selected = |method: Method| policy.depths[method] > 0;
    let heirs = grouped(rules.inherits.iter().filter(|row| is_selected(row.2)).map(|row| (row.0, row.2)));
    let selected = coarse.facts.this_var.iter().filter(|row| is_selected(row.0));
    let mut selected: Vec<_> = selected.map(|&(method, this)| (coarse.solution.set_of(this), method)).collect();
    selected.sort_unstable();
    selected.dedup();
    let of_receivers = selected.chunk_by(|a, b| a.0 == b.0).map(|rows| {
        let methods = reach(rows.iter().map(|row| row.1), |method| heirs.of(&method).iter().copied());
        (rows[0].0, methods.into_iter().map(|method| sizes[method]).sum::<u64>())
    });
    let mut work = IdVec::filled(0, coarse.heaps.len());
    for (receivers, size) in of_receivers {
        coarse.solution.set(receivers).iter().for_each(|&heap| work[heap] += size);
    }
    work
}

/// How many heap contexts each object may get: one for each receiver of the method that allocates it.
fn heap_contexts(coarse: &Coarse, rules: &SelectionRules, policy: &Selective) -> IdVec<Heap, u64> {
    const STATIC_CALLS_FOLLOWED: usize = 3;
    let mut counts = FxHashMap::default();
    let mut count = |receivers: SetId| {
        let element = |&heap: &Heap| match policy.identities[heap] {
            Identity::Type(ty) => Err::<Heap, Type>(ty),
            _ => Ok(heap),
        };
        let distinct = || coarse.solution.set(receivers).iter().map(element).collect::<FxHashSet<_>>().len() as u64;
        *counts.entry(receivers).or_insert_with(distinct)
    };
    let mut contexts = IdVec::filled(0, policy.depths.len());
    for &(method, this) in coarse.facts.this_var.iter().filter(|row| policy.depths[row.0] > 0) {
        contexts[method] = count(coarse.solution.set_of(this)).max(contexts[method]);
    }
    let calls: FxHashSet<_> = rules.inherits.iter().map(|&(caller, _, callee, _)| (caller, callee)).collect();
    for _ in 0..STATIC_CALLS_FOLLOWED {
        let mut sums: FxHashMap<Method, u64> = FxHashMap::default();
        calls.iter().for_each(|&(caller, callee)| *sums.entry(callee).or_default() += contexts[caller]);
        sums.into_iter().for_each(|(callee, sum)| contexts[callee] = sum.min(MOST_STATIC_CONTEXTS));
    }
    let mut copies = IdVec::filled(1, coarse.heaps.len());
    for &(_, heap, method) in rules.alloc.iter().filter(|row| policy.has_heap_context[row.1]) {
        copies[heap] = contexts[method].max(copies[heap]);
    }
    copies
}
