//! Why a method is unreachable: back through the calls that could run it, to the first that is in reachable code.

use std::cell::LazyCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::Starts;
use super::index::calls;
use super::link::{Call, Cell, Target};
use super::obstacles::MOST_REASONS;
use super::spelling::short;
use super::{Explainer, Trail};
use crate::clients::{Places, Step};
use crate::facts::{Facts, Heap, Method, Signature, Site, Type};
use crate::groups::{Groups, grouped};
use crate::program::{Hierarchy, readings};

/// The calls that could run each method, going by names and declared types alone.
pub(super) struct PossibleCalls<'a> {
    facts: &'a Facts,
    hierarchy: Hierarchy,
    by_callee: Groups<Method, Call>,
    by_signature: Groups<Signature, Call>,
    definitions: Groups<Method, (Signature, Type)>,
    owners: Groups<Method, Type>,
    receiver_types: Groups<Site, Type>,
    application: FxHashSet<Type>,
}

impl<'a> PossibleCalls<'a> {
    fn new(facts: &'a Facts) -> Self {
        let signature = |call: Call| {
            if let Target::Virtual { signature, .. } = call.target { Some((signature, call)) } else { None }
        };
        PossibleCalls {
            facts,
            hierarchy: Hierarchy::new(facts),
            by_callee: grouped(calls(facts).filter_map(|call| Some((call.named_callee()?, call)))),
            by_signature: grouped(calls(facts).filter_map(signature)),
            definitions: grouped(facts.lookup.iter().map(|&(ty, signature, method)| (method, (signature, ty)))),
            owners: grouped(facts.method_owner.iter().copied()),
            receiver_types: grouped(facts.receiver_type.iter().copied()),
            application: facts.application_classes(),
        }
    }

    fn is_application(&self, method: Method) -> bool {
        self.application.is_empty() || self.owners.of(&method).iter().any(|class| self.application.contains(class))
    }

    /// The types whose objects may run `method`. A front end gives no Lookup rows for a class that has no objects.
    fn classes(&self, method: Method) -> FxHashSet<Type> {
        let defining =
            self.definitions.of(&method).iter().map(|row| row.1).chain(self.owners.of(&method).iter().copied());
        let mut classes = FxHashSet::default();
        for class in defining {
            if !classes.contains(&class) {
                classes.extend(self.hierarchy.descendants(class).iter().copied());
            }
        }
        classes
    }

    /// Those of the application first, and then by name.
    pub fn calls_of(&self, method: Method) -> Vec<Call> {
        let names = &self.facts.names;
        let mut signatures: Vec<_> = self.definitions.of(&method).iter().map(|row| row.0).collect();
        signatures.extend(readings(&names[method]).filter_map(|(_, signature)| names.signatures.find(signature)));
        signatures.sort_unstable();
        signatures.dedup();
        let (classes, mut answers) = (LazyCell::new(|| self.classes(method)), FxHashMap::default());
        let mut fits = |declared: &Type| {
            let is_one = |class: &Type| self.hierarchy.descendants(*declared).binary_search(class).is_ok();
            *answers.entry(*declared).or_insert_with(|| classes.is_empty() || classes.iter().any(is_one))
        };
        let mut found: Vec<_> =
            signatures.iter().flat_map(|signature| self.by_signature.of(signature)).copied().collect();
        found.retain(|call| self.receiver_types.of(&call.site).iter().all(&mut fits));
        found.extend(self.by_callee.of(&method));
        found.sort_by_cached_key(|call| (!self.is_application(call.method), &names[call.method], &names[call.site]));
        found
    }
}

impl<'a> Explainer<'a> {
    pub(super) fn possible(&self) -> &PossibleCalls<'a> {
        self.possible.get_or_init(|| PossibleCalls::new(self.whole))
    }

    /// Where the trail from the entries to `method` ends, or `None` if it is reachable.
    pub fn not_reachable(&self, method: Method) -> Option<Trail> {
        if self.graph.runs(method) {
            return None;
        }
        let (possible, starts, places) = (self.possible(), Starts::new(self.whole), Places::new(self.whole));
        let name = |method: Method| short(&self.whole.names[method]);
        // For each unreachable method, the one that it could run on the way to `method`.
        let mut onward: FxHashMap<Method, Option<(Method, Step)>> = FxHashMap::from_iter([(method, None)]);
        let (mut pending, mut first_root, mut from_library) = (VecDeque::from([method]), None, None);
        let mut from_application = None;
        while let Some(callee) = pending.pop_front().filter(|_| from_application.is_none()) {
            let calls = possible.calls_of(callee).into_iter().filter(|call| !starts.relays.contains(&call.method));
            let (made, dormant): (Vec<_>, Vec<_>) = calls.partition(|call| self.graph.runs(call.method));
            let stays_near = |caller| possible.is_application(caller) || !possible.is_application(method);
            let dormant = dormant.iter().map(|call| (call.method, "calls", places.of_site(call.site)));
            let initializing = initializers(&starts, callee, self.whole).into_iter();
            let callers = dormant.chain(initializing.map(|caller| (caller, "would start", places.of_method(caller))));
            let callers: Vec<_> = callers.filter(|&(caller, ..)| caller != callee && stays_near(caller)).collect();
            match made.first() {
                Some(call) if stays_near(call.method) => from_application = Some((callee, made)),
                Some(_) if callers.is_empty() => _ = from_library.get_or_insert((callee, made)),
                _ if callers.is_empty() => _ = first_root.get_or_insert(callee),
                _ => {}
            }
            for (caller, verb, place) in callers {
                onward.entry(caller).or_insert_with(|| {
                    pending.push_back(caller);
                    let statement = format!("`{}` {verb} `{}`, but is itself unreachable", name(caller), name(callee));
                    Some((callee, Step { statement, place }))
                });
            }
        }

        let way_from = |end: Method| {
            let mut way: Vec<_> =
                std::iter::successors(onward[&end].as_ref(), |(next, _)| onward[next].as_ref()).collect();
            way.reverse();
            way.into_iter().map(|(_, step)| step.clone()).collect::<Vec<_>>()
        };
        if let Some((callee, made)) = from_application.or(from_library.filter(|_| first_root.is_none())) {
            let chain =
                self.reachable(made[0].method).filter(|_| possible.is_application(made[0].method)).unwrap_or_default();
            return Some(Trail {
                chain,
                reasons: [way_from(callee), self.failed_calls(callee, &made, &places)].concat(),
            });
        }
        let root = first_root.unwrap_or(method);
        let statement = match (first_root, starts.initializer_of.of(&root)) {
            (None, _) => format!("`{}` has no reachable caller: its callers only call each other", name(root)),
            (_, []) => format!("`{}` has no reachable caller, and is no entry", name(root)),
            _ => format!("`{}` does not run, as no reachable method initialises its class", name(root)),
        };
        let reasons = [way_from(root), vec![Step { statement, place: places.of_method(root) }]].concat();
        Some(Trail { reasons, ..Trail::default() })
    }

    /// Why none of these calls in reachable code runs `callee`.
    fn failed_calls(&self, callee: Method, made: &[Call], places: &Places<'_>) -> Vec<Step> {
        let (graph, possible, names) = (&self.graph, self.possible(), &self.whole.names);
        let is_near = |call: &&Call| possible.is_application(call.method) == possible.is_application(made[0].method);
        let shown = if possible.is_application(made[0].method) { MOST_REASONS } else { 1 };
        let mut reasons: Vec<_> =
            made.iter().filter(is_near).take(shown).flat_map(|&call| self.why_not_called(call, callee)).collect();

        let classes = possible.classes(callee);
        let fitting: FxHashSet<Heap> =
            self.whole.heap_type.iter().filter(|row| classes.contains(&row.1)).map(|row| row.0).collect();
        let mut allocations: Vec<_> = self.whole.alloc.iter().filter(|row| fitting.contains(&row.1)).collect();
        let is_dormant = |method: Option<Method>| method.filter(|&method| !graph.runs(method));
        allocations.sort_by_key(|&&(_, heap, method)| (is_dormant(method).is_some(), &names[heap]));
        match (allocations.first(), made[0].base()) {
            (None, _) if let Some(&class) = possible.owners.of(&callee).first() => {
                reasons.push(Step { statement: format!("nothing allocates a `{}`", &names[class]), place: None });
            }
            (Some(&&(_, heap, method)), _) if let Some(method) = is_dormant(method) => {
                let statement = format!(
                    "`{}` would be a receiver, but `{}` is unreachable",
                    short(&names[heap]),
                    short(&names[method])
                );
                reasons.push(Step { statement, place: places.of_heap(heap) });
            }
            (Some(&&(_, heap, _)), Some(base))
                if possible.is_application(made[0].method) && !graph.holds(base, heap) =>
            {
                if let Some(stop) = self.stops(Cell::of(base), heap).0.into_iter().next() {
                    let statement = format!("`{}` would be a receiver, but does not get there", short(&names[heap]));
                    reasons.extend([Step { statement, place: places.of_heap(heap) }].into_iter().chain(stop.reasons));
                }
            }
            _ => {}
        }
        reasons
    }
}

/// The methods that initialise the class of an initialiser, or one of its subclasses.
fn initializers(starts: &Starts, initializer: Method, facts: &Facts) -> Vec<Method> {
    let mut pending = starts.initializer_of.of(&initializer).to_vec();
    let (mut seen, mut methods): (FxHashSet<_>, Vec<Method>) = (pending.iter().copied().collect(), Vec::new());
    while let Some(class) = pending.pop() {
        methods.extend(starts.initialized_by.of(&class));
        pending.extend(starts.children.of(&class).iter().filter(|&&child| seen.insert(child)));
    }
    methods.sort_unstable_by_key(|&method| &facts.names[method]);
    methods
}
