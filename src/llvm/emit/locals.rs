//! A function's variables and objects, under the names that the source has for them.

use std::fmt::Write;

use super::FunctionEmitter;
use crate::facts::{Heap, Var};
use crate::llvm::ir::{Cargo, Class, Local, Node, Object, Operand, Storage, Variable};
use crate::llvm::objects::Description;

impl FunctionEmitter<'_, '_> {
    /// `function/name`; for a variable of an inlined function, `function/callee::name`.
    fn stem(&mut self, local: Local) -> String {
        let (debug, own) = (&self.out.linked.modules[self.module].debug, self.described());
        let spell = || {
            let mut stem = format!("{}/", self.name);
            match &self.body.variables[local] {
                Variable::Named(name) => stem += name,
                &Variable::Described(node) => {
                    if let Some(callee) =
                        debug.function_of(node).filter(|&it| Some(it) != own).and_then(|it| debug.name(it))
                    {
                        _ = write!(stem, "{callee}::");
                    }
                    stem += &debug.name(node).unwrap_or("(unnamed)".into());
                }
            }
            stem
        };
        self.stems[local].get_or_insert_with(spell).clone()
    }

    /// Each assignment to a variable of the source makes a version of it.
    pub(super) fn bind(&mut self, local: Local, value: Operand, location: Option<Node>) -> Option<Var> {
        let is_pointer = value.value().is_some_and(|value| self.body.classes[value] == Class::Pointer);
        if !(is_pointer || value == Operand::Null || self.body.cargo_of(value) == Cargo::Address) {
            return None;
        }
        let stem = self.stem(local);
        let name = self.out.unused(stem);
        let var = self.out.facts.names.vars.push_new(&[&name]);
        // A record of optimised code has no line of its own, and neither has the store of a parameter.
        let computed = value.value().and_then(|value| self.definitions[value]?.location);
        let lines = [location, computed, self.body.variables[local].node()];
        let place = lines.into_iter().find_map(|node| self.place(node).filter(|&(_, line)| line > 0));
        self.out.facts.var_location.extend(place.map(|(file, line)| (var, file, line)));
        self.assign(var, value);
        self.out.facts.ssa_var.push((var,));
        self.out.facts.exact_var.push((var,));
        Some(var)
    }

    pub(super) fn object(&mut self, object: &Object, location: Option<Node>, is_at_entry: bool) -> Heap {
        let (linked, kinds) = (self.out.linked, &self.out.kinds);
        let debug = &linked.modules[self.module].debug;
        let variable = object.local.and_then(|local| self.body.variables[local].node());
        let tag = object.ty.as_ref().and_then(|ty| ty.element().tag());
        let description = Description {
            kind: if matches!(object.storage, Storage::Heap(_)) { kinds.heap } else { kinds.stack },
            ty: object.ty.as_ref(),
            repeats: object.repeats,
            is_single: object.storage == Storage::Stack && is_at_entry,
            method: Some(self.method),
            module: self.module,
            described: variable.map_or_else(|| debug.structure(tag?), |variable| debug.type_of(variable)),
            place: self.place(variable.or(location).or(self.described())),
        };
        let stem = match (object.storage, object.local) {
            (Storage::Heap(allocator), _) => self.numbered(&linked.symbols[allocator].name, true),
            (_, Some(local)) => self.stem(local),
            (Storage::Stack, None) => self.numbered("alloca", true),
            (Storage::Temporary, None) => self.numbered("value", true),
        };
        let heap = self.out.object(stem, &description);
        if object.local.is_some() {
            self.out.name_contents(heap, &description);
        }
        heap
    }
}
