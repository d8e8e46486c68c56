//! A solution's objects as a graph, in which each object leads through its fields to shared sets of objects.
//!
//! The cells of one object lead to each other, since a pointer to one can be moved to any.

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::facts::{Facts, Field, Heap, Id, IdVec, Layouts, Var, ids};
use crate::solution::Solution;
use crate::solution::fixpoint::{Rows, Word, words};

ids! {
    /// An object, with its heap context if the graph has those.
    Node;
    /// A set of nodes.
    Set;
    /// The edges out of a node. Under unification many nodes share theirs.
    Edges;
}

pub(super) struct HeapGraph<'a> {
    solution: &'a Solution,
    contexts: Option<&'a Rows>,
    nodes: IdVec<Node, (Heap, Edges)>,
    sets: IdVec<Set, Cow<'a, [Word]>>,
    /// An edge without a field leads to the other cells of the object.
    edges: IdVec<Edges, Vec<(Option<Field>, Set)>>,
}

fn packed(rising: impl Iterator<Item = impl Id>) -> Cow<'static, [Word]> {
    let mut set = Vec::new();
    rising.for_each(|id| words::append(&mut set, id.index()));
    set.into()
}

impl<'a> HeapGraph<'a> {
    /// A node for each allocation site.
    pub fn new(facts: &Facts, solution: &'a Solution) -> Self {
        let (mut edges, mut numbers) = (IdVec::default(), FxHashMap::default());
        let node = |heap: Heap| {
            let fields = solution.fields(heap);
            let listed = || fields.iter().map(|&(field, set)| (Some(field), Set::new(set.index()))).collect();
            (heap, *numbers.entry(std::ptr::from_ref(fields)).or_insert_with(|| edges.push(listed())))
        };
        let nodes = facts.names.heaps.ids().map(node).collect();
        let sets = solution.points_to.sets.iter().map(|(_, set)| packed(set.iter().copied())).collect();
        HeapGraph { solution, contexts: None, nodes, sets, edges }.with_cells_joined(facts)
    }

    /// A node for each object in each heap context, if the solution has kept those.
    pub fn with_contexts(facts: &Facts, solution: &'a Solution) -> Option<Self> {
        let rows = &solution.fixpoint.as_ref().filter(|fixpoint| !fixpoint.semantics.unifies)?.rows;
        let mut edges: IdVec<Edges, _> = IdVec::filled(Vec::new(), rows.objects.len());
        for &(base, field, held) in &rows.fields {
            if let Some(base) = base {
                edges[Edges::new(base.index())].push((Some(field), Set::new(held.index())));
            }
        }
        let nodes = rows.objects.iter().map(|(id, object)| (object.heap, Edges::new(id.index()))).collect();
        let sets = rows.sets.iter().map(|(_, set)| Cow::Borrowed(&set[..])).collect();
        Some(HeapGraph { solution, contexts: Some(rows), nodes, sets, edges }.with_cells_joined(facts))
    }

    fn with_cells_joined(mut self, facts: &Facts) -> Self {
        if facts.layout.is_empty() && facts.array_layout.is_empty() {
            return self;
        }
        let layouts = Layouts::new(facts);
        let contexts = self.contexts.iter().flat_map(|rows| rows.objects.iter().map(|(_, object)| object.context));
        let contexts = contexts.chain(std::iter::repeat(Default::default()));
        let cells = self.nodes().zip(contexts).map(|((node, heap), ctx)| (layouts.object_of(heap), ctx, node));
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable();
        for object in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|object| object.len() > 1) {
            let whole = self.sets.push(packed(object.iter().map(|cell| cell.2)));
            for &(.., cell) in object {
                let joined = [self.edges(self.edges_of(cell)), &[(None, whole)]].concat();
                self.nodes[cell].1 = self.edges.push(joined);
            }
        }
        self
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Node, Heap)> {
        self.nodes.iter().map(|(node, &(heap, _))| (node, heap))
    }

    pub fn heap(&self, node: Node) -> Heap {
        self.nodes[node].0
    }

    pub fn edges_of(&self, node: Node) -> Edges {
        self.nodes[node].1
    }

    pub fn edges(&self, edges: Edges) -> &[(Option<Field>, Set)] {
        &self.edges[edges]
    }

    /// What `var` points to, in each of its contexts.
    pub fn sets_of(&self, var: Var) -> impl Iterator<Item = Set> {
        let rows = self.contexts.map_or(&[][..], |rows| &rows.vars);
        let own = rows[rows.partition_point(|row| row.0 < var)..].iter().take_while(move |row| row.0 == var);
        let projected = self.contexts.is_none().then(|| self.solution.set_of(var).index());
        own.map(|row| row.2.index()).chain(projected).map(Set::new)
    }

    /// No marks yet.
    pub fn marks(&self) -> Marks<'_> {
        Marks { graph: self, bits: vec![0; self.nodes.len().div_ceil(64)].into() }
    }

    /// Prepares to tell which of `sets` hold a node.
    pub fn watch(&self, sets: impl Iterator<Item = Set>) -> Watch {
        let mut by_word = vec![Vec::new(); self.nodes.len().div_ceil(64)];
        let mut is_watched = IdVec::filled(false, self.sets.len());
        for set in sets.filter(|&set| !std::mem::replace(&mut is_watched[set], true)) {
            self.sets[set].iter().for_each(|&Word { at, bits }| by_word[at as usize].push((set, bits)));
        }
        Watch { by_word: by_word.into(), is_watched: is_watched.into() }
    }
}

/// Marked nodes. With them, going through many sets costs their words and not their members.
pub(super) struct Marks<'a> {
    graph: &'a HeapGraph<'a>,
    bits: RefCell<Vec<u64>>,
}

impl Marks<'_> {
    /// The members of `set` that have no mark.
    pub fn outside(&self, set: Set) -> Vec<Node> {
        let marked = self.bits.borrow();
        let left = self.graph.sets[set].iter().map(|&Word { at, bits }| Word { at, bits: bits & !marked[at as usize] });
        words::ids(&left.filter(|word| word.bits != 0).collect::<Vec<_>>()).map(Node::new).collect()
    }

    /// The same, which are then marked.
    pub fn add_set(&self, set: Set) -> Vec<Node> {
        let fresh = self.outside(set);
        fresh.iter().for_each(|&node| _ = self.add(node));
        fresh
    }

    /// Marks a node, and says whether it had no mark.
    pub fn add(&self, node: Node) -> bool {
        let Word { at, bits } = Word::single(node.index());
        let word = &mut self.bits.borrow_mut()[at as usize];
        std::mem::replace(word, *word | bits) & bits == 0
    }
}

/// Some sets, which wait for a node that they hold.
pub(super) struct Watch {
    /// For each word, the sets that have bits in it.
    by_word: RefCell<Vec<Vec<(Set, u64)>>>,
    is_watched: RefCell<IdVec<Set, bool>>,
}

impl Watch {
    /// The watched sets that hold `node`. Each is given once only, so the work is bounded by the size of the sets.
    pub fn take_holding(&self, node: Node) -> Vec<Set> {
        let (mut by_word, mut is_watched) = (self.by_word.borrow_mut(), self.is_watched.borrow_mut());
        let wanted = Word::single(node.index());
        let mut holding = Vec::new();
        by_word[wanted.at as usize].retain(|&(set, bits)| {
            if bits & wanted.bits != 0 && std::mem::take(&mut is_watched[set]) {
                holding.push(set);
            }
            is_watched[set]
        });
        holding
    }
}
