//! `check escape`: whether each allocation stays in its method, escapes to a caller, or escapes globally.

mod outlives;
mod reasons;
mod routes;
#[path = "../../../rules/escape.rs"]
mod rules;

use indicatif::HumanCount;
use rustc_hash::FxHashMap;

use super::by_address::ByAddress;
use super::heap_graph::{HeapGraph, Marks, Node, Set};
use super::id_set::IdSet;
use super::object_types::ObjectTypes;
use super::unknown::{Handover, Seeds, Stance, Unknown, World};
use super::{Finding, Findings, Level, Rule, Step};
use crate::facts::{Facts, Heap, IdVec, Method, Owner, Type, Var};
use crate::groups::{Groups, grouped};
use crate::output::{Extent, Scope};
use crate::query::names::short_name;
use crate::solution::Solution;
use crate::wording::counted;
use reasons::{Reason, Wording};
use routes::{Route, Start, routes};
use rules::EscapeRules;

/// The most objects that a path lists between an allocation and its root.
const LISTED_HOLDERS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Local,
    Caller,
    Global,
}

/// The word for each verdict, in their order, how a message says it, and what it means.
const VERDICTS: [(&str, &str, &str); 3] = [
    ("local", "does not escape", "Nothing can reach the object once its method has ended."),
    ("caller", "escapes to a caller", "The object outlives its method, and no known code shares it with a thread."),
    ("global", "escapes globally", "A static field, another thread or unknown code may reach the object."),
];

/// What the rules ask about objects. The marks only spare them the objects that are known to be global.
struct Heaps<'a> {
    graph: &'a HeapGraph<'a>,
    global: Marks<'a>,
    types: ObjectTypes,
}

impl Heaps<'_> {
    fn is_instance(&self, object: Node, ty: Type) -> bool {
        self.types.is_instance(self.graph.heap(object), ty)
    }
}

struct Escape<'a> {
    facts: &'a Facts,
    solution: &'a Solution,
    extent: Extent<'a>,
    graph: &'a HeapGraph<'a>,
    nodes: Groups<Heap, Node>,
}

/// Roots from the plainest to the least plain, and the way from them to each object.
struct Explanation {
    reasons: Vec<Reason>,
    routes: IdVec<Node, Option<Route>>,
}

/// The reachable allocations of `scope`. Heap contexts keep objects apart if the solution has kept them.
pub fn escape(facts: &Facts, solution: &Solution, scope: Scope, world: World) -> Findings {
    let (plain, with_contexts) = (HeapGraph::new(facts, solution), HeapGraph::with_contexts(facts, solution));
    let graph = with_contexts.as_ref().unwrap_or(&plain);
    let nodes = grouped(graph.nodes().map(|(node, heap)| (heap, node)));
    let escape = Escape { facts, solution, extent: Extent::new(facts, solution, scope), graph, nodes };
    let allocations = escape.allocations();
    let (handed, loose) = handed_to_unknown_code(facts, solution, &plain, world);
    let global = escape.roots(escape.global_reasons(&allocations).chain(handed));
    let mut loose = escape.roots(loose.into_iter());

    let heaps = Heaps { graph, global: graph.marks(), types: ObjectTypes::new(facts) };
    let mut rules = escape.rules();
    rules.heaps.push((ByAddress(&heaps),));
    for &(start, _) in &global {
        match start {
            Start::Object(node) => rules.global.push((node,)),
            Start::Set(set) => rules.global_set.push((set,)),
        }
    }
    rules
        .loose_root
        .extend(loose.iter().filter_map(|row| if let Start::Set(set) = row.0 { Some((set,)) } else { None }));
    rules.run();

    loose.extend(rules.thrown_out.iter().map(|&(node, var)| (Start::Object(node), Reason::Thrown(var))));
    let (why_global, why_loose) = (escape.explain(global), escape.explain(loose));
    let [is_global, is_loose] =
        [&rules.global, &rules.loose].map(|rows| IdSet::of(rows.iter().map(|row| graph.heap(row.0))));
    let returned = IdSet::of(facts.formal_return.iter().map(|row| row.1));
    let exit = |var: Var| if returned.has(var) { Reason::Returned(var) } else { Reason::Parameter(var) };
    let outlives = escape.outlives(&allocations, &rules, &heaps);
    let exits = grouped(outlives.iter().map(|&(method, node, var)| ((graph.heap(node), method), exit(var))));
    let wording = Wording::new(facts, solution);
    let judge = |&(heap, method): &(Heap, Option<Method>)| {
        let exit = method.and_then(|method| exits.of(&(heap, method)).iter().min_by_key(|it| it.order(facts)));
        match exit {
            _ if is_global.has(heap) => (Verdict::Global, escape.path(heap, &why_global, &wording)),
            Some(&Reason::Returned(var)) if solution.points_to(var).binary_search(&heap).is_err() => {
                let place = wording.of(Reason::Returned(var)).place;
                (Verdict::Caller, vec![Step { statement: "is put into the returned object".into(), place }])
            }
            Some(&exit) => (Verdict::Caller, vec![wording.of(exit)]),
            None if is_loose.has(heap) => (Verdict::Caller, escape.path(heap, &why_loose, &wording)),
            None => (Verdict::Local, Vec::new()),
        }
    };
    let listed = allocations.iter().filter(|row| row.1.is_none_or(|method| escape.extent.has_method(method)));
    findings(facts, &wording, listed.map(|allocation| (*allocation, judge(allocation))))
}

/// What unknown code gets, and what it gets only if it calls the program's methods by name.
///
/// It is then one more caller. What it does with the objects that escape to it is not held against them.
fn handed_to_unknown_code(
    facts: &Facts,
    solution: &Solution,
    graph: &HeapGraph<'_>,
    world: World,
) -> (Vec<Reason>, Vec<Reason>) {
    let seeds = Seeds::new(facts, solution, Stance::Check);
    let (mut handed, mut to_callers) = (seeds.passed(), Vec::new());
    if world == World::Open && !seeds.is_empty() {
        let unknown = Unknown::follow(&seeds, graph, false);
        handed.extend(unknown.handed_over);
        if seeds.may_know_names && !unknown.does_anything {
            to_callers = Unknown::follow(&seeds, graph, true).handed_over;
            // The other ways are exits of a method, or stores into objects that the rules follow.
            to_callers.retain(|&(_, how)| match how {
                Handover::Stored(base) => solution.points_to(base).is_empty(),
                how => matches!(how, Handover::Argument(_)),
            });
        }
    }
    let handed = handed.into_iter().map(|(var, how)| Reason::Handed(var, how));
    (handed.collect(), to_callers.into_iter().map(|(var, how)| Reason::Lent(var, how)).collect())
}

impl<'a> Escape<'a> {
    /// The reachable allocations with their methods. A shared object is made by no statement in particular.
    fn allocations(&self) -> Vec<(Heap, Option<Method>)> {
        let Escape { facts, solution, .. } = self;
        let shared = IdSet::of(facts.shared_heap.iter().map(|row| row.0));
        let reachable = IdSet::of(solution.reachable().iter().copied());
        let placed =
            facts.alloc.iter().map(|&(var, heap, method)| (heap, method.or(solution.owners().of_var(var).method())));
        let mut rows: Vec<_> =
            placed.filter(|row| !shared.has(row.0) && row.1.is_none_or(|it| reachable.has(it))).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn global_reasons(&self, allocations: &[(Heap, Option<Method>)]) -> impl Iterator<Item = Reason> {
        let Escape { facts, solution, .. } = self;
        let globals = facts.names.vars.ids().filter(|&var| solution.owners().of_var(var) == Owner::Several);
        let open = IdSet::of(facts.open_heap.iter().map(|row| row.0));
        (facts.static_store.iter().map(|&(field, from)| Reason::Static(from, field)))
            .chain(globals.map(Reason::GlobalVariable))
            .chain(facts.shared_heap.iter().filter(move |row| !open.has(row.0)).map(|row| Reason::Shared(row.0)))
            .chain(facts.open_heap.iter().map(|row| Reason::Open(row.0)))
            .chain(allocations.iter().filter(|row| row.1.is_none()).map(|row| Reason::NoMethod(row.0)))
    }

    /// A reason in the code that the user asked about is the most use to them.
    fn preference(&self, reason: Reason) -> (bool, (u8, &'a str, &'a str)) {
        (reason.var().is_some_and(|var| !self.extent.has_var(var)), reason.order(self.facts))
    }

    /// What the reasons are about, each with its plainest reason.
    fn roots(&self, reasons: impl Iterator<Item = Reason>) -> Vec<(Start, Reason)> {
        let mut plainest = FxHashMap::default();
        for reason in reasons.filter(|it| it.var().is_none_or(|var| !self.solution.points_to(var).is_empty())) {
            let objects = reason.heap().map_or(&[][..], |heap| self.nodes.of(&heap));
            let sets = reason.var().into_iter().flat_map(|var| self.graph.sets_of(var)).map(Start::Set);
            let preference = self.preference(reason);
            for start in sets.chain(objects.iter().copied().map(Start::Object)) {
                let known = plainest.entry(start).or_insert((preference, reason));
                if preference < known.0 {
                    *known = (preference, reason);
                }
            }
        }
        plainest.into_iter().map(|(start, (_, reason))| (start, reason)).collect()
    }

    /// Each row with each set that its variable has.
    fn with_sets<K: Copy + Ord>(&self, rows: impl Iterator<Item = (K, Var)>) -> Vec<(K, Var, Set)> {
        let mut rows: Vec<_> =
            rows.flat_map(|(key, var)| self.graph.sets_of(var).map(move |set| (key, var, set))).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn rules<'r>(&self) -> EscapeRules<'r> {
        let (facts, mut rules) = (self.facts, EscapeRules::default());
        rules.throw = self.with_sets(facts.throw.iter().copied());
        rules.catch.extend(facts.catch.iter().map(|row| (row.0, row.1, row.3)));
        let (handled, leaving) =
            (IdSet::of(facts.catch.iter().map(|row| row.0)), facts.method_throw.iter().map(|row| row.1));
        rules.exit.extend(facts.names.channels.ids().filter(|&it| !handled.has(it)).chain(leaving).map(|it| (it,)));
        rules
    }

    fn explain(&self, mut roots: Vec<(Start, Reason)>) -> Explanation {
        roots.sort_by_cached_key(|root| self.preference(root.1));
        let routes = routes(self.facts, self.solution, self.graph, roots.iter().map(|root| root.0));
        Explanation { reasons: roots.into_iter().map(|root| root.1).collect(), routes }
    }

    /// From an object through its holders to a root. Each step is about the object that the one before it names.
    fn path(&self, heap: Heap, explanation: &Explanation, wording: &Wording<'_>) -> Vec<Step> {
        let route = |node: Node| explanation.routes.get(node).copied().flatten();
        let nearest = self.nodes.of(&heap).iter().filter_map(|&node| route(node)).min_by_key(|route| route.rank);
        let nearest = nearest.expect("the search follows the edges that the rules do");
        let holders = std::iter::successors(nearest.holder, |&(node, _)| route(node)?.holder);
        let held = holders.filter_map(|(node, field)| Some(wording.held_in(self.graph.heap(node), field?)));
        let mut path: Vec<_> = held.take(LISTED_HOLDERS + 1).collect();
        if path.len() > LISTED_HOLDERS {
            path[LISTED_HOLDERS] = Step { statement: "is reached from a further object".into(), place: None };
        }
        path.push(wording.of(explanation.reasons[nearest.root]));
        path
    }
}

type Judged = ((Heap, Option<Method>), (Verdict, Vec<Step>));

fn findings(facts: &Facts, wording: &Wording<'_>, judged: impl Iterator<Item = Judged>) -> Findings {
    let (names, mut counts) = (&facts.names, [0; VERDICTS.len()]);
    let finding = |((heap, method), (verdict, steps)): Judged| {
        let (word, phrase, _) = VERDICTS[verdict as usize];
        counts[verdict as usize] += 1;
        let reason = match &steps[..] {
            [] => String::new(),
            [only] => format!("it {}", only.statement),
            [holder, root] => format!("it {}, which {}", holder.statement, root.statement),
            [.., root] => format!("it is reached from an object that {}", root.statement),
        };
        let (name, place) = (short_name(&names[heap]), wording.places.of_heap(heap));
        let allocated =
            (!steps.is_empty()).then(|| Step { statement: format!("{name} is allocated"), place: place.clone() });
        let subjects = ["it"].into_iter().chain(std::iter::repeat("that object"));
        let steps =
            subjects.zip(steps).map(|(it, step)| Step { statement: format!("{it} {}", step.statement), ..step });
        Finding {
            place,
            subject: names[heap].into(),
            rule: format!("escape-{word}"),
            message: format!("{name} {phrase}{}{reason}", if reason.is_empty() { "" } else { ": " }),
            cells: vec![names[heap].into(), method.map_or("", |method| &names[method]).into(), word.into(), reason],
            path: allocated.into_iter().chain(steps).collect(),
        }
    };
    let list: Vec<_> = judged.map(finding).collect();
    let tallies: Vec<_> =
        VERDICTS.iter().zip(counts).map(|(row, count)| format!("{} {}", HumanCount(count), row.0)).collect();
    Findings {
        rules: VERDICTS.map(|(word, _, meaning)| Rule::new(&format!("escape-{word}"), Level::Note, meaning)).into(),
        columns: vec!["heap", "method", "escape", "reason"],
        summary: format!("{}: {}", counted(list.len() as u64, "allocation"), tallies.join(", ")),
        list,
    }
}
