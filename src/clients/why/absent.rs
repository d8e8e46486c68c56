//! Why a pointer does not hold an object: how far the object gets, and the reasons for which it gets no further.

use rustc_hash::FxHashSet;

use super::link::{Cell, Link};
use super::obstacles::MOST_REASONS;
use super::{Chain, Explainer, Pointer, Trail, search};
use crate::clients::Step;
use crate::facts::{Heap, Method};

impl Explainer<'_> {
    /// Where the trail from `heap` to `pointer` ends, or `None` if it does point to that.
    pub fn not_points_to(&self, pointer: impl Into<Pointer>, heap: Heap) -> Option<Trail> {
        let (graph, target) = (&self.graph, pointer.into().cell());
        let held = graph.held(target)?;
        if held.binary_search(&heap).is_ok() {
            return None;
        }
        let owner = |var| graph.solution.owners().of_var(var).method();
        let because_of = |method: Method, first: Step| {
            self.not_reachable(method).map(|trail| Trail { reasons: [vec![first], trail.reasons].concat(), ..trail })
        };
        if let Cell::Var(_, var) = target
            && let Some(method) = owner(var).filter(|_| held.is_empty())
            && !graph.runs(method)
        {
            let statement = format!("its method {} is unreachable", self.method(method));
            return because_of(method, Step { statement, place: self.positions.of_names.of_var(var) });
        }
        let allocators = self.positions.allocations(heap).iter().map(|&var| owner(var).filter(|&it| !graph.runs(it)));
        let unreachable = allocators.collect::<Option<Vec<_>>>().unwrap_or_default();
        if let Some(method) = unreachable.into_iter().min_by_key(|&method| &graph.facts.names[method]) {
            let statement = format!("the object is never allocated, as {} is unreachable", self.method(method));
            return because_of(method, Step { statement, place: self.positions.of_names.of_heap(heap) });
        }

        if let Some(trail) = self.out_of_order(target, heap) {
            return Some(trail);
        }
        let (stops, gaps) = self.stops(target, heap);
        let passages = stops.first().and_then(|stop| self.passages(stop.holder, heap)).unwrap_or_default();
        let mut reasons: Vec<_> = stops.into_iter().flat_map(|stop| stop.reasons).collect();
        if reasons.is_empty() {
            reasons.extend(self.sources(target));
            reasons.extend(gaps.into_iter().take(MOST_REASONS));
        }
        let mut seen = FxHashSet::default();
        reasons.retain(|reason| seen.insert(reason.clone()));
        Some(Trail { chain: Chain { hops: self.describe(&passages) }, reasons })
    }

    /// The chain that there would be if the order of the statements did not count.
    fn out_of_order(&self, target: Cell, heap: Heap) -> Option<Trail> {
        let passages = self.graph.is_refined().then(|| search::chain(&self.graph, target, heap))??;
        let statement = "these statements would take it there in another order; in theirs it is overwritten on the way, \
                         or comes too late";
        let reasons = vec![Step { statement: statement.into(), place: None }];
        Some(Trail { chain: Chain { hops: self.describe(&passages) }, reasons })
    }

    /// What there is to say where the object comes nowhere near.
    fn sources(&self, target: Cell) -> Vec<Step> {
        let mut reasons =
            vec![Step { statement: "no statements were found that lead from the object to it".into(), place: None }];
        let mut links = self.links(target);
        links.retain(|link| self.graph.held(link.from).is_none_or(|held| !held.is_empty()));
        let source = |link: &Link| self.reason(link.statement, "gives it other objects".into());
        match target {
            Cell::Var(_, var) if self.graph.solution.points_to(var).is_empty() => reasons.extend(self.why_empty(var)),
            _ => reasons.extend(links.iter().take(MOST_REASONS).map(source)),
        }
        reasons
    }
}
