//! From a function's body to facts: its parameters, stores, calls and results.

mod locals;
mod values;

use rustc_hash::FxHashMap;

use super::control::{ControlEmitter, Effect, Effects};
use super::ir::{
    Access, AccessKind, Body, Call, CallKind, Instruction, Local, ModuleId, Node, Op, Operand, Symbol, Value,
};
use super::link::{self, Linked};
use super::objects::{Emitter, Place};
use super::prepare::Prepared;
use super::shapes::{Shape, Shapes};
use super::wrappers::FRESH_ARGUMENT;
use crate::facts::{Facts, Heap, Id, IdVec, Method, Site, Step, Var};

pub fn facts(linked: &Linked, prepared: &Prepared) -> Facts {
    let (mut emitter, mut shapes) = (Emitter::new(linked, prepared), Shapes::default());
    emitter.globals();
    for (symbol, body) in prepared.bodies.iter() {
        body.iter().for_each(|body| FunctionEmitter::new(&mut emitter, symbol, body).emit(&mut shapes));
    }
    shapes.emit(&mut emitter);
    emitter.facts.entry = prepared.entries.iter().map(|&entry| (emitter.method(entry),)).collect();
    emitter.facts.start_method = prepared.main.iter().map(|&main| (emitter.method(main),)).collect();
    emitter.facts
}

struct FunctionEmitter<'e, 'm> {
    out: &'e mut Emitter<'m>,
    method: Method,
    body: &'m Body,
    symbol: Symbol,
    module: ModuleId,
    name: &'m str,
    definitions: IdVec<Value, Option<&'m Instruction>>,
    repeated_offsets: FxHashMap<Operand, Operand>,
    vars: IdVec<Value, Option<Var>>,
    /// The variables that hold a symbol's address, or a value at a constant distance.
    addresses: FxHashMap<(Operand, Step, Step), Var>,
    /// Variables whose statements are yet to be emitted.
    undefined: Vec<(Var, &'m Instruction)>,
    objects: FxHashMap<Value, Heap>,
    sites: FxHashMap<Value, Site>,
    /// How many sites, and how many objects, are named after each callee.
    counts: FxHashMap<(&'m str, bool), u32>,
    stems: IdVec<Local, Option<String>>,
    made_up: u32,
}

impl<'e, 'm> FunctionEmitter<'e, 'm> {
    fn new(out: &'e mut Emitter<'m>, symbol: Symbol, body: &'m Body) -> Self {
        let linkee = &out.linked.symbols[symbol];
        FunctionEmitter {
            method: out.method(symbol),
            module: linkee.module,
            name: &linkee.name,
            definitions: body.definitions(),
            repeated_offsets: body.repeated_offsets(),
            vars: IdVec::filled(None, body.classes.len()),
            addresses: FxHashMap::default(),
            undefined: Vec::new(),
            objects: FxHashMap::default(),
            sites: FxHashMap::default(),
            counts: FxHashMap::default(),
            stems: IdVec::filled(None, body.variables.len()),
            made_up: 0,
            out,
            symbol,
            body,
        }
    }

    fn emit(mut self, shapes: &mut Shapes) {
        let (body, method) = (self.body, self.method);
        let start = self.place(self.described());
        self.out.facts.method_location.extend(start.map(|(file, line)| (method, file, line)));
        self.parameters();
        if self.symbol == link::external() {
            // Unknown code that is called through a pointer gets that pointer too.
            let given = body.variadic.and_then(|given| self.vars[given]);
            self.out.facts.this_var.extend(given.map(|given| (method, given)));
        }
        // Objects come first, so that a variable in memory has the plain name.
        let in_blocks = body.blocks.iter().flat_map(|(id, block)| block.instructions.iter().map(move |it| (id, it)));
        for (block, instruction) in in_blocks {
            if let (Some(value), Op::Allocate(object)) = (instruction.result, &instruction.op) {
                let heap = self.object(object, instruction.location, block.index() == 0);
                self.objects.insert(value, heap);
                self.var(Operand::Value(value));
            }
        }
        let mut effects = Effects::default();
        for (_, block) in body.blocks.iter() {
            for instruction in &block.instructions {
                effects.add(self.effect(instruction, shapes), self.place(instruction.location));
            }
            effects.end_block(self.place(block.location));
        }
        self.returns();
        while let Some((var, instruction)) = self.undefined.pop() {
            self.define(var, instruction);
        }
        let start = start.unwrap_or_else(|| (self.out.facts.names.texts.intern(self.name), 0));
        let (facts, vars, repeats) = (&mut self.out.facts, &self.vars, self.symbol == link::external());
        ControlEmitter { facts, method, body, vars, pointee: self.out.pointee, start, repeats }.emit(&effects);
    }

    /// Emits what an instruction does whether or not its result is used.
    fn effect(&mut self, instruction: &Instruction, shapes: &mut Shapes) -> Effect {
        let &Instruction { result, location, .. } = instruction;
        match instruction.op {
            Op::Load(access) if let Some(base) = self.address(access.address) => Effect::Load(base, access, result),
            Op::Store(access, value) if let Some(base) = self.address(access.address) => {
                Effect::Store(base, access, self.store(base, access, value, location))
            }
            Op::Call(ref call) => {
                let site = self.call(call, location, shapes);
                self.sites.extend(result.map(|result| (result, site)));
                Effect::Call(site, call.kind)
            }
            Op::Bind(local, value) => Effect::Bind(local, self.bind(local, value, location)),
            Op::Fence => Effect::Fence,
            _ => Effect::None,
        }
    }

    fn returns(&mut self) {
        let (mut has_address, mut has_other) = (false, false);
        for instruction in self.body.instructions() {
            let Op::Return(value) = instruction.op else { continue };
            let (var, place) = (self.var(value), self.place(instruction.location));
            self.out.facts.formal_return.extend(var.map(|var| (self.method, var)));
            self.out.facts.return_location.extend(var.zip(place).map(|(var, (file, line))| (var, file, line)));
            *if var.is_some() { &mut has_address } else { &mut has_other } = true;
        }
        // A variable without a statement stands for null.
        if has_address && has_other {
            let null = self.temporary(None, None);
            self.out.facts.formal_return.push((self.method, null));
        }
    }

    fn described(&self) -> Option<Node> {
        self.out.linked.symbols[self.symbol].entity.and_then(|entity| entity.described)
    }

    fn place(&mut self, location: Option<Node>) -> Option<Place> {
        self.out.place(self.module, location)
    }

    fn parameters(&mut self) {
        let (body, most) = (self.body, self.out.prepared.most_arguments);
        let fixed = body.parameters.iter().map(|parameter| parameter.value).enumerate();
        let rest = body
            .variadic
            .into_iter()
            .flat_map(|value| (body.parameters.len()..most.max(body.parameters.len() + 1)).map(move |at| (at, value)));
        for (at, value) in fixed.chain(rest).chain(body.fresh.map(|value| (FRESH_ARGUMENT, value))) {
            let var = self.var(Operand::Value(value));
            self.out.facts.formal_arg.extend(var.map(|var| (self.method, at as u32, var)));
            self.out.facts.exact_var.extend(var.map(|var| (var,)));
        }
        let restricted = body.parameters.iter().filter(|parameter| parameter.no_alias);
        self.out.facts.restrict_var.extend(restricted.filter_map(|parameter| Some((self.vars[parameter.value]?,))));
    }

    /// Gives the variable of the value, if that needs a Store row.
    fn store(&mut self, base: Var, access: Access, value: Operand, location: Option<Node>) -> Option<Var> {
        let word = self.out.linked.modules[self.module].types.pointer.size;
        let from =
            if access.may_move_piece(word, &self.definitions) { self.holder(value, false) } else { self.var(value) };
        // Only a Store row can be without a point, and a variable without a statement stands for a number.
        let from = from.or_else(|| (access.kind == AccessKind::Deferred).then(|| self.temporary(None, location)))?;
        let (place, pointee) = (self.place(location), self.out.pointee);
        let member = self.member(access.address);
        self.out.members.stored.extend(member.map(|member| (member, from)));
        self.out.facts.store.push((base, pointee, from));
        self.out.facts.store_location.extend(place.map(|(file, line)| (from, file, line, Some(base), Some(pointee))));
        Some(from)
    }

    /// `function/callee/0`, and so on.
    fn numbered(&mut self, callee: &'m str, is_object: bool) -> String {
        let count = self.counts.entry((callee, is_object)).or_default();
        *count += 1;
        format!("{}/{callee}/{}", self.name, *count - 1)
    }

    fn call(&mut self, call: &Call, location: Option<Node>, shapes: &mut Shapes) -> Site {
        let (symbols, method) = (&self.out.linked.symbols, self.method);
        let direct =
            call.callee.symbol().filter(|&callee| symbols[callee].function().is_some() || callee == link::external());
        let name = self.numbered(direct.map_or("(*)", |callee| &symbols[callee].name), false);
        let (site, place) = (self.out.facts.names.sites.push_new(&[&name]), self.place(location));
        self.out.facts.site_location.extend(place.map(|(file, line)| (site, file, line)));
        if let Some(callee) = direct {
            let callee = self.out.method(callee);
            self.out.facts.scall.push((callee, site, method));
        } else {
            let base = self.var(call.callee).unwrap_or_else(|| self.temporary(None, location));
            let (signature, callable) = shapes.id((self.symbol != link::external()).then(|| Shape::of(call)), self.out);
            self.out.facts.vcall.push((base, signature, site, method));
            self.out.facts.receiver_type.push((site, callable));
        }
        let arguments = call.arguments.iter().map(|argument| argument.value).enumerate();
        for (at, value) in arguments.chain(call.fresh.map(|fresh| (FRESH_ARGUMENT, fresh))) {
            let var = self.var(value);
            if call.kind == CallKind::Modelled {
                // The result comes first.
                self.out.facts.modelled_value.extend(var.map(|var| (site, var, (at as u32).checked_sub(1))));
            } else {
                self.out.facts.actual_arg.extend(var.map(|var| (site, at as u32, var)));
            }
        }
        if let Some((kind, detail)) = &call.gap {
            let [kind, detail] = [kind, detail.as_str()].map(|text| self.out.facts.names.texts.intern(text));
            self.out.facts.gap.push((site, method, kind, detail));
        }
        site
    }
}
