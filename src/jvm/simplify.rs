//! Makes a body as small as it can be without changing any points-to set, since the solver's time follows its size.

use rustc_hash::FxHashMap;

use super::body::{Graph, Op, Value};
use super::bytecode::Invoke;
use super::naming::SourceLocals;
use crate::facts::Id;

/// A pass may get only one loop further, so deep nests of loops keep some needless merges.
const MOST_PASSES: usize = 64;

/// For each value, one that always holds the same objects; itself if it stays.
struct Equals(Vec<Value>);

impl Equals {
    fn find(&mut self, mut value: Value) -> Value {
        while self.0[value.index()] != value {
            self.0[value.index()] = self.0[self.0[value.index()].index()];
            value = self.0[value.index()];
        }
        value
    }

    fn rewrite(&mut self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.find(*value));
    }

    fn stays(&self, node: usize) -> bool {
        self.0[node].index() == node
    }
}

/// Drops merges of one value, repeated statements and statements about no object.
pub(super) fn unify_equal_values(graph: &mut Graph, locals: &mut SourceLocals) {
    let mut equals = Equals((0..graph.ops.len()).map(Value::new).collect());
    let has_merges = graph.ops.contains(&Op::Merge);
    let mut passes = 0..MOST_PASSES;
    loop {
        while has_merges && passes.next().is_some() && drop_trivial_merges(graph, &mut equals) {}
        // Only merges refer to later nodes, so without them one pass finds everything.
        if !(drop_repeats(graph, &mut equals) && has_merges) || passes.is_empty() {
            break;
        }
    }
    for (node, (op, inputs)) in graph.ops.iter_mut().zip(&mut graph.inputs).enumerate() {
        if !equals.stays(node) {
            *op = Op::Nothing;
            inputs.clear();
        } else if passes.is_empty() {
            equals.rewrite(inputs);
        }
    }
    locals.assignments.iter_mut().for_each(|(_, value, _)| *value = equals.find(*value));
    locals.reads.iter_mut().for_each(|(value, ..)| *value = equals.find(*value));
}

/// Goes backwards, since a merge of locals is made before the merges that it reads.
fn drop_trivial_merges(graph: &mut Graph, equals: &mut Equals) -> bool {
    let mut changed = false;
    for (node, inputs) in graph.inputs.iter_mut().enumerate().rev() {
        if matches!(graph.ops[node], Op::Merge) && equals.stays(node) {
            equals.rewrite(inputs);
            inputs.retain(|input| *input != Value::NONE && input.index() != node);
            inputs.sort_unstable();
            inputs.dedup();
            if inputs.len() <= 1 {
                equals.0[node] = inputs.first().copied().unwrap_or(Value::NONE);
                changed = true;
            }
        }
    }
    changed
}

/// The analysis ignores the order of statements, so two loads of one field from one base are equal.
fn drop_repeats(graph: &mut Graph, equals: &mut Equals) -> bool {
    let mut changed = false;
    let mut first = FxHashMap::with_capacity_and_hasher(graph.ops.len(), Default::default());
    for (node, (op, inputs)) in graph.ops.iter().zip(&mut graph.inputs).enumerate() {
        if !equals.stays(node) {
            continue;
        }
        equals.rewrite(inputs);
        let equal = match op {
            Op::Nothing | Op::This | Op::Parameter(_) | Op::New(_) | Op::Call(..) | Op::Caught | Op::Catch { .. } => {
                continue;
            }
            Op::Replaced(_) | Op::Computed => continue,
            Op::Each { .. } if inputs[0] != Value::NONE => continue,
            Op::Merge if inputs.len() != 2 => continue,
            Op::Merge => {
                *first.entry((op, inputs.first().copied(), inputs.get(1).copied())).or_insert(Value::new(node))
            }
            _ if inputs.contains(&Value::NONE) => Value::NONE,
            // Each cast is a place of its own that may fail.
            Op::Cast(_) => continue,
            _ => *first.entry((op, inputs.first().copied(), inputs.get(1).copied())).or_insert(Value::new(node)),
        };
        changed |= equal.index() != node;
        equals.0[node] = equal;
    }
    changed
}

/// Drops the nodes that only yield a value that nothing needs, and says which values need a variable.
pub(super) fn drop_unused(graph: &mut Graph, named: impl Iterator<Item = Value>) -> Vec<bool> {
    let only_yields = |op: &Op| {
        matches!(
            op,
            Op::This | Op::Parameter(_) | Op::Merge | Op::Computed | Op::Shared(..) | Op::Filter(_) | Op::Caught
        ) || matches!(op, Op::Load(_) | Op::StaticLoad(_) | Op::ArrayLoad | Op::Reflective(..) | Op::Reflect(_))
    };
    let mut wanted: Vec<Value> = named.collect();
    let mut needs_variable = vec![false; graph.ops.len()];
    for (node, op) in graph.ops.iter().enumerate().filter(|(_, op)| !only_yields(op)) {
        // An argument that is no object is left out. A call on `null` still has a receiver, whose empty set is reported.
        let required = match op {
            Op::Call(call, _) | Op::Replaced(call) => usize::from(call.kind != Invoke::Static),
            Op::Each { .. } => 1,
            _ => usize::MAX,
        };
        let inputs = graph.inputs[node].iter().enumerate();
        wanted.extend(inputs.filter(|&(at, &input)| at < required || input != Value::NONE).map(|(_, &input)| input));
        wanted.extend(matches!(op, Op::New(_) | Op::Cast(_)).then_some(Value::new(node)));
    }
    while let Some(value) = wanted.pop() {
        if !std::mem::replace(&mut needs_variable[value.index()], true) && only_yields(&graph.ops[value.index()]) {
            wanted.extend(&graph.inputs[value.index()]);
        }
    }
    for (op, _) in graph.ops.iter_mut().zip(&needs_variable).filter(|(op, needed)| !**needed && only_yields(op)) {
        *op = Op::Nothing;
    }
    needs_variable
}
