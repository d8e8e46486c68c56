//! The contexts of taint: whole strings of calls, for as many of them as a budget allows.
//!
//! Handlers share helpers and services, often on one receiver, so only call sites tell them apart. The strings are
//! unfolded from a call graph beforehand, the shortest first. A call that is left over keeps just its own site, or none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::ContextPolicy;
use crate::facts::{Heap, IdVec, Method, Names, Site};
use crate::groups::grouped;
use crate::solution::{CallingContext, ContextElement};

/// A method that holds no label waits this many calls longer for its contexts. It may still make containers.
const WAIT_WITHOUT_LABELS: u32 = 2;

/// Each string is one element, a site of its own, so that its length is not limited.
pub struct CallStrings(FxHashMap<(CallingContext, Site), CallingContext>);

/// What a context of a method costs, and whether it holds labels.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub variables: usize,
    pub has_labels: bool,
}

impl CallStrings {
    /// Makes contexts with `budget` variables in all, and names them in `sites`.
    pub fn unfold(
        call_graph: &[(Method, Site, Method)],
        weights: &IdVec<Method, Weight>,
        mut budget: usize,
        sites: &mut Names<Site>,
    ) -> CallStrings {
        let callees = grouped(call_graph.iter().map(|&(_, site, callee)| (site, callee)));
        let callers = grouped(call_graph.iter().map(|&(_, site, callee)| (callee, site)));
        let mut calls: Vec<_> = call_graph.iter().map(|&(caller, site, _)| (caller, site)).collect();
        calls.dedup();
        // By name, so that the order of the facts does not decide which strings the budget covers.
        calls.sort_by_key(|&(_, site)| &sites[site]);
        let describe = |&(_, site): &(Method, Site)| {
            let callees = callees.of(&site);
            let cost: usize = callees.iter().map(|&callee| weights[callee].variables + 1).sum();
            let wait = if callees.iter().any(|&callee| weights[callee].has_labels) { 0 } else { WAIT_WITHOUT_LABELS };
            (cost, wait, u32::from(callees.iter().any(|callee| callers.of(callee).len() > 1)))
        };
        let described: Vec<_> = calls.iter().map(describe).collect();
        let calls_of = grouped(calls.iter().enumerate().map(|(call, &(caller, _))| (caller, call)));
        // Only a call of a method with several callers tells anything apart, so only those count as length.
        let candidate = |ctx, length: u32, call: usize| {
            let (cost, wait, counts) = described[call];
            Reverse((length + counts + wait, cost, call, ctx, length + counts))
        };

        let first = (0..calls.len()).filter(|&call| described[call].2 == 1);
        let mut pending: BinaryHeap<_> = first.map(|call| candidate(CallingContext::EMPTY, 0, call)).collect();
        // `ends` has the last call of each string that counts, with its context. All recursion goes through such a call.
        let (mut strings, mut ends) = (FxHashMap::default(), FxHashMap::<_, (CallingContext, Site)>::default());
        while let Some(Reverse((_, cost, call, ctx, length))) = pending.pop() {
            let site = calls[call].1;
            let mut earlier = std::iter::successors(ends.get(&ctx), |(before, _)| ends.get(before));
            if cost > budget || strings.contains_key(&(ctx, site)) {
                continue;
            }
            // Recursion goes back to the context that the site had the first time.
            if let Some(first_time) = earlier.find(|end| end.1 == site) {
                strings.insert((ctx, site), strings[first_time]);
                continue;
            }
            budget -= cost;
            let name = sites.push_new(&[&format!("<calls {}>", sites.len())]);
            let longer = CallingContext::EMPTY.push(ContextElement::Site(name));
            strings.insert((ctx, site), longer);
            let end = if described[call].2 == 1 { Some((ctx, site)) } else { ends.get(&ctx).copied() };
            ends.extend(end.map(|end| (longer, end)));
            let next = callees.of(&site).iter().flat_map(|callee| calls_of.of(callee));
            pending.extend(next.map(|&call| candidate(longer, length, call)));
        }
        CallStrings(strings)
    }

    /// Whether the call at `site` has a context of its own.
    pub fn keeps_apart(&self, site: Site) -> bool {
        self.0.contains_key(&(CallingContext::EMPTY, site))
    }
}

impl ContextPolicy for CallStrings {
    fn record(&self, ctx: CallingContext, _: Heap) -> CallingContext {
        ctx
    }

    fn merge_static(&self, ctx: CallingContext, site: Site, _: Method) -> CallingContext {
        self.merge_caller(ctx, site)
    }

    fn merge_caller(&self, ctx: CallingContext, site: Site) -> CallingContext {
        self.0.get(&(ctx, site)).or_else(|| self.0.get(&(CallingContext::EMPTY, site))).copied().unwrap_or_default()
    }

    fn looks_at_receiver(&self, _: Method) -> bool {
        false
    }
}
