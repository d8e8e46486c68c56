//! The call graph and the reachable methods, without contexts and without stand-ins.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Derived;
use crate::engine::{Context, Domain};
use crate::facts::{IdVec, Method, Site};

impl Derived {
    /// The facts' own reachable methods, sorted.
    pub fn reachable_methods(&self, domain: &Domain) -> Vec<Method> {
        let mut is_reachable: IdVec<Method, _> = IdVec::filled(false, domain.program.method_count);
        self.reachable.iter().for_each(|&(_, method)| is_reachable[method] = true);
        let own = is_reachable.iter().take_while(|&(method, _)| method < domain.program.root);
        own.filter_map(|(method, &is_reachable)| is_reachable.then_some(method)).collect()
    }

    /// What each forwarder calls in each of its contexts.
    pub(super) fn forwarded<T>(
        &self,
        domain: &Domain,
        callee: impl Fn(Context, Method) -> T,
    ) -> FxHashMap<Context, Vec<T>> {
        let mut forwarded: FxHashMap<Context, Vec<T>> = FxHashMap::default();
        for &(batch, site, callee_ctx, method) in &self.calls {
            if domain.program.is_stand_in_site(site) {
                forwarded.entry(batch).or_default().push(callee(callee_ctx, method));
            }
        }
        forwarded
    }

    /// The distinct pairs of a site and a callee, sorted.
    pub fn call_edges(&self, domain: &Domain) -> Vec<(Site, Method)> {
        // Many batches have the same callees, and a site needs each such list only once.
        let mut lists: FxHashMap<Vec<Method>, usize> = FxHashMap::default();
        let number = |(batch, mut callees): (Context, Vec<Method>)| {
            callees.sort_unstable();
            callees.dedup();
            let next = lists.len();
            (batch, *lists.entry(callees).or_insert(next))
        };
        let list_of: FxHashMap<_, _> = self.forwarded(domain, |_, method| method).into_iter().map(number).collect();
        let callees_of: FxHashMap<_, _> = lists.iter().map(|(callees, &list)| (list, callees)).collect();

        let (mut edges, mut expanded) = (FxHashSet::default(), FxHashSet::default());
        for &(_, site, callee_ctx, callee) in self.calls.iter().filter(|call| !domain.program.is_stand_in_site(call.1))
        {
            if !domain.program.is_stand_in(callee) {
                edges.insert((site, callee));
            } else if let Some(list) = list_of.get(&callee_ctx).filter(|&&list| expanded.insert((site, list))) {
                edges.extend(callees_of[list].iter().map(|&callee| (site, callee)));
            }
        }
        let mut edges: Vec<_> = edges.into_iter().collect();
        edges.sort_unstable();
        edges
    }
}
