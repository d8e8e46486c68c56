//! Which objects that are not global the caller of their method can reach.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{Component, EscapeRules, Exit, OutlivesRules};
use super::{Escape, Heaps};
use crate::clients::heap_graph::{Node, Set};
use crate::clients::id_set::IdSet;
use crate::facts::{Heap, Id, Method, Var};
use crate::groups::grouped;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vertex {
    Object(Node),
    Set(Set),
}

impl Escape<'_> {
    /// Each such object of `allocations` with its method, and the result or parameter that leads to it.
    pub(super) fn outlives(
        &self,
        allocations: &[(Heap, Option<Method>)],
        found: &EscapeRules<'_>,
        heaps: &Heaps<'_>,
    ) -> Vec<(Method, Node, Var)> {
        let (facts, mut rules) = (self.facts, OutlivesRules::default());
        let with_members = IdSet::of(found.member.iter().map(|row| row.1));
        let holds = found.holds.iter().copied().filter(|row| with_members.has(row.1));
        let edges = (holds.clone().map(|(object, set)| (Vertex::Object(object), Vertex::Set(set))))
            .chain(found.member.iter().map(|&(object, set)| (Vertex::Set(set), Vertex::Object(object))));
        let components = components(found.confined.iter().map(|row| Vertex::Object(row.0)), edges.clone());
        let of_object = |object| components.get(&Vertex::Object(object)).copied();
        rules.edge.extend(edges.map(|(from, to)| (components[&from], components[&to])).filter(|it| it.0 != it.1));

        for (heap, method) in allocations.iter().filter_map(|&(heap, method)| Some((heap, method?))) {
            let objects = self.nodes.of(&heap).iter().filter(|_| self.extent.has_method(method));
            rules.allocation.extend(objects.filter_map(|&object| Some((method, of_object(object)?, object))));
        }
        let asked = IdSet::of(rules.allocation.iter().map(|row| row.0));
        let formals = facts.formal_arg.iter().map(|row| (row.0, row.2)).chain(facts.this_var.iter().copied());
        let parameters = self.with_sets(formals.filter(|row| asked.has(row.0))).into_iter();
        let results = self.with_sets(facts.formal_return.iter().copied().filter(|row| asked.has(row.0))).into_iter();
        rules.exit.extend(parameters.map(|(method, var, set)| (method, var, Exit::Parameter(set))));
        rules.exit.extend(results.map(|(method, var, set)| (method, var, Exit::Result(set))));

        // That the caller has passed an object in is no escape, so a parameter opens only what its objects hold.
        let held = grouped(holds.map(|(object, set)| (object, components[&Vertex::Set(set)])));
        for exit in rules.exit.iter().map(|row| row.2).collect::<FxHashSet<_>>() {
            let opened: FxHashSet<_> = match exit {
                Exit::Result(set) => heaps.global.outside(set).into_iter().filter_map(of_object).collect(),
                Exit::Parameter(set) => heaps.global.outside(set).iter().flat_map(|it| held.of(it)).copied().collect(),
            };
            rules.opens.extend(opened.into_iter().map(|component| (exit, component)));
        }
        rules.run();
        rules.outlives
    }
}

/// Gives the vertices that lead to each other one number, which is larger than those of all else that they lead to.
fn components(
    vertices: impl Iterator<Item = Vertex>,
    edges: impl Iterator<Item = (Vertex, Vertex)>,
) -> FxHashMap<Vertex, Component> {
    let mut graph = DiGraph::<Vertex, ()>::default();
    let mut ids: FxHashMap<_, _> = vertices.map(|vertex| (vertex, graph.add_node(vertex))).collect();
    for (from, to) in edges {
        let [from, to] = [from, to].map(|vertex| *ids.entry(vertex).or_insert_with(|| graph.add_node(vertex)));
        graph.add_edge(from, to, ());
    }
    let numbered = kosaraju_scc(&graph).into_iter().enumerate();
    let members = numbered.flat_map(|(at, members)| members.into_iter().map(move |id| (id, Component::new(at))));
    members.map(|(id, component)| (graph[id], component)).collect()
}
