//! Chains under Steensgaard's analysis, where a statement makes both of its sides hold the same class of objects.
//!
//! So a variable holds an object if links connect the two, whichever way they point. A link counts only if its source
//! holds something.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, View};
use super::link::{Cell, Link, Part, Passage, Statement};
use super::network::{Arrow, Network, Node};
use super::spread::{Arrivals, Spread};
use crate::facts::{Heap, IdVec};
use crate::solution::CallingContext;

/// For each question, a chain along the links if there is one, and otherwise one that also goes against some.
pub(super) fn chains(
    graph: &Graph<'_>,
    questions: &[(Cell, Heap)],
    ends: usize,
    found: &mut dyn FnMut(usize, Vec<Passage>),
) {
    let network = graph.unified.get_or_init(|| network(graph));
    let mut arrivals = Arrivals::new(network);
    let mut goals: Vec<_> = questions.iter().enumerate().map(|(at, &(cell, heap))| (heap, cell, at)).collect();
    goals.sort_by_key(|goal| goal.0);
    for same in goals.chunk_by(|a, b| a.0 == b.0) {
        let (heap, mut open) = (same[0].0, same.to_vec());
        for may_reverse in [false, true] {
            if !open.is_empty() {
                let passes = |arrow: &Arrow| may_reverse || !arrow.is_reversed;
                let spread = Spread::new(graph, network, &mut arrivals, (Node::Origin(heap), heap), &passes);
                open.retain(|&(_, cell, at)| spread.chain(Node::Cell(cell), ends).map(|it| found(at, it)).is_none());
            }
        }
    }
}

/// The links of the whole program, both ways. Each class is a piece of its own.
fn network(graph: &Graph<'_>) -> Network {
    let (classes, mut network, mut made) = (Classes::new(graph), Network::default(), FxHashMap::default());
    for link in links(graph).into_iter().filter(|link| is_taken(graph, link)) {
        let node = |cell| match cell {
            Cell::Part(part) => classes.of_base(link.statement).map(|class| Node::OfClass(part, class)),
            _ => Some(Node::Cell(cell)),
        };
        let (Some(from), Some(to)) = (node(link.from), node(link.to)) else { continue };
        let mut add = |from| {
            let [from, to] = [from, to].map(|node| network.add_node(node, None));
            network.add_arrow(from, to, Some(link));
        };
        match link.statement {
            Statement::Alloc { heap, .. } => add(Node::Origin(graph.allocated(heap))),
            statement if statement.makes_objects() => {
                // Statements that make the same objects are linked through one of them, to keep the graph small.
                let mut limit = 1;
                let products = made.entry(graph.recipe(statement)).or_insert_with(|| {
                    limit = usize::MAX;
                    graph.products(statement)
                });
                products.iter().take(limit).for_each(|&heap| add(Node::Origin(heap)));
            }
            _ => add(from),
        }
    }
    network.sort();

    let origins = network.nodes().filter(|(_, node)| matches!(node, Node::Origin(_)));
    let (mut pending, mut is_filled): (Vec<_>, _) =
        (origins.map(|it| it.0).collect(), IdVec::filled(false, network.len()));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_filled[node], true) {
            for arrow in network.out_of(node) {
                let arrow = network[arrow];
                pending.push(arrow.to);
                network.add_reversed(arrow);
            }
        }
    }
    network.sort();
    network
}

/// Those that make objects come last, in the order of their names.
fn links(graph: &Graph<'_>) -> Vec<Link> {
    let (names, ctx) = (&graph.facts.names, CallingContext::EMPTY);
    let cells = (names.vars.ids().filter(|&var| !graph.solution.points_to(var).is_empty()))
        .map(|var| Cell::Var(ctx, var))
        .chain(names.channels.ids().map(|channel| Cell::Channel(ctx, channel)))
        .chain(names.fields.ids().flat_map(|field| [Cell::Static(field), Cell::Part(Part::Field(field))]))
        .chain([Part::Elements, Part::Any].map(Cell::Part));
    let mut links = Vec::new();
    cells.for_each(|cell| graph.links_into(cell, View::Projected, &mut links));
    let maker = |link: &Link| link.statement.makes_objects().then(|| link.to.name(names));
    links.sort_by(|a, b| {
        maker(a).cmp(&maker(b)).then_with(|| maker(a).map_or(Ordering::Equal, |_| a.by_name(b, names)))
    });
    links
}

/// Whether a call that shares its site with others is one that has the edge.
fn is_taken(graph: &Graph<'_>, link: &Link) -> bool {
    let (Statement::Receiver { call, .. }, Cell::Var(_, base)) = (link.statement, link.from) else { return true };
    graph.index.calls.of(&call.site).len() == 1
        || graph.solution.points_to(base).iter().any(|&heap| graph.admits(link.statement, heap))
}

/// Names each class by its first object.
struct Classes<'a> {
    graph: &'a Graph<'a>,
    firsts: FxHashMap<Heap, Heap>,
}

impl<'a> Classes<'a> {
    fn new(graph: &'a Graph<'a>) -> Self {
        let sets: FxHashSet<_> = graph.facts.names.vars.ids().map(|var| graph.solution.set_of(var)).collect();
        let classes = sets.into_iter().map(|set| graph.solution.set(set));
        Classes { graph, firsts: classes.flat_map(|class| class.iter().map(|&heap| (heap, class[0]))).collect() }
    }

    fn of_base(&self, statement: Statement) -> Option<Heap> {
        match statement {
            Statement::SameCell { heap, .. } => Some(self.firsts.get(&heap).copied().unwrap_or(heap)),
            _ => self.graph.solution.points_to(statement.base()?).first().copied(),
        }
    }
}
