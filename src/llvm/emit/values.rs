//! The variables of values, and their definitions. A value gets a variable only once a statement needs it.

use super::FunctionEmitter;
use crate::facts::{Step, Var};
use crate::llvm::casts::Member;
use crate::llvm::ir::{AccessKind, Cargo, Instruction, Node, Op, Operand, Operator, Symbol, Value};
use crate::llvm::types::Ty;

/// How many offsets in a row are added up into one.
const LONGEST_CHAIN: usize = 16;

/// `root + step`.
struct Chain {
    root: Operand,
    step: Step,
    /// The last offset that is not a constant, and the distance from it. Equal ones are one address at run time.
    identity: Option<(Operand, Step)>,
    reaches_end: bool,
}

impl<'m> FunctionEmitter<'_, 'm> {
    /// A temporary, named as in the IR if it is the whole of a value there.
    pub(super) fn temporary(&mut self, value: Option<Value>, location: Option<Node>) -> Var {
        let spelling = value.and_then(|value| self.body.spellings.get(value)).filter(|it| !it.is_empty());
        let var = match spelling {
            Some(spelling) => {
                let spelling = &self.out.linked.modules[self.module].text[spelling.clone()];
                self.out.facts.names.vars.push_new(&[self.name, "/%", spelling])
            }
            None => {
                self.made_up += 1;
                self.out.facts.names.vars.push_new(&[self.name, "/$", &self.made_up.to_string()])
            }
        };
        // Without debug information, the IR's values are all the variables that there are.
        let is_hidden = spelling.is_none() || self.described().is_some();
        self.out.facts.temporary.extend(is_hidden.then_some((var,)));
        self.locate(var, location);
        self.out.facts.ssa_var.push((var,));
        var
    }

    fn locate(&mut self, var: Var, location: Option<Node>) {
        let place = self.place(location);
        self.out.facts.var_location.extend(place.map(|(file, line)| (var, file, line)));
    }

    /// The variable of an operand, unless it can hold no address.
    pub(super) fn var(&mut self, operand: Operand) -> Option<Var> {
        (self.body.cargo_of(operand) == Cargo::Address).then(|| self.holder(operand, false))?
    }

    /// The same for an operand that is loaded from or stored to, so that it is not past the end of an array.
    pub(super) fn address(&mut self, operand: Operand) -> Option<Var> {
        self.holder(operand, true)
    }

    pub(super) fn holder(&mut self, operand: Operand, is_accessed: bool) -> Option<Var> {
        if self.body.cargo_of(operand) == Cargo::Nothing {
            return None;
        }
        let Operand::Value(value) = operand else { return operand.symbol().map(|symbol| self.symbol_address(symbol)) };
        let definition = self.definitions[value];
        if let Some(&Instruction { op: Op::Offset { .. }, location, .. }) = definition
            && let Some(chain) = self.chain(value, is_accessed)
        {
            return self.offset(value, chain, location);
        }
        if self.vars[value].is_none() {
            let var = self.temporary(Some(value), definition.map_or(self.described(), |it| it.location));
            self.undefined.extend(definition.map(|definition| (var, definition)));
            self.vars[value] = Some(var);
        }
        self.vars[value]
    }

    fn symbol_address(&mut self, symbol: Symbol) -> Var {
        let key = (Operand::Symbol(symbol), Step::NONE, Step::NONE);
        if let Some(&var) = self.addresses.get(&key) {
            return var;
        }
        let (var, heap) = (self.temporary(None, None), self.out.heap_of(symbol));
        self.out.facts.alloc.push((var, heap, Some(self.method)));
        self.out.facts.exact_var.push((var,));
        self.addresses.insert(key, var);
        var
    }

    /// Adds up the offsets that lead to `value`, unless they are too many.
    fn chain(&self, value: Value, is_accessed: bool) -> Option<Chain> {
        let mut chain = Chain { root: Operand::Value(value), step: Step::NONE, identity: None, reaches_end: false };
        // An index may be one past the last element, unless the element or a member of it is what is used.
        let mut may_be_end = !is_accessed;
        for _ in 0..LONGEST_CHAIN {
            let definition = chain.root.value().and_then(|value| self.definitions[value]);
            let Some(&Op::Offset { base, mut step, .. }) = definition.map(|it| &it.op) else { return Some(chain) };
            if step.stride != 0 {
                let first = self.repeated_offsets.get(&chain.root).copied().unwrap_or(chain.root);
                chain.identity.get_or_insert((first, chain.step));
            }
            if step.count > 1
                && (chain.step.offset < 0 || chain.step.count == 0 || (may_be_end && chain.step.offset == 0))
            {
                (step.count, chain.reaches_end, may_be_end) = (step.count + 1, true, false);
            }
            (chain.root, chain.step) = (base, step.then(chain.step));
        }
        None
    }

    fn offset(&mut self, value: Value, chain: Chain, location: Option<Node>) -> Option<Var> {
        let Chain { root, step, identity, reaches_end } = chain;
        let (from, distance) = identity.unwrap_or((root, step));
        if let Some(&var) = self.addresses.get(&(from, distance, step)) {
            return Some(var);
        }
        let base = self.holder(root, false)?;
        if step == Step::NONE {
            return Some(base);
        }
        let var = self.temporary((!reaches_end).then_some(value), location);
        self.field_address(var, Some(base), step);
        self.out.facts.exact_var.push((var,));
        self.addresses.insert((from, distance, step), var);
        Some(var)
    }

    /// The innermost member, or else the global variable, that an address is spelled as.
    pub(super) fn member(&self, mut address: Operand) -> Option<Member<'m>> {
        let symbols = &self.out.linked.symbols;
        for _ in 0..LONGEST_CHAIN {
            let Operand::Value(value) = address else { return Some((&symbols[address.symbol()?].name, 0)) };
            let Op::Offset { base, step, viewed, .. } = &self.definitions[value]?.op else { return None };
            match viewed.as_ref().and_then(Ty::tag) {
                Some(tag) => return Some((tag, step.offset)),
                None => address = *base,
            }
        }
        None
    }

    fn field_address(&mut self, to: Var, base: Option<Var>, Step { offset, stride, count }: Step) {
        self.out.facts.field_address.extend(base.map(|base| (to, base, offset, stride, count)));
    }

    pub(super) fn assign(&mut self, to: Var, from: Operand) {
        let from = self.holder(from, false).filter(|&from| from != to);
        self.out.facts.moves.extend(from.map(|from| (to, from)));
    }

    /// Whether the rows of a definition cover all that it may give, and not only the addresses among that.
    fn is_exact(&self, value: Value, op: &Op) -> bool {
        let is_address = |operand: &Operand| self.body.cargo_of(*operand) == Cargo::Address;
        is_address(&Operand::Value(value))
            && match op {
                Op::Phi(incoming) => incoming.iter().all(|(_, from)| is_address(from)),
                Op::Merge(sources) => sources.iter().all(is_address),
                Op::Load(access) => access.kind == AccessKind::Plain,
                Op::Allocate(_) | Op::Offset { .. } | Op::Call(_) => true,
                _ => false,
            }
    }

    pub(super) fn define(&mut self, var: Var, instruction: &Instruction) {
        let Some(value) = instruction.result else { return };
        self.out.facts.exact_var.extend(self.is_exact(value, &instruction.op).then_some((var,)));
        match instruction.op {
            Op::Allocate(_) => self.out.facts.alloc.push((var, self.objects[&value], Some(self.method))),
            Op::Phi(ref incoming) => incoming.iter().for_each(|&(_, from)| self.assign(var, from)),
            Op::Merge(ref sources) => sources.iter().for_each(|&from| self.assign(var, from)),
            Op::Resize(from) => self.assign(var, from),
            Op::Offset { base, step, .. } => {
                let base = self.var(base);
                self.field_address(var, base, Step { count: step.count + u32::from(step.count > 1), ..step });
            }
            Op::Arithmetic(operator, left, right) => {
                let left = self.var(left);
                // A difference leads back only to the object of its first operand.
                let right = if operator == Operator::Subtract && left.is_some() { None } else { self.var(right) };
                [left, right].into_iter().for_each(|base| self.field_address(var, base, Step::ANYWHERE));
            }
            Op::Load(access) => {
                let base = self.address(access.address);
                self.out.facts.load.extend(base.map(|base| (var, base, self.out.pointee)));
                let member = self.member(access.address);
                self.out.members.loaded.extend(member.map(|member| (var, member)));
            }
            Op::Call(_) => self.out.facts.actual_return.push((self.sites[&value], var)),
            _ => {}
        }
    }
}
