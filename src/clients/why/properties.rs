//! On seeded random programs: every tuple has a chain, its hops are rows of the facts, and they connect.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::link::{Cell, Passage, Statement};
use super::{Chain, Explainer, Leg, Pointer};
use crate::facts::{Facts, Heap, Id, Method, RELATIONS, Var};
use crate::solution::{CallingContext, ContextObject, Solution};
use crate::solver::random_program::recipes;
use crate::{Engine, Solver};

/// Each analysis with the most statements that it gets.
const ANALYSES: [(&str, usize); 12] = [
    ("context-insensitive", 60),
    ("1-call-site", 35),
    ("2-call-site", 20),
    ("1-object+heap", 25),
    ("2-object", 22),
    ("3-object", 14),
    ("2-type", 25),
    ("selective-2-object", 30),
    ("selective-2-call-site", 20),
    ("steensgaard", 70),
    ("cha", 80),
    ("rta", 80),
];

/// Every row, spelled as a hop spells it.
fn rows(facts: &Facts) -> BTreeSet<String> {
    let mut rows = BTreeSet::new();
    for relation in RELATIONS {
        (relation.for_each_row)(facts, &mut |row| {
            let cells = relation.columns.iter().zip(row).map(|(column, &cell)| facts.names.text(column.kind, cell));
            rows.insert(format!("{}({})", relation.name, cells.collect::<Vec<_>>().join(", ")));
        });
    }
    rows
}

/// The same program with its rows, and so its ids, in the opposite order.
fn reversed(facts: &Facts) -> Facts {
    let mut other = Facts::default();
    for relation in RELATIONS.iter().rev() {
        let mut rows = Vec::new();
        (relation.for_each_row)(facts, &mut |row| rows.push(row.to_vec()));
        for row in rows.into_iter().rev() {
            let cell = |(column, cell): (&crate::facts::Column, crate::facts::Cell)| match cell {
                crate::facts::Cell::ABSENT => cell,
                _ => other.names.cell(column.kind, &facts.names.text(column.kind, cell)).unwrap(),
            };
            let row: Vec<_> = relation.columns.iter().zip(row).map(cell).collect();
            (relation.push)(&mut other, &row);
        }
    }
    other
}

/// Adds reflection, which the recipes lack, between the variables of a method.
fn add_reflection(facts: &mut Facts, rows: &[[u8; 4]]) {
    let (text, heaps) = (facts.names.texts.intern("aspect"), facts.names.heaps.len());
    let formals = facts.formal_return.clone();
    for (at, &[kind, a, b, c]) in rows.iter().enumerate().filter(|_| heaps > 0) {
        let heap = |number: u8| Heap::new(usize::from(number) % heaps);
        let method = formals[usize::from(c) % formals.len()].0;
        let name = facts.names[method].to_owned();
        let [x, y, z] = [a, b, a / 8].map(|number| facts.names.vars.intern(&format!("{name}/v{}", number % 5)));
        match kind % 8 {
            0 | 1 => facts.reflect.push((x, y, text, (kind > 200).then_some(z))),
            2..=4 => facts.heap_aspect.push((heap(a), text, heap(b), (kind > 200).then(|| heap(c)))),
            5 => facts.type_aspect.extend(facts.heap_type.first().map(|row| (row.1, text, heap(b)))),
            6 => facts.heap_action.push((heap(a), text, method)),
            _ => {
                let site = facts.names.sites.intern(&format!("reflective{at}"));
                facts.reflective_call.push((x, text, site, method));
                facts.actual_arg.push((site, 0, y));
                facts.actual_return.push((site, z));
            }
        }
    }
}

fn without_context(cell: &str) -> &str {
    cell.split(" @ ").next().unwrap()
}

fn check_hops(chain: &Chain, rows: &BTreeSet<String>, end: &str) {
    for hop in &chain.hops {
        assert!(hop.facts.iter().all(|fact| rows.contains(fact)), "{hop:?} is no row");
        assert!(!hop.facts.is_empty() || hop.model.is_some(), "{hop:?} is neither a row nor a model");
    }
    assert!(chain.hops.windows(2).all(|pair| pair[0].to == pair[1].from), "a gap in {chain:#?}");
    assert_eq!(without_context(&chain.hops.last().unwrap().to), end);
}

/// The tuples of a solution, against which a chain is replayed.
struct Tuples {
    vars: BTreeMap<(CallingContext, Var), BTreeSet<ContextObject>>,
    calls: BTreeSet<(CallingContext, crate::facts::Site, CallingContext, Method)>,
}

impl Tuples {
    fn of(solution: &Solution) -> Tuples {
        let rows = solution.contexts().unwrap();
        Tuples {
            vars: rows.var_points_to.iter().map(|row| ((row.0, row.1), row.2.iter().copied().collect())).collect(),
            calls: rows.call_graph.iter().flat_map(|row| row.2.iter().map(|to| (row.0, row.1, to.0, to.1))).collect(),
        }
    }

    fn held(&self, ctx: CallingContext, var: Var, heap: Heap) -> BTreeSet<ContextObject> {
        self.vars.get(&(ctx, var)).into_iter().flatten().copied().filter(|object| object.heap == heap).collect()
    }

    /// One object must be in every variable on the way, each call must be an edge, and each load must meet its store.
    fn replay(&self, passages: &[Passage]) {
        let (mut objects, mut bases): (Option<BTreeSet<_>>, Option<BTreeSet<_>>) = (None, None);
        let narrow = |known: Option<BTreeSet<ContextObject>>, here: BTreeSet<ContextObject>| {
            let both = known.map_or(here.clone(), |known| &known & &here);
            assert!(!both.is_empty(), "{passages:#?}");
            Some(both)
        };
        for &Passage { link, heap, through, .. } in passages {
            if let Cell::Var(ctx, var) = link.to {
                objects = narrow(objects.filter(|_| !link.statement.makes_objects()), self.held(ctx, var, heap));
            }
            match link.statement {
                Statement::Store { base, .. } => bases = narrow(None, self.held(link.ctx, base, through.unwrap())),
                Statement::Load { base, .. } => _ = narrow(bases.take(), self.held(link.ctx, base, through.unwrap())),
                Statement::SameCell { heap, .. } => {
                    let cell = BTreeSet::from([ContextObject { heap, context: CallingContext::EMPTY }]);
                    bases = narrow(bases, cell).filter(|_| matches!(link.to, Cell::Part(_)));
                }
                Statement::Argument { site, callee, .. }
                | Statement::Receiver { call: super::link::Call { site, .. }, callee, .. }
                | Statement::Return { site, callee, .. }
                | Statement::Unwind { site, callee, .. } => {
                    assert!(self.calls.contains(&(link.ctx, site, link.callee_ctx, callee)), "{link:?}");
                }
                _ => {}
            }
        }
    }
}

fn check_points_to(explainer: &Explainer<'_>, oracle: &Solution, rows: &BTreeSet<String>) {
    let (names, solution, tuples) = (&explainer.graph.facts.names, explainer.graph.solution, Tuples::of(oracle));
    let statics = |&(field, set): &(_, _)| solution.set(set).iter().map(move |&heap| (Pointer::Static(field), heap));
    let vars = solution.var_points_to().map(|(var, heap)| (Pointer::Var(var), heap));
    for (pointer, heap) in vars.chain(solution.static_fields().iter().flat_map(statics)) {
        let name = pointer.cell().name(names);
        let passages = explainer.passages(pointer.cell(), heap);
        let passages = passages.unwrap_or_else(|| panic!("no chain: {name} -> {}", &names[heap]));
        let chain = Chain { hops: explainer.describe(&passages) };
        check_hops(&chain, rows, name);
        assert!(passages[0].link.from == Cell::Nowhere || passages[0].link.statement.makes_objects());
        if explainer.graph.fixpoint.semantics.unifies {
            assert_eq!(chain.hops[0].from, &names[heap]);
            assert!(passages.iter().filter_map(|it| explainer.graph.held(it.link.to)).all(|held| held.contains(&heap)));
        } else {
            tuples.replay(&passages);
            assert_eq!(passages.last().unwrap().heap, heap);
        }
    }
    // Asked together, the questions have the answers that they have alone.
    let together = explainer.paths(solution.var_points_to());
    for ((var, heap), path) in solution.var_points_to().zip(together).step_by(5) {
        assert_eq!(path.iter().map(Leg::step).collect::<Vec<_>>(), explainer.points_to(var, heap).unwrap().steps());
    }
    for (var, heap) in names.vars.ids().zip(names.heaps.ids().cycle()) {
        let holds = solution.points_to(var).contains(&heap);
        assert_eq!(explainer.points_to(var, heap).is_some(), holds);
        assert_eq!(explainer.not_points_to(var, heap).is_some_and(|trail| !trail.reasons.is_empty()), !holds);
    }
}

fn check_reachable(explainer: &Explainer<'_>, rows: &BTreeSet<String>, is_insensitive: bool) {
    let (facts, solution) = (explainer.graph.facts, explainer.graph.solution);
    let mut calls_needed: BTreeMap<_, _> = facts.entry.iter().map(|row| (row.0, 0)).collect();
    let mut pending: VecDeque<_> = calls_needed.keys().copied().collect();
    while let Some(caller) = pending.pop_front() {
        for &(.., callee) in solution.call_graph().iter().filter(|edge| edge.0 == caller) {
            let count = calls_needed[&caller] + 1;
            pending.extend((!calls_needed.contains_key(&callee)).then_some(callee));
            calls_needed.entry(callee).or_insert(count);
        }
    }
    for method in facts.names.methods.ids() {
        let (chain, is_reachable) = (explainer.reachable(method), solution.reachable().contains(&method));
        assert_eq!(chain.is_some(), is_reachable);
        assert_eq!(explainer.not_reachable(method).is_some_and(|trail| !trail.reasons.is_empty()), !is_reachable);
        let Some(chain) = chain else { continue };
        check_hops(&chain, rows, &facts.names[method]);
        let is_plain = facts.names.sites.ids().all(|site| explainer.graph.owners.of_site(site).method().is_some());
        assert!(chain.hops[0].from.is_empty() || !is_plain, "{chain:#?} starts at no entry");
        if let Some(&shortest) = calls_needed.get(&method).filter(|_| is_insensitive) {
            assert!(chain.hops.iter().filter(|hop| hop.effect.starts_with("calls")).count() <= shortest);
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2011), cases: 64, failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn every_tuple_has_a_chain_of_facts(
        recipe in recipes(),
        reflection in prop_oneof![Just(Vec::new()), vec(any::<[u8; 4]>(), 0..40)],
        field_insensitive in prop::bool::weighted(0.2),
    ) {
        for (analysis, size) in ANALYSES {
            let mut facts = recipe.facts(size);
            add_reflection(&mut facts, &reflection[..reflection.len().min(size / 2)]);
            let solver = Solver::new(analysis.parse().unwrap()).keep_contexts(true).field_insensitive(field_insensitive);
            let (solution, rows) = (solver.solve(&facts).unwrap(), rows(&facts));
            let explainer = Explainer::new(&facts, &solution).unwrap();
            check_reachable(&explainer, &rows, analysis == "context-insensitive");
            // The textbook rules have no reflection, and none for `cha` and `rta`.
            let textbook = reflection.is_empty().then(|| solver.engine(Engine::Textbook).solve(&facts).ok()).flatten();
            check_points_to(&explainer, textbook.as_ref().unwrap_or(&solution), &rows);
        }
    }

    #[test]
    fn the_order_of_the_facts_changes_no_chain(recipe in recipes()) {
        for analysis in ["context-insensitive", "1-object+heap", "steensgaard"] {
            let answers = |facts: &Facts| {
                let solution = Solver::new(analysis.parse().unwrap()).keep_contexts(true).solve(facts).unwrap();
                let (explainer, names) = (Explainer::new(facts, &solution).unwrap(), &facts.names);
                let steps = |chain: Option<Chain>| chain.unwrap().steps();
                let vars = solution.var_points_to().map(|(var, heap)| {
                    (format!("{} {}", &names[var], &names[heap]), steps(explainer.points_to(var, heap)))
                });
                let methods = solution.reachable().iter().map(|&it| (names[it].to_owned(), steps(explainer.reachable(it))));
                vars.chain(methods).collect::<BTreeMap<_, _>>()
            };
            let facts = recipe.facts(40);
            let (first, second) = (answers(&facts), answers(&reversed(&facts)));
            prop_assert_eq!(first.iter().zip(&second).find(|(a, b)| a != b), None, "{}", analysis);
        }
    }
}
