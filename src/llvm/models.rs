//! Putting the effects of library functions and allocation wrappers in place of their calls.

use std::borrow::Cow;

use super::build::{Builder, MOST_WORDS, Size};
use super::ir::{
    Access, AccessKind, Argument, Body, Call, CallKind, Class, Instruction, Op, Operand, Operator, Storage, Symbol,
    Value,
};
use super::libc::{self, Term};
use super::link::{self, Linked};
use super::sizes::{Guess, Hints, PAYLOAD_BYTES};
use super::wrappers::{FRESH_ARGUMENT, Wrapper, Wrappers};
use crate::facts::Step;

struct Expander<'m> {
    linked: &'m Linked<'m>,
    builder: Builder,
    hints: Hints<'m>,
    /// The function's own description, if it is a wrapper.
    wrapper: Option<&'m Wrapper>,
    /// Whether it may be called without the hidden argument.
    is_called_unseen: bool,
    has_misaligned: bool,
    /// The object that holds its variadic arguments.
    arguments: Operand,
}

/// A call of a library function.
struct Site<'c> {
    call: &'c Call,
    callee: Symbol,
    result: Option<Value>,
}

pub fn expand(linked: &Linked, wrappers: &Wrappers, own: Symbol, mut body: Body, is_called_unseen: bool) -> Body {
    let module = linked.module_of(own);
    let (hints, wrapper) = (Hints::new(&body, &module.debug), wrappers.get(&own));
    body.fresh = wrapper.map(|_| body.add_value(Class::Pointer));
    let mut blocks = std::mem::take(&mut body.blocks);
    let builder = Builder::new(body, module.types.pointer.size);
    let mut expander = Expander {
        linked,
        builder,
        hints,
        wrapper,
        is_called_unseen,
        has_misaligned: module.types.has_misaligned,
        arguments: Operand::Undefined,
    };
    if let Some(variadic) = expander.builder.body.variadic.filter(|_| linked.has_definition(own)) {
        expander.arguments = expander.builder.allocate(Storage::Temporary, None, false);
        expander.builder.store(expander.arguments, Operand::Value(variadic));
    }
    for block in blocks.values_mut() {
        for Instruction { result, op, location } in block.instructions.drain(..) {
            expander.builder.location = location;
            let op = match op {
                Op::Call(call) if let Some(callee) = call.callee.symbol() => {
                    expander.direct_call(wrappers, call, callee, result, callee == own)
                }
                op => op,
            };
            if result.is_some() || !matches!(op, Op::Copy(_)) {
                expander.builder.push(result, op);
            }
        }
        block.instructions.append(&mut expander.builder.out);
    }
    Body { blocks, ..expander.builder.body }
}

impl Hints<'_> {
    /// For the term `new(..)` or `opaque` in the model of `call`.
    pub fn guess_for(&self, term: &Term, call: &Call, result: Option<Value>) -> Guess {
        let size = self.product(term.parts.iter().filter_map(Term::argument).map(|at| call.argument(at)));
        if term.name == "opaque" { Guess::one_cell(size) } else { self.guess(size, result) }
    }
}

impl Expander<'_> {
    /// Adds what the call does, and gives what is to define its result.
    fn direct_call(
        &mut self,
        wrappers: &Wrappers,
        mut call: Box<Call>,
        callee: Symbol,
        result: Option<Value>,
        is_own: bool,
    ) -> Op {
        let linked = self.linked;
        let name = linked.symbols[callee].linked_as();
        if let Some(wrapper) = wrappers.get(&callee).filter(|_| call.arguments.len() < FRESH_ARGUMENT) {
            let guess = self.hints.guess_through(&wrapper.guess, |at| call.argument(at), result);
            let fresh = self.allocate(callee, &guess, result);
            let passed = wrapper.passes.iter().map(|&at| call.argument(at));
            let returned: Vec<_> = passed.chain([fresh]).chain(wrapper.may_be_null.then_some(Operand::Null)).collect();
            call.fresh = Some(fresh);
            self.builder.push(None, Op::Call(call));
            return Op::Copy(self.builder.merge(returned));
        }
        if let Some(effects) = linked.model_of(callee) {
            let mut returned = Operand::Plain;
            for effect in effects {
                let value = self.evaluate(effect, &Site { call: &call, callee, result });
                returned = if effect.name == "return" { value } else { returned };
            }
            if !libc::is_intrinsic(name) && !libc::is_state(name) {
                linked.library_state.iter().for_each(|&state| self.overwrite(Operand::Symbol(state), 0));
            }
            if !is_own && !libc::is_intrinsic(name) {
                let values =
                    [Argument::new(returned, Class::Pointer)].into_iter().chain(call.arguments.iter().copied());
                self.builder
                    .push(None, Op::Call(Call::new(call.callee, values.collect(), Class::Void, CallKind::Modelled)));
            }
            return Op::Copy(returned);
        }
        if linked.has_definition(callee) || linked.symbols[callee].function().is_none() {
            return Op::Call(call);
        }
        let gap = linked.gap_for(callee);
        if !libc::is_intrinsic(name) {
            call.gap = Some(gap);
            return Op::Call(call);
        }
        let operands: Vec<_> = call.arguments.iter().map(|argument| argument.value).collect();
        if call.arguments.iter().all(|argument| argument.class != Class::Pointer) {
            return Op::Arithmetic(Operator::Other, call.argument(0), call.argument(1));
        }
        Op::Copy(self.builder.call_unknown(&operands, Some(gap)))
    }

    fn allocate(&mut self, allocator: Symbol, guess: &Guess, result: Option<Value>) -> Operand {
        let is_returned = self.wrapper.zip(result).is_some_and(|(own, result)| own.allocations.contains(&result));
        let handed_in = self.builder.body.fresh.filter(|_| is_returned).map(Operand::Value);
        let own = (handed_in.is_none() || self.is_called_unseen).then(|| {
            let element = guess.element(self.builder.word);
            let repeats = element.size < PAYLOAD_BYTES;
            self.builder.allocate(Storage::Heap(allocator), Some(element), repeats)
        });
        self.builder.merge(handed_in.into_iter().chain(own))
    }

    fn any_of(&mut self, terms: &[Term], site: &Site) -> Operand {
        let values: Vec<_> = terms.iter().map(|term| self.evaluate(term, site)).collect();
        self.builder.merge(values)
    }

    fn pointers_from(&mut self, first: usize, site: &Site) -> Operand {
        let rest = site.call.arguments.iter().skip(first);
        self.builder.merge(rest.filter(|it| it.class == Class::Pointer).map(|it| it.value))
    }

    /// The position of what follows the format, and whether that is a `va_list`. It differs in `__printf_chk`.
    fn after_format(&self, site: &Site) -> (usize, bool) {
        match self.linked.symbols[site.callee].function() {
            Some(function) if function.is_variadic => (function.parameters.len(), false),
            _ => (site.call.arguments.len().saturating_sub(1), true),
        }
    }

    /// The format of a call like `printf` or `vscanf`, if it is a literal.
    fn format(&self, site: &Site) -> Option<Cow<'_, str>> {
        let symbol = site.call.argument(self.after_format(site).0.checked_sub(1)?).symbol()?;
        self.linked.module_of(symbol).literal(self.linked.symbols[symbol].global()?)
    }

    /// The pointers that the format applies to.
    fn formatted(&mut self, site: &Site) -> Operand {
        let (first, is_list) = self.after_format(site);
        let given = self.pointers_from(first, site);
        if !is_list {
            return given;
        }
        // On some targets a `va_list` points to the arguments, and on others to a struct that does.
        let mut held_in = |object| {
            let address = self.builder.offset(object, Step::ANYWHERE);
            self.builder.load(address)
        };
        let near = held_in(given);
        let far = held_in(near);
        self.builder.merge([near, far])
    }

    fn size(&self, term: &Term, site: &Site) -> Size {
        self.hints.product(term.argument().map(|at| site.call.argument(at))).size()
    }

    /// Overwrites bytes with something that is no address.
    fn overwrite(&mut self, address: Operand, size: u32) {
        self.builder.push(None, Op::Store(Access { address, size, kind: self.builder.kind }, Operand::Plain));
    }

    fn evaluate(&mut self, term: &Term, site: &Site) -> Operand {
        if let Some(at) = term.argument() {
            return site.call.argument(at);
        }
        match (term.name, &term.parts[..]) {
            ("null", []) => Operand::Null,
            ("int", []) => Operand::Plain,
            ("arguments", []) => self.arguments,
            ("return", values) => self.any_of(values, site),
            ("rest", [first]) => self.pointers_from(first.argument().unwrap_or(0), site),
            ("formatted", []) => self.formatted(site),
            ("new" | "opaque", _) => {
                self.allocate(site.callee, &self.hints.guess_for(term, site.call, site.result), site.result)
            }
            ("within", bases) => {
                let base = self.any_of(bases, site);
                self.builder.offset(base, Step::ANYWHERE)
            }
            ("element", [array, size]) => {
                let (array, size) = (self.evaluate(array, site), self.size(size, site));
                self.builder.offset(array, Step::new(0, size.unit(), 0))
            }
            ("load", [address]) => {
                let address = self.evaluate(address, site);
                self.builder.load(address)
            }
            ("boxed", [value]) => {
                let (value, object) =
                    (self.evaluate(value, site), self.builder.allocate(Storage::Temporary, None, false));
                self.builder.store(object, value);
                object
            }
            ("call" | "later", [callee, arguments @ ..]) => {
                let class = |term: &Term| if term.name == "int" { Class::Narrow } else { Class::Pointer };
                let arguments =
                    arguments.iter().map(|term| Argument::new(self.evaluate(term, site), class(term))).collect();
                let kind = if term.name == "call" { CallKind::Callback } else { CallKind::Concurrent };
                match self.evaluate(callee, site) {
                    Operand::Null => Operand::Undefined,
                    Operand::Symbol(symbol) if symbol == link::integer() => Operand::Undefined,
                    callee => self.builder.pointer(Op::Call(Call::new(callee, arguments, Class::Void, kind))),
                }
            }
            (name, []) if let Some(symbol) = link::built_in(name) => Operand::Symbol(symbol),
            _ => {
                self.perform(term, site);
                Operand::Plain
            }
        }
    }

    fn perform(&mut self, term: &Term, site: &Site) {
        let word = self.builder.word;
        match (term.name, &term.parts[..]) {
            ("fence", []) => self.builder.push(None, Op::Fence),
            ("anytime", effects) => {
                self.builder.kind = AccessKind::Deferred;
                effects.iter().for_each(|effect| self.perform(effect, site));
                self.builder.kind = AccessKind::Modelled;
            }
            ("converts", [letter, effect]) => {
                if self.format(site).is_none_or(|format| libc::has_conversion(&format, letter.name)) {
                    self.perform(effect, site);
                }
            }
            ("store", [address, values @ ..]) => {
                let (address, value) = (self.evaluate(address, site), self.any_of(values, site));
                self.builder.store(address, value);
            }
            ("write", bases) => {
                let base = self.any_of(bases, site);
                let address = self.builder.offset(base, Step::new(0, 1, Step::ONWARDS.into()));
                self.overwrite(address, 1);
            }
            ("fill", [base, size]) => {
                let bytes = if let Size::Exactly(bytes @ 1..) = self.size(size, site) { bytes } else { u64::MAX };
                let base = self.evaluate(base, site);
                let address = self.builder.offset(base, Step::new(0, 1, bytes));
                self.overwrite(address, 1);
            }
            ("copy", [to, from, size]) => {
                let is_aligned = |term: &Term| {
                    let argument = term.argument().and_then(|at| site.call.arguments.get(at));
                    argument.is_some_and(|argument| u64::from(argument.alignment) >= word)
                };
                let (is_aligned, size) =
                    ((is_aligned(to) || is_aligned(from)) && !self.has_misaligned, self.size(size, site));
                let (to, from) = (self.evaluate(to, site), self.evaluate(from, site));
                self.builder.copy(to, from, size, is_aligned);
            }
            ("shuffle", [array, size]) => {
                let (array, size) = (self.evaluate(array, site), self.size(size, site).unit());
                let size = if size <= MOST_WORDS * word { size } else { 1 };
                let element = self.builder.offset(array, Step::new(0, size, 0));
                self.builder.copy(element, element, Size::MultipleOf(size), size.is_multiple_of(word));
            }
            _ => unreachable!("a test expands every line of the table, and {term:?} is on none"),
        }
    }
}
