//! What an object's contexts may gain, judged from the context-insensitive solution.
//!
//! A collection mixes the whole program's types, and a syntax tree only its own. A widget may hold as many types as a
//! collection, but few callers cast what it returns. So both count: the variety that it holds, and the demand for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Coarse;
use crate::facts::{Heap, IdVec, Type};
use crate::groups::grouped;
use crate::rules::selection::SelectionRules;
use crate::rules::selective::Selective;
use crate::solution::SetId;

pub(super) fn worth(
    coarse: &Coarse,
    rules: &SelectionRules,
    work: &IdVec<Heap, u64>,
    policy: &Selective,
) -> IdVec<Heap, u64> {
    // The two partly measure the same, so their product is damped, to the power of three quarters.
    let damped = |product: u64| u128::from(product).saturating_pow(3).isqrt().isqrt() as u64;
    let demand = demand(coarse, rules, policy);
    variety(coarse, rules, work).iter().map(|(heap, variety)| damped(variety * (1 + demand[heap]))).collect()
}

pub(super) fn most(heaps: &[Heap], figures: &IdVec<Heap, u64>) -> u64 {
    heaps.iter().map(|&heap| figures[heap]).max().unwrap_or(0)
}

fn types_in(coarse: &Coarse, set: SetId) -> FxHashSet<Type> {
    coarse.solution.set(set).iter().map(|&heap| coarse.heaps[heap].ty).collect()
}

/// The most types in a field of each object, or a share of the variety of an object that it holds.
fn variety(coarse: &Coarse, rules: &SelectionRules, work: &IdVec<Heap, u64>) -> IdVec<Heap, u64> {
    const LEVELS: usize = 4;
    const SHARE: u64 = 3;
    let mut variety = IdVec::filled(0, coarse.heaps.len());
    let mut types = FxHashMap::default();
    for &(heap, set) in &rules.holds {
        variety[heap] = (*types.entry(set).or_insert_with(|| types_in(coarse, set).len() as u64)).max(variety[heap]);
    }
    for _ in 0..LEVELS {
        let (below, mut best) = (variety.clone(), FxHashMap::default());
        for &(heap, set) in &rules.holds {
            let most = || coarse.solution.set(set).iter().map(|&held| below[held]).max().unwrap_or(0);
            // An object without methods, such as an array, is only the way to what it holds.
            let share = if work[heap] == 0 { 1 } else { SHARE };
            variety[heap] = (*best.entry(set).or_insert_with(most) / share).max(variety[heap]);
        }
    }
    variety
}

/// How many calls ask an object of the same type for a doubted value. A part, such as a map's node, counts as its maker.
fn demand(coarse: &Coarse, rules: &SelectionRules, policy: &Selective) -> IdVec<Heap, u64> {
    let (mut of_sets, mut of_types) = (FxHashMap::<SetId, u64>::default(), FxHashMap::<Type, u64>::default());
    rules.asks.iter().for_each(|&(_, receivers)| *of_sets.entry(receivers).or_default() += 1);
    for (receivers, calls) in of_sets {
        types_in(coarse, receivers).into_iter().for_each(|ty| *of_types.entry(ty).or_default() += calls);
    }
    let own: IdVec<Heap, u64> = coarse.heaps.iter().map(|(_, info)| *of_types.get(&info.ty).unwrap_or(&0)).collect();

    let receivers = grouped(coarse.facts.this_var.iter().map(|&(method, this)| (method, coarse.solution.set_of(this))));
    let (mut demand, mut best) = (own.clone(), FxHashMap::default());
    for &(_, heap, method) in rules.alloc.iter().filter(|row| policy.has_heap_context[row.1]) {
        for &makers in receivers.of(&method) {
            let of_makers = best.entry(makers).or_insert_with(|| most(coarse.solution.set(makers), &own));
            demand[heap] = demand[heap].max(*of_makers);
        }
    }
    demand
}
