//! Which source variable a slot stands for, from the class file's debug tables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Position, Value};
use super::bytecode::{Code, Pc, Scope, Slot};
use super::naming::{Local, SourceLocals};

pub(super) struct Scopes<'a> {
    /// In the order of slots and starts: each scope, its variable, and the latest end among the slot's scopes so far.
    by_slot: Vec<(&'a Scope<'a>, Local, Pc)>,
    locals: SourceLocals,
    /// The slots that are written outside every scope.
    written_early: FxHashSet<Slot>,
    reads: Vec<(Slot, Local, Value, Position)>,
}

impl<'a> Scopes<'a> {
    /// Compilers split a variable's scope where it is unassigned, and nothing tells such parts from two
    /// variables. So scopes alike in name, slot and type count as one, which never hides an object.
    pub fn new(code: &'a Code<'a>) -> Self {
        let mut locals = SourceLocals::default();
        let mut positions = FxHashMap::default();
        let mut by_slot = Vec::with_capacity(code.scopes.len());
        for scope in &code.scopes {
            let local = *positions.entry((scope.slot, &scope.name, scope.descriptor)).or_insert_with(|| {
                // A scope starts just after the variable's first assignment.
                let line = code.line(scope.range.start.saturating_sub(1));
                locals.declared.push((scope.name.to_string(), line))
            });
            by_slot.push((scope, local, scope.range.end));
        }
        by_slot.sort_by_key(|(scope, ..)| scope.slot);
        for next in 1..by_slot.len() {
            if by_slot[next].0.slot == by_slot[next - 1].0.slot {
                by_slot[next].2 = by_slot[next].2.max(by_slot[next - 1].2);
            }
        }
        Scopes { by_slot, locals, written_early: FxHashSet::default(), reads: Vec::new() }
    }

    fn local_at(&self, slot: Slot, pc: Pc) -> Option<Local> {
        let first_open = self.by_slot.partition_point(|&(scope, _, end)| (scope.slot, end) <= (slot, pc));
        let &(scope, local, _) = self.by_slot.get(first_open)?;
        (scope.slot == slot && scope.range.contains(&pc)).then_some(local)
    }

    /// Notes a parameter's value; `name` is asked for only if the tables give none.
    pub fn receive(&mut self, slot: Slot, value: Value, line: u32, name: impl FnOnce() -> String) {
        let local = self.local_at(slot, 0).unwrap_or_else(|| self.locals.declared.push((name(), line)));
        self.locals.assignments.push((local, value, Position { pc: 0, line }));
    }

    /// Notes the store at `position`, whose next instruction is at `next`.
    pub fn write(&mut self, slot: Slot, position: Position, next: Pc, value: Value) {
        match self.local_at(slot, position.pc).or_else(|| self.local_at(slot, next)) {
            Some(local) => self.locals.assignments.push((local, value, position)),
            None => _ = self.written_early.insert(slot),
        }
    }

    pub fn read(&mut self, slot: Slot, position: Position, value: Value) {
        self.reads.extend(self.local_at(slot, position.pc).map(|local| (slot, local, value, position)));
    }

    /// Some compilers assign a variable well before its scope starts; then only its reads show what it holds.
    pub fn finish(mut self, keeps_reads: bool) -> SourceLocals {
        for (slot, local, value, position) in self.reads {
            self.locals.assignments.extend(self.written_early.contains(&slot).then_some((local, value, position)));
            self.locals.reads.extend(keeps_reads.then_some((value, position.pc, local)));
        }
        self.locals
    }
}
