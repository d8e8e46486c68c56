//! The cells and links by which some objects may reach some pointers, gathered once for any number of searches.
//!
//! It is gathered backwards from the pointers, through cells that hold one of the objects. Stores meet loads at the
//! fields of their bases, a set of bases at a time, so it is no larger than the solution.

use std::cell::OnceCell;
use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, View};
use super::link::{Cell, Link, Part, Statement};
use crate::facts::{ELEMENT_FIELD, Heap, Id, IdVec, Site, Var, ids};
use crate::groups::{Groups, grouped};
use crate::solution::fixpoint::{Object, ObjectSet, Word, words};

ids! {
    NodeId;
    ArrowId;
    LinkId;
}

/// The objects that a load or store goes through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Bases {
    Set(ObjectSet),
    One(Object),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Cell(Cell),
    /// A variable in whichever context.
    Var(Var),
    /// Where the objects of that site come from.
    Origin(Heap),
    /// What is stored into that part of those objects. It goes on to each one's `Held`, and from there to `Loaded`.
    Stored(Part, Bases),
    Held(Part, Object),
    Loaded(Part, Bases),
    /// Under unification, that part of the class of this object.
    OfClass(Part, Heap),
}

/// One without a link joins two nodes that stand for the same place.
#[derive(Clone, Copy)]
pub(super) struct Arrow {
    pub from: NodeId,
    pub to: NodeId,
    link: Option<LinkId>,
    pub is_reversed: bool,
}

#[derive(Default)]
pub(super) struct Network {
    nodes: IdVec<NodeId, Node>,
    /// All that a node holds, where the solution says.
    sets: IdVec<NodeId, Option<ObjectSet>>,
    ids: FxHashMap<Node, NodeId>,
    links: IdVec<LinkId, Link>,
    arrows: Vec<Arrow>,
    /// Once the arrows are sorted, where those out of each node start, and then where they end.
    starts: Vec<ArrowId>,
    entering: OnceCell<Groups<(NodeId, Site), ArrowId>>,
}

impl Index<NodeId> for Network {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Index<ArrowId> for Network {
    type Output = Arrow;
    fn index(&self, id: ArrowId) -> &Arrow {
        &self.arrows[id.index()]
    }
}

impl Network {
    /// All the ways by which any of `objects` reaches any of `targets`.
    pub fn leading_to(graph: &Graph<'_>, mut objects: Vec<Object>, targets: impl Iterator<Item = Node>) -> Network {
        objects.sort_unstable();
        let mut wanted = Vec::new();
        objects.iter().for_each(|object| words::append(&mut wanted, object.index()));
        let mut gatherer = Gatherer {
            graph,
            heaps: objects.iter().map(|&object| graph.heap_of(object)).collect(),
            wanted,
            has_wanted: IdVec::filled(None, graph.fixpoint.rows.sets.len()),
            holders: FxHashMap::default(),
            stored: FxHashSet::default(),
            network: Network::default(),
        };
        gatherer.add_fields();
        targets.for_each(|target| _ = gatherer.node(target));
        let mut done = 0;
        while done < gatherer.network.len() {
            gatherer.add_arrows_into(NodeId::new(done));
            done += 1;
        }
        gatherer.network.sort();
        gatherer.network
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter()
    }

    pub fn find(&self, node: Node) -> Option<NodeId> {
        self.ids.get(&node).copied()
    }

    pub fn set(&self, node: NodeId) -> Option<ObjectSet> {
        self.sets[node]
    }

    pub fn link(&self, arrow: &Arrow) -> Option<&Link> {
        arrow.link.map(|link| &self.links[link])
    }

    pub fn out_of(&self, node: NodeId) -> impl Iterator<Item = ArrowId> + use<> {
        (self.starts[node.index()].index()..self.starts[node.index() + 1].index()).map(ArrowId::new)
    }

    /// The arrows by which the call at `site` passes something to `node`.
    pub fn entering(&self, node: NodeId, site: Site) -> &[ArrowId] {
        let keyed = |(at, arrow): (usize, &Arrow)| {
            let site = self.link(arrow).filter(|_| !arrow.is_reversed)?.statement.enters()?;
            Some(((arrow.to, site), ArrowId::new(at)))
        };
        self.entering.get_or_init(|| grouped(self.arrows.iter().enumerate().filter_map(keyed))).of(&(node, site))
    }

    pub fn add_node(&mut self, node: Node, set: Option<ObjectSet>) -> NodeId {
        *self.ids.entry(node).or_insert_with(|| {
            self.sets.push(set);
            self.nodes.push(node)
        })
    }

    pub fn add_arrow(&mut self, from: NodeId, to: NodeId, link: Option<Link>) {
        self.arrows.push(Arrow { from, to, link: link.map(|link| self.links.push(link)), is_reversed: false });
    }

    pub fn add_reversed(&mut self, arrow: Arrow) {
        self.arrows.push(Arrow { from: arrow.to, to: arrow.from, is_reversed: true, ..arrow });
    }

    /// Makes the arrows that have been added known to [`out_of`](Self::out_of).
    pub fn sort(&mut self) {
        self.arrows.sort_unstable_by_key(|arrow| arrow.from);
        self.starts.clear();
        for (at, arrow) in self.arrows.iter().enumerate() {
            self.starts.resize(arrow.from.index() + 1, ArrowId::new(at));
        }
        self.starts.resize(self.nodes.len() + 1, ArrowId::new(self.arrows.len()));
    }
}

struct Gatherer<'a> {
    graph: &'a Graph<'a>,
    wanted: Vec<Word>,
    heaps: FxHashSet<Heap>,
    has_wanted: IdVec<ObjectSet, Option<bool>>,
    /// The objects that have a wanted one in each part.
    holders: FxHashMap<Part, Vec<Word>>,
    /// The parts whose stores have been added.
    stored: FxHashSet<Part>,
    network: Network,
}

impl Gatherer<'_> {
    fn has_wanted(&mut self, set: ObjectSet) -> bool {
        let members = &self.graph.fixpoint.rows.sets[set];
        *self.has_wanted[set].get_or_insert_with(|| !words::intersection(&self.wanted, members).is_empty())
    }

    fn add_fields(&mut self) {
        let graph = self.graph;
        let mut fields: Vec<_> = graph.fixpoint.rows.fields.iter().filter(|row| self.has_wanted(row.2)).collect();
        fields.sort_unstable();
        for &(base, field, set) in fields {
            let Some(base) = base else { continue };
            let is_element = graph.solution.field_name(graph.facts, field) == ELEMENT_FIELD;
            let part = graph.index.parts.of_field((!is_element).then_some(field));
            self.network.add_node(Node::Held(part, base), Some(set));
            words::append(self.holders.entry(part).or_default(), base.index());
        }
    }

    /// `None` if it is known to hold no wanted object.
    fn node(&mut self, node: Node) -> Option<NodeId> {
        self.network.find(node).or_else(|| {
            let set = match node {
                Node::Cell(Cell::Var(ctx, var)) => Some(self.graph.set(ctx, var).filter(|&it| self.has_wanted(it))?),
                Node::Origin(heap) if !self.heaps.contains(&heap) => return None,
                Node::Loaded(part, _) if !self.holders.contains_key(&part) => return None,
                _ => None,
            };
            Some(self.network.add_node(node, set))
        })
    }

    fn join(&mut self, from: Node, to: NodeId, link: Option<Link>) {
        if let Some(from) = self.node(from) {
            self.network.add_arrow(from, to, link);
        }
    }

    fn links_into(&self, cell: Cell) -> Vec<Link> {
        let mut links = Vec::new();
        self.graph.links_into(cell, View::WithContexts, &mut links);
        links
    }

    fn bases(&self, link: &Link) -> Option<Bases> {
        match link.statement {
            Statement::SameCell { heap, .. } => self.graph.objects_of(heap).first().copied().map(Bases::One),
            statement => self.graph.set(link.ctx, statement.base()?).map(Bases::Set),
        }
    }

    /// That part of those of `bases` that have a wanted object in it.
    fn held(&self, part: Part, bases: Bases) -> Vec<NodeId> {
        let holders = &self.holders[&part];
        let common = match bases {
            Bases::Set(set) => words::intersection(holders, &self.graph.fixpoint.rows.sets[set]),
            Bases::One(object) => words::intersection(holders, &[Word::single(object.index())]),
        };
        words::ids(&common).filter_map(|base| self.network.find(Node::Held(part, Object::new(base)))).collect()
    }

    fn add_arrows_into(&mut self, to: NodeId) {
        let graph = self.graph;
        match self.network[to] {
            Node::Var(var) => {
                graph.sets(var).iter().for_each(|row| self.join(Node::Cell(Cell::Var(row.1, var)), to, None));
            }
            Node::Cell(cell) => self.links_into(cell).into_iter().for_each(|link| self.add_link(link, to)),
            Node::Loaded(part, bases) => {
                self.held(part, bases).into_iter().for_each(|held| self.network.add_arrow(held, to, None));
                if self.stored.insert(part) {
                    self.links_into(Cell::Part(part)).into_iter().for_each(|store| self.add_store(store, part));
                }
            }
            // Its arrows in came with the stores.
            Node::Stored(part, bases) => {
                self.held(part, bases).into_iter().for_each(|held| self.network.add_arrow(to, held, None));
            }
            Node::Origin(_) | Node::Held(..) | Node::OfClass(..) => {}
        }
    }

    fn add_link(&mut self, link: Link, to: NodeId) {
        let from = match (link.statement, link.from) {
            (Statement::Alloc { heap, .. }, _) => Some(Node::Origin(self.graph.allocated(heap))),
            (_, Cell::Part(part)) => self.bases(&link).map(|bases| Node::Loaded(part, bases)),
            (_, cell) => Some(Node::Cell(cell)),
        };
        // Such a statement may pass an object on, and it may also be where that starts.
        let start = link.statement.makes_objects().then_some(Node::Cell(Cell::Nowhere));
        from.into_iter().chain(start).for_each(|from| self.join(from, to, Some(link)));
    }

    fn add_store(&mut self, store: Link, part: Part) {
        if let Some(from) = self.node(Node::Cell(store.from))
            && let Some(bases) = self.bases(&store)
        {
            let to = self.network.add_node(Node::Stored(part, bases), None);
            self.network.add_arrow(from, to, Some(store));
        }
    }
}
