//! Andersen's call graph on the control flow: who calls whom from where, and what may run twice at once.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::control::{Action, ControlFlow, Point, Statement};
use crate::facts::{Facts, Id, IdVec, Method, Site, ids};
use crate::solution::Solution;

ids! {
    /// An edge of the solution's call graph, by its position.
    Call;
    /// A method's place in an order of the call graph in which no callee comes before its caller.
    Depth;
}

pub(crate) struct Calls<'a> {
    edges: &'a [(Method, Site, Method)],
    /// The first edge of each point, and the one after its last.
    out_of: IdVec<Point, (Call, Call)>,
    /// The calls of each method that have a point.
    into: IdVec<Method, Vec<(Point, Call)>>,
    callers: IdVec<Method, Vec<Method>>,
    pub without_point: Vec<Call>,
    /// Those, and the calls back from code without points: their callees may run on another thread.
    pub spawning: Vec<Call>,
    /// The methods that run without being called.
    pub roots: Vec<Method>,
    /// The one method that runs first and once, if there is one.
    pub start: Option<Method>,
    concurrent: FixedBitSet,
    recursive: FixedBitSet,
    depths: IdVec<Method, Depth>,
}

impl<'a> Calls<'a> {
    pub fn new(facts: &Facts, solution: &'a Solution, control: &ControlFlow) -> Calls<'a> {
        let (edges, count) = (solution.call_graph(), control.background.index() + 1);
        let mut starts: Vec<_> = facts.start_method.iter().map(|row| row.0).filter(|&it| control.runs(it)).collect();
        starts.dedup();
        let mut calls = Calls {
            edges,
            out_of: control.points.iter().map(|(_, statement)| edges_of(statement, edges)).collect(),
            into: IdVec::filled(Vec::new(), count),
            callers: IdVec::filled(Vec::new(), count),
            without_point: Vec::new(),
            spawning: Vec::new(),
            roots: Vec::new(),
            start: starts.first().copied().filter(|_| starts.len() == 1),
            concurrent: FixedBitSet::with_capacity(count),
            recursive: FixedBitSet::with_capacity(count),
            depths: IdVec::filled(Depth::new(0), count),
        };
        let mut has_point = FixedBitSet::with_capacity(edges.len());
        for (point, statement) in control.points.iter() {
            for (call, callee) in calls.at(point) {
                has_point.insert(call.index());
                calls.into[callee].push((point, call));
                calls.callers[callee].push(statement.method);
                if !control.body(statement.method).is_ordered && control.body(callee).is_ordered {
                    calls.spawning.push(call);
                }
            }
        }
        control.bodies().for_each(|(method, _)| calls.callers[method].dedup());
        calls.without_point = has_point.zeroes().map(Call::new).collect();
        calls.spawning.extend(&calls.without_point);
        let mut threads: Vec<_> =
            calls.spawning.iter().map(|&call| calls.edge(call).2).chain([control.background]).collect();

        let mut is_called = FixedBitSet::with_capacity(count);
        is_called.extend(edges.iter().filter(|_| !facts.entry.is_empty()).map(|edge| edge.2.index()));
        let called_from_outside =
            facts.entry.iter().map(|row| row.0).chain(facts.class_initializer.iter().map(|row| row.1));
        called_from_outside.for_each(|method| is_called.remove(method.index()));
        calls.roots = solution.reachable().iter().copied().filter(|method| !is_called[method.index()]).collect();
        threads.extend(calls.roots.iter().filter(|&&root| !starts.is_empty() && Some(root) != calls.start));

        while let Some(method) = threads.pop() {
            if !calls.concurrent.put(method.index()) {
                let own = edges[edges.partition_point(|edge| edge.0 < method)..].iter();
                threads.extend(own.take_while(|edge| edge.0 == method).map(|edge| edge.2));
            }
        }
        calls.find_recursion();
        calls
    }

    fn find_recursion(&mut self) {
        let pairs =
            self.callers.iter().flat_map(|(callee, callers)| callers.iter().map(move |&caller| (caller, callee)));
        let graph = DiGraph::<(), ()>::from_edges(pairs.clone().map(|(a, b)| (a.index() as u32, b.index() as u32)));
        for (depth, component) in kosaraju_scc(&graph).iter().rev().enumerate() {
            for method in component.iter().map(|node| Method::new(node.index())) {
                self.depths[method] = Depth::new(depth);
                self.recursive.set(method.index(), component.len() > 1);
            }
        }
        self.recursive.extend(pairs.filter(|(caller, callee)| caller == callee).map(|(method, _)| method.index()));
    }

    /// The edges out of a point, with their callees.
    pub fn at(&self, point: Point) -> impl Iterator<Item = (Call, Method)> + Clone + use<'a> {
        let (edges, (start, end)) = (self.edges, self.out_of[point]);
        (start.index()..end.index()).map(move |call| (Call::new(call), edges[call].2))
    }

    pub fn edge(&self, call: Call) -> (Method, Site, Method) {
        self.edges[call.index()]
    }

    pub fn leading_to(&self, method: Method) -> &[(Point, Call)] {
        &self.into[method]
    }

    /// Whether it may run beside other code, as a thread or a signal handler does.
    pub fn is_concurrent(&self, method: Method) -> bool {
        self.concurrent[method.index()]
    }

    /// Whether its locals exist only once at a time.
    pub fn has_one_frame(&self, method: Method) -> bool {
        !self.is_concurrent(method) && !self.recursive[method.index()]
    }

    /// Whether it may start in a state that no call with a point has left.
    pub fn is_open(&self, method: Method) -> bool {
        self.is_concurrent(method) || (self.start != Some(method) && self.roots.binary_search(&method).is_ok())
    }

    pub fn depth(&self, method: Method) -> Depth {
        self.depths[method]
    }

    /// The methods whose call may run one of `points`, each with the nearest of them; `None` if finding them takes
    /// more than `allowance` steps. A method that is not wanted is left out, and its callers are not followed.
    pub fn above(
        &self,
        points: impl Iterator<Item = (Method, Point)>,
        is_wanted: impl Fn(Method) -> bool,
        mut allowance: usize,
    ) -> Option<FxHashMap<Method, Point>> {
        let mut queue = VecDeque::from_iter(points.take(allowance.saturating_add(1)));
        allowance.checked_sub(queue.len())?;
        let mut found = FxHashMap::default();
        while let Some((method, point)) = queue.pop_front() {
            if is_wanted(method) && !found.contains_key(&method) {
                found.insert(method, point);
                allowance = allowance.checked_sub(self.callers[method].len())?;
                queue.extend(self.callers[method].iter().map(|&caller| (caller, point)));
            }
        }
        Some(found)
    }
}

fn edges_of(statement: &Statement, edges: &[(Method, Site, Method)]) -> (Call, Call) {
    let Action::Call(site) = statement.action else { return (Call::new(0), Call::new(0)) };
    let start = edges.partition_point(|edge| (edge.0, edge.1) < (statement.method, site));
    (Call::new(start), Call::new(edges.partition_point(|edge| (edge.0, edge.1) <= (statement.method, site))))
}
