//! Chains from allocations to pointers, for one question or for thousands. Each object is followed once for all its own.

use super::graph::Graph;
use super::link::{Cell, Link, Passage};
use super::network::{Arrow, Network, Node};
use super::spread::{Arrivals, Spread};
use super::unified;
use crate::facts::{Heap, Id};
use crate::solution::fixpoint::{Object, Word, words};

/// How many times a chain goes on with the object that its own was made from.
const MOST_MAKERS: usize = 8;

/// Where a chain may start, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Allocation,
    /// A statement that makes the object from another, which is no member of a third.
    MadeFromWhole,
    MadeFromAny,
}

/// The part of a question that is still open.
struct Goal {
    question: usize,
    target: Node,
    object: Object,
    /// The way on from `target`.
    rest: Vec<Passage>,
}

/// A short way for `heap` to reach a variable in some context, or a static field. Its first passage makes an object.
pub(super) fn chain(graph: &Graph<'_>, target: Cell, heap: Heap) -> Option<Vec<Passage>> {
    let mut found = None;
    chains(graph, &[(target, heap)], usize::MAX, &mut |_, chain| found = Some(chain));
    found
}

/// Gives `found` such a chain for each question that has one, with its position. Long ones keep only their `ends`.
pub(super) fn chains(
    graph: &Graph<'_>,
    questions: &[(Cell, Heap)],
    ends: usize,
    found: &mut dyn FnMut(usize, Vec<Passage>),
) {
    if graph.fixpoint.semantics.unifies {
        return unified::chains(graph, questions, ends, found);
    }
    let goal = |(question, &(cell, heap)): (usize, &(Cell, Heap))| {
        let target = cell.var().map_or(Node::Cell(cell), Node::Var);
        Some(Goal { question, target, object: held_object(graph, cell, heap)?, rest: Vec::new() })
    };
    let mut goals: Vec<_> = questions.iter().enumerate().filter_map(goal).collect();
    for _ in 0..MOST_MAKERS {
        if !goals.is_empty() {
            goals = reach(graph, goals, ends, found);
        }
    }
    goals.into_iter().for_each(|goal| found(goal.question, goal.rest));
}

/// The first by name of the objects of `heap` that a variable or static field holds.
fn held_object(graph: &Graph<'_>, cell: Cell, heap: Heap) -> Option<Object> {
    let (rows, objects) = (&graph.fixpoint.rows, graph.objects_of(heap));
    if objects.len() <= 1 {
        return objects.first().copied();
    }
    let (mut all, mut held) = (words::Accumulator::default(), Vec::new());
    if let Cell::Var(_, var) = cell {
        graph.sets(var).iter().for_each(|row| all.add(&rows.sets[row.2]));
    } else {
        let fields = rows.fields.iter().filter(|row| row.0.is_none() && Cell::Static(row.1) == cell);
        fields.for_each(|row| all.add(&rows.sets[row.2]));
    }
    all.drain_into(&mut held);
    let held = objects.iter().copied().filter(|object| words::is_subset(&[Word::single(object.index())], &held));
    held.min_by(|&a, &b| graph.objects_by_name(a, b))
}

/// Answers the goals that an allocation reaches. Gives what is left of those whose object is made from another.
fn reach(
    graph: &Graph<'_>,
    mut goals: Vec<Goal>,
    ends: usize,
    found: &mut dyn FnMut(usize, Vec<Passage>),
) -> Vec<Goal> {
    goals.sort_by_key(|goal| goal.object);
    let objects = goals.iter().map(|goal| goal.object).collect();
    let network = Network::leading_to(graph, objects, goals.iter().map(|goal| goal.target));
    let (mut arrivals, mut left) = (Arrivals::new(&network), Vec::new());
    // Flow sensitivity may have taken the object from variables that have it in the fixpoint. Those are the last resort.
    let narrowness: &[bool] = if graph.is_refined() { &[true, false] } else { &[false] };
    let starts = [Start::Allocation, Start::MadeFromWhole, Start::MadeFromAny];
    for same in goals.chunk_by(|a, b| a.object == b.object) {
        let (object, mut open) = (same[0].object, Vec::from_iter(same));
        let heap = graph.heap_of(object);
        for (is_narrow, start) in narrowness.iter().flat_map(|&is_narrow| starts.map(|start| (is_narrow, start))) {
            if open.is_empty() {
                break;
            }
            let first = if start == Start::Allocation { Node::Origin(heap) } else { Node::Cell(Cell::Nowhere) };
            let passes = |arrow: &Arrow| {
                let is_lost = || matches!(network[arrow.to], Node::Cell(Cell::Var(_, var)) if !graph.holds(var, heap));
                network.set(arrow.to).is_none_or(|set| graph.fixpoint.contains(set, object))
                    && !(is_narrow && is_lost())
                    && network.link(arrow).is_none_or(|link| {
                        if link.statement.makes_objects() && network[arrow.from] == first {
                            made_from(graph, link, object, start).is_some()
                        } else {
                            graph.carries(link, object)
                        }
                    })
            };
            let spread = Spread::new(graph, &network, &mut arrivals, (first, heap), &passes);
            open.retain(|&&Goal { question, target, ref rest, .. }| {
                let Some(mut chain) = spread.chain(target, ends) else { return true };
                chain.extend(rest);
                let maker = chain[0].link;
                match made_from(graph, &maker, object, start) {
                    Some(object) => {
                        chain[0].through = Some(graph.heap_of(object));
                        left.push(Goal { question, target: Node::Cell(maker.from), object, rest: chain });
                    }
                    None => found(question, chain),
                }
                false
            });
        }
        open.into_iter().filter(|goal| !goal.rest.is_empty()).for_each(|goal| found(goal.question, goal.rest.clone()));
    }
    left
}

/// The first by name of the other objects from which a link makes `object`.
fn made_from(graph: &Graph<'_>, link: &Link, object: Object, start: Start) -> Option<Object> {
    let is_whole = |heap: Heap| graph.layouts.object_of(heap) == heap;
    let fits = |&origin: &Object| origin != object && (start == Start::MadeFromAny || is_whole(graph.heap_of(origin)));
    graph.origins(link, object).into_iter().filter(fits).min_by(|&a, &b| graph.objects_by_name(a, b))
}
