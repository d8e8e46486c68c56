//! The names of a body's variables, sites and objects, as they follow the method's own name and a slash.
//!
//! Invariant: no two things of one kind get the same name, so the facts need not look names up.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Graph, Inputs, Op, Position, Value};
use super::bytecode::Pc;
use super::classes::Classes;
use super::simplify;
use crate::facts::{Id, IdVec, ids};

ids! {
    /// A variable of the source program, within one method.
    Local;
}

#[derive(Default)]
pub(super) struct SourceLocals {
    /// The name and line of each.
    pub declared: IdVec<Local, (String, u32)>,
    /// In the order of the code.
    pub assignments: Vec<(Local, Value, Position)>,
    pub reads: Vec<(Value, Pc, Local)>,
}

#[derive(Clone, Default)]
struct NodeNames {
    variable: Range<u32>,
    variable_line: u32,
    label: Range<u32>,
}

pub(super) struct LocalNames {
    text: String,
    nodes: Vec<NodeNames>,
    /// The lines at which a merge's variable is assigned each value. Sorted.
    assigned: Vec<(Value, Value, u32)>,
}

impl LocalNames {
    /// The name and line of the variable that holds a node's value, if it needs one.
    pub fn variable(&self, node: usize) -> Option<(&str, u32)> {
        let names = &self.nodes[node];
        (!names.variable.is_empty()).then(|| (self.slice(&names.variable), names.variable_line))
    }

    /// The line at which the source gives `from` to the variable of a merge, if it does.
    pub fn assignment_line(&self, merge: Value, from: Value) -> Option<u32> {
        let first = self.assigned.get(self.assigned.partition_point(|row| (row.0, row.1) < (merge, from)))?;
        ((first.0, first.1) == (merge, from)).then_some(first.2)
    }

    /// The name of a node's site or object.
    pub fn label(&self, node: usize) -> &str {
        self.slice(&self.nodes[node].label)
    }

    fn slice(&self, range: &Range<u32>) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }

    fn write(&mut self, name: std::fmt::Arguments<'_>) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text.write_fmt(name).expect("a string takes any text");
        start..self.text.len() as u32
    }

    fn is_named(&self, value: Value) -> bool {
        !self.nodes[value.index()].variable.is_empty()
    }

    fn name_variable(&mut self, value: Value, name: std::fmt::Arguments<'_>, line: u32) {
        let variable = self.write(name);
        self.nodes[value.index()] = NodeNames { variable, variable_line: line, label: 0..0 };
    }
}

/// Hands out `x`, `x#2`, `x#3` and so on.
#[derive(Default)]
struct Distinct<'a> {
    uses: FxHashMap<&'a str, u32>,
    taken: FxHashSet<Cow<'a, str>>,
}

impl<'a> Distinct<'a> {
    fn name(&mut self, names: &mut LocalNames, value: Value, stem: &'a str, line: u32) {
        let uses = self.uses.entry(stem).or_default();
        loop {
            *uses += 1;
            let name = if *uses == 1 { Cow::Borrowed(stem) } else { Cow::Owned(format!("{stem}#{uses}")) };
            if !name.is_empty() && self.taken.insert(name.clone()) {
                return names.name_variable(value, format_args!("{name}"), line);
            }
        }
    }
}

/// Names everything in a simplified graph, and drops what neither has an effect nor is a source variable.
pub(super) fn name(classes: &Classes, graph: &mut Graph, locals: &SourceLocals) -> LocalNames {
    let nodes = vec![NodeNames::default(); graph.ops.len()];
    let mut names = LocalNames { text: String::with_capacity(8 * nodes.len()), nodes, assigned: Vec::new() };
    let mut distinct = Distinct::default();
    // A value is named after the first variable that it is assigned to, so that moves run as in the source.
    let mut first_holder = vec![None; graph.ops.len()];
    let mut versions = IdVec::filled(Inputs::new(), locals.declared.len());
    let assignments = locals.assignments.iter().filter(|(_, value, _)| *value != Value::NONE);
    for &(local, value, _) in assignments.clone() {
        first_holder[value.index()].get_or_insert(local);
        versions[local].push(value);
    }
    for values in versions.values_mut() {
        values.sort_unstable();
        values.dedup();
    }
    let (existing, mut unions) = (existing_unions(graph, &versions), IdVec::<Local, _>::default());
    for (local, (name, line)) in locals.declared.iter() {
        let is_free =
            |value: &Value| !names.is_named(*value) && first_holder[value.index()].is_none_or(|holder| holder == local);
        let union = existing[local].filter(is_free).unwrap_or_else(|| {
            names.nodes.push(NodeNames::default());
            graph.push(Op::Merge, &versions[local], Position { pc: 0, line: *line })
        });
        distinct.name(&mut names, union, name, *line);
        unions.push(union);
    }
    for &(local, value, position) in assignments {
        names.assigned.extend((unions[local] != value).then_some((unions[local], value, position.line)));
        if !names.is_named(value) {
            distinct.name(&mut names, value, &locals.declared[local].0, graph.positions[value.index()].line);
        }
    }
    read_through_copies(graph, locals, &unions);
    for (union, from, _) in &mut names.assigned {
        if let [only] = graph.inputs[union.index()][..] {
            *from = only;
        }
    }
    names.assigned.sort_unstable();

    let named = (0..graph.ops.len()).map(Value::new).filter(|&value| names.is_named(value));
    let needs_variable = simplify::drop_unused(graph, named);
    let may_clash = locals.declared.iter().any(|(_, (name, _))| name.starts_with('$'));
    let mut numbers = (0_u32..).filter(|number| !(may_clash && distinct.taken.contains(&*format!("${number}"))));
    for value in (0..graph.ops.len()).filter(|&node| needs_variable[node]).map(Value::new) {
        if !names.is_named(value) {
            let number = numbers.next().unwrap_or_default();
            names.name_variable(value, format_args!("${number}"), graph.positions[value.index()].line);
        }
    }
    label(classes, graph, &mut names);
    names
}

/// After `b = a`, both are one value. This makes the statements that read `b` use `b`, so that explanations follow
/// the source. No set changes, since such a variable holds that one value.
fn read_through_copies(graph: &mut Graph, locals: &SourceLocals, unions: &IdVec<Local, Value>) {
    let mut copied_at = FxHashMap::default();
    for &(local, value, position) in locals.assignments.iter().filter(|_| !locals.reads.is_empty()) {
        let union = unions[local].index();
        if matches!(graph.ops[union], Op::Merge) && *graph.inputs[union] == [value] {
            graph.positions[union].pc = *copied_at.entry(local).or_insert(position.pc);
        }
    }
    if copied_at.is_empty() {
        return;
    }
    let mut reads = locals.reads.clone();
    reads.retain(|&(value, _, local)| {
        !copied_at.contains_key(&local) || *graph.inputs[unions[local].index()] == [value]
    });
    reads.sort_unstable();
    for ((op, inputs), position) in graph.ops.iter().zip(&mut graph.inputs).zip(&graph.positions) {
        // A handler assigns its input, and a merge of several values is in no statement.
        let reads_inputs = !matches!(op, Op::Catch { .. }) && (!matches!(op, Op::Merge) || inputs.len() == 1);
        for input in inputs.iter_mut().filter(|_| reads_inputs) {
            let earlier = &reads[..reads.partition_point(|read| (read.0, read.1) < (*input, position.pc))];
            // A copy reads only copies that were made before it, so they form no cycle.
            if let Some(&(value, read_at, local)) = earlier.last()
                && value == *input
                && copied_at.get(&local).is_some_and(|&copied| copied < read_at)
            {
                *input = unions[local];
            }
        }
    }
}

/// For each list of sorted values, the value that already holds just those.
fn existing_unions(graph: &Graph, versions: &IdVec<Local, Inputs>) -> IdVec<Local, Option<Value>> {
    let lists = versions.iter().map(|(_, values)| &values[..]);
    let mut merges: FxHashMap<_, _> = lists.clone().filter(|values| values.len() > 1).map(|it| (it, None)).collect();
    for (node, (op, inputs)) in graph.ops.iter().zip(&graph.inputs).enumerate() {
        if let Op::Merge = op
            && let Some(first) = merges.get_mut(&inputs[..])
        {
            first.get_or_insert(Value::new(node));
        }
    }
    lists.map(|values| if values.len() > 1 { merges[values] } else { values.first().copied() }).collect()
}

/// Sites and objects that would be called alike are numbered in the order of the code.
fn label(classes: &Classes, graph: &Graph, names: &mut LocalNames) {
    let stem = |(node, op): (usize, &Op)| match *op {
        Op::New(class) => Some((node, ["new", " ", &*classes[class].name])),
        Op::Each { action, at: None, .. } => Some((node, ["reflection", ".", action.name()])),
        Op::Call(call, _) | Op::Replaced(call) => {
            Some((node, [&*classes[call.class].name, ".", &*classes[call.method].name]))
        }
        Op::Gap { kind, call: None, .. } => Some((node, [kind, "", ""])),
        _ => None,
    };
    let mut stems: Vec<_> = graph.ops.iter().enumerate().filter_map(stem).collect();
    stems.sort_by_key(|&(node, _)| graph.positions[node].pc);
    let mut counts = FxHashMap::<_, u32>::with_capacity_and_hasher(stems.len(), Default::default());
    for (node, stem @ [first, separator, second]) in stems {
        let count = counts.entry(stem).or_default();
        names.nodes[node].label = names.write(format_args!("{first}{separator}{second}/{count}"));
        *count += 1;
    }
}
