//! One object's way through a network, breadth-first from where it starts. It then has a short chain to every node.
//!
//! The search notes all arrows that reach a node equally soon. Names choose among them only where a chain is wanted.

use std::cell::RefCell;
use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::link::{Cell, Passage, contexts_by_name, strays};
use super::network::{Arrow, ArrowId, Bases, Network, Node, NodeId};
use crate::facts::{Heap, IdVec, Site, ids};

/// How much longer than the shortest a chain may be whose returns match its calls.
const DETOUR: usize = 32;

ids! {
    TieId;
}

#[derive(Clone, Copy)]
struct Arrival {
    distance: u32,
    last_tie: Option<TieId>,
}

/// The memory of a search, which the next one in the same network takes over.
pub(super) struct Arrivals {
    of_nodes: IdVec<NodeId, Option<Arrival>>,
    /// In the order in which they were reached.
    reached: Vec<NodeId>,
}

impl Arrivals {
    pub fn new(network: &Network) -> Arrivals {
        Arrivals { of_nodes: IdVec::filled(None, network.len()), reached: Vec::new() }
    }
}

pub(super) struct Spread<'a> {
    graph: &'a Graph<'a>,
    network: &'a Network,
    heap: Heap,
    passes: &'a dyn Fn(&Arrow) -> bool,
    arrivals: &'a mut Arrivals,
    /// An arrow, and the one that was noted for the same node before it. Only the first is known to let the object pass.
    ties: IdVec<TieId, (ArrowId, Option<TieId>)>,
    chosen: RefCell<FxHashMap<NodeId, ArrowId>>,
    /// For a node far from the start, the one at which the first part of its chain ends.
    anchors: RefCell<FxHashMap<NodeId, NodeId>>,
}

impl<'a> Spread<'a> {
    /// Follows an object of `heap` from `start`, along the arrows that it `passes`.
    pub fn new(
        graph: &'a Graph<'a>,
        network: &'a Network,
        arrivals: &'a mut Arrivals,
        (start, heap): (Node, Heap),
        passes: &'a dyn Fn(&Arrow) -> bool,
    ) -> Self {
        let Arrivals { of_nodes, reached } = &mut *arrivals;
        reached.drain(..).for_each(|node| of_nodes[node] = None);
        reached.extend(network.find(start));
        reached.iter().for_each(|&start| of_nodes[start] = Some(Arrival { distance: 0, last_tie: None }));
        let (mut ties, mut done) = (IdVec::default(), 0);
        while let Some(&node) = reached.get(done) {
            done += 1;
            let distance = of_nodes[node].map_or(0, |arrival| arrival.distance + 1);
            for arrow in network.out_of(node) {
                let to = network[arrow].to;
                let earlier = match of_nodes[to] {
                    Some(arrival) if arrival.distance == distance => arrival.last_tie,
                    None if passes(&network[arrow]) => {
                        reached.push(to);
                        None
                    }
                    _ => continue,
                };
                of_nodes[to] = Some(Arrival { distance, last_tie: Some(ties.push((arrow, earlier))) });
            }
        }
        Spread { graph, network, heap, passes, arrivals, ties, chosen: RefCell::default(), anchors: RefCell::default() }
    }

    /// A short chain to `target`, if the object gets there. Of a long one, about `ends` steps at each end are kept.
    pub fn chain(&self, target: Node, ends: usize) -> Option<Vec<Passage>> {
        let target = self.network.find(target).filter(|&target| self.distance(target).is_some())?;
        let is_matched = |chain: &Vec<Passage>| strays(chain).all(|stray| stray.is_none());
        let shortest = self.walk_back(target, 0, ends);
        if is_matched(&shortest) {
            return Some(shortest);
        }
        Some(self.walk_back(target, DETOUR, ends)).filter(is_matched).or(Some(shortest))
    }

    fn distance(&self, node: NodeId) -> Option<usize> {
        self.arrivals.of_nodes[node].map(|arrival| arrival.distance as usize)
    }

    /// Where the object comes out of a call, up to `detour` more steps are spent to have it go in by the same one.
    fn walk_back(&self, mut node: NodeId, mut detour: usize, ends: usize) -> Vec<Passage> {
        let (mut chain, mut returns, mut base) = (Vec::<Passage>::new(), Vec::<Site>::new(), None);
        while let Some(distance) = self.distance(node).filter(|&distance| distance > 0) {
            if chain.len() >= ends && distance / 2 > ends + DETOUR && matches!(self.network[node], Node::Cell(_)) {
                chain.last_mut().into_iter().for_each(|passage| passage.follows_gap = true);
                returns.clear();
                node = self.anchor(node, ends);
                continue;
            }
            let matching = returns.last().and_then(|&site| self.entry(node, site)).filter(|entry| entry.1 <= detour);
            let (arrow, extra) = matching.unwrap_or_else(|| (self.choice(node), 0));
            let arrow = &self.network[arrow];
            (node, detour) = (arrow.from, detour - extra);
            let Some(&link) = self.network.link(arrow) else {
                if let (Node::Held(_, holder), Some(load)) = (self.network[node], chain.last_mut()) {
                    base = Some(self.graph.heap_of(holder));
                    load.through = base;
                }
                continue;
            };
            let origin = self.origin(arrow);
            let through = base.take().or((origin.is_none() && link.statement.makes_objects()).then_some(self.heap));
            let (heap, is_reversed) = (origin.unwrap_or(self.heap), arrow.is_reversed);
            let passage = Passage { link, heap, through, is_reversed, follows_gap: false };
            match (link.statement.enters(), link.statement.leaves()) {
                _ if passage.forgets_calls() => returns.clear(),
                (Some(_), _) => _ = returns.pop(),
                (None, site) => returns.extend(site),
            }
            chain.push(passage);
        }
        chain.reverse();
        chain
    }

    /// The site at one end of an arrow, if there is one.
    fn origin(&self, arrow: &Arrow) -> Option<Heap> {
        let heap = |node: NodeId| if let Node::Origin(heap) = self.network[node] { Some(heap) } else { None };
        heap(arrow.from).or(heap(arrow.to))
    }

    /// The nearest way into `node` by the call at `site`, and how many steps it adds.
    fn entry(&self, node: NodeId, site: Site) -> Option<(ArrowId, usize)> {
        let with_extra = |&arrow: &ArrowId| {
            let before = self.distance(self.network[arrow].from).filter(|_| (self.passes)(&self.network[arrow]))?;
            Some((arrow, before + 1 - self.distance(node)?))
        };
        let entries = self.network.entering(node, site).iter().filter_map(with_extra);
        entries.min_by(|a, b| a.1.cmp(&b.1).then_with(|| self.by_name(a.0, b.0)))
    }

    /// The last cell before `node` that is within `ends` steps of the start.
    fn anchor(&self, mut node: NodeId, ends: usize) -> NodeId {
        let mut passed = Vec::new();
        let anchor = loop {
            let is_cell = matches!(self.network[node], Node::Cell(_) | Node::Origin(_));
            match self.anchors.borrow().get(&node) {
                Some(&anchor) => break anchor,
                None if is_cell && self.distance(node) <= Some(ends) => break node,
                None => passed.push(node),
            }
            node = self.network[self.choice(node)].from;
        };
        self.anchors.borrow_mut().extend(passed.into_iter().map(|node| (node, anchor)));
        anchor
    }

    /// The arrows by which the object first reaches `node`.
    fn first_arrows(&self, node: NodeId) -> impl Iterator<Item = ArrowId> {
        let last = self.arrivals.of_nodes[node].and_then(|arrival| arrival.last_tie);
        let ties = std::iter::successors(last, |&tie| self.ties[tie].1).map(|tie| self.ties[tie].0);
        ties.filter(|&arrow| (self.passes)(&self.network[arrow]))
    }

    /// The one of them that chains take. `node` is reached, and is not the start.
    fn choice(&self, node: NodeId) -> ArrowId {
        if let Some(&known) = self.chosen.borrow().get(&node) {
            return known;
        }
        let first = self.first_arrows(node).min_by(|&a, &b| self.by_name(a, b)).expect("an arrow has led here");
        let choice = self.likeliest_base(node, first).unwrap_or(first);
        self.chosen.borrow_mut().insert(node, choice);
        choice
    }

    /// Any base that a load shares with a store proves the step. One that the storing class allocates is the likeliest
    /// to be real.
    fn likeliest_base(&self, node: NodeId, first: ArrowId) -> Option<ArrowId> {
        let (graph, network) = (self.graph, self.network);
        let base =
            |arrow: ArrowId| if let Node::Held(_, base) = network[network[arrow].from] { Some(base) } else { None };
        base(first)?;
        let stored = network[self.choice(network[first].from)].from;
        let Node::Stored(_, Bases::Set(bases)) = network[stored] else { return None };
        let value = network.link(&network[self.choice(stored)])?.from.name(&graph.facts.names);
        let ranked = self.first_arrows(node).filter_map(|arrow| {
            let name = graph.heap_name(graph.heap_of(base(arrow).filter(|&it| graph.fixpoint.contains(bases, it))?));
            Some((value.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count(), arrow))
        });
        ranked.min_by(|a, b| b.0.cmp(&a.0).then_with(|| self.by_name(a.1, b.1))).map(|best| best.1)
    }

    /// Orders the arrows into one node by names alone, so that no chain depends on the order of the facts.
    fn by_name(&self, a: ArrowId, b: ArrowId) -> Ordering {
        let (network, names) = (self.network, &self.graph.facts.names);
        let (a, b) = (&network[a], &network[b]);
        if let (Some(first), Some(second)) = (network.link(a), network.link(b)) {
            let origin = |arrow: &Arrow| self.origin(arrow).map(|heap| &names[heap]);
            return (a.is_reversed.cmp(&b.is_reversed).then_with(|| first.by_name(second, names)))
                .then_with(|| (first.to.name(names), origin(a)).cmp(&(second.to.name(names), origin(b))));
        }
        match (network[a.from], network[b.from]) {
            (Node::Held(_, a), Node::Held(_, b)) => self.graph.objects_by_name(a, b),
            (Node::Cell(Cell::Var(a, _)), Node::Cell(Cell::Var(b, _))) => contexts_by_name(a, b, names),
            // Sets of bases have no names, but the stores into them do.
            _ => self.by_name(self.choice(a.from), self.choice(b.from)),
        }
    }
}
