//! The code that the inputs do not hold: library functions whose address is taken, unknown functions, and callers.

use super::build::Builder;
use super::entries::Starts;
use super::ir::{Argument, Block, Body, Call, CallKind, Class, Op, Operand, Parameter, Symbol};
use super::link::{self, Linked};
use super::module::Function;
use crate::facts::Step;

fn finish(mut builder: Builder, returned: Operand) -> Body {
    builder.push(None, Op::Return(returned));
    builder.body.blocks.push(Block { instructions: builder.out, ..Block::default() });
    builder.body
}

/// The body of a function that is only declared: a call that its model replaces, or else a call of unknown code.
pub fn declared(linked: &Linked, symbol: Symbol, function: &Function, is_address_taken: bool) -> Body {
    let mut builder = Builder::new(Body::default(), linked.module_of(symbol).types.pointer.size);
    let body = &mut builder.body;
    for formal in &function.parameters {
        let value = body.add_value(formal.class);
        body.parameters.push(Parameter { value, no_alias: false });
    }
    body.variadic = function.is_variadic.then(|| body.add_value(Class::Pointer));
    let values = body.parameters.iter().map(|parameter| parameter.value).chain(body.variadic);
    let arguments: Vec<_> = values.map(|value| Argument::new(Operand::Value(value), body.classes[value])).collect();
    let returned = if linked.model_of(symbol).is_some() {
        builder.pointer(Op::Call(Call::new(Operand::Symbol(symbol), arguments, function.returns, CallKind::Plain)))
    } else {
        let given: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
        builder.call_unknown(&given, is_address_taken.then(|| linked.gap_for(symbol)))
    };
    finish(builder, returned)
}

/// All unknown code. It keeps what it is given and the exported variables, and all that those lead to. It may store
/// any of that into any other, return it, and pass it to the functions among it and to the open entries. A function that is
/// itself an argument may also run beside the program, as a thread does.
pub fn external(linked: &Linked, starts: &Starts, most_parameters: usize) -> Body {
    let mut builder = Builder::new(Body::default(), linked.module_of(link::external()).types.pointer.size);
    let given = builder.body.add_value(Class::Pointer);
    builder.body.variadic = Some(given);
    let memory = Operand::Symbol(link::unknown());
    let visible = linked
        .symbols
        .iter()
        .filter(|&(symbol, it)| it.global().is_some() && (it.is_exported() || linked.is_unknown(symbol)));
    let visible = builder.merge(
        visible
            .map(|(symbol, _)| Operand::Symbol(symbol))
            .chain(linked.library_state.iter().copied().map(Operand::Symbol))
            .chain([Operand::Value(given), Operand::Symbol(link::libc())]),
    );
    builder.store(memory, visible);

    let kept = builder.load(memory);
    let known = builder.offset(kept, Step::ANYWHERE);
    let any = builder.merge([known, Operand::Null]);
    let held = builder.load(known);
    builder.store(known, any);
    let mut gained = vec![held];
    let callees = starts.open.iter().map(|&entry| Operand::Symbol(entry));
    for callee in callees.chain([known]) {
        let count = callee
            .symbol()
            .and_then(|it| linked.symbols[it].function())
            .map_or(most_parameters, |it| it.parameters.len() + 1);
        let arguments = vec![Argument::new(any, Class::Pointer); count];
        gained.push(builder.pointer(Op::Call(Call::new(callee, arguments, Class::Pointer, CallKind::Callback))));
    }
    for &callee in &starts.stateful {
        builder.push(None, Op::Call(Call::new(Operand::Symbol(callee), Vec::new(), Class::Void, CallKind::Callback)));
    }
    // The call through `known` passes its arguments.
    builder.push(None, Op::Call(Call::new(Operand::Value(given), Vec::new(), Class::Void, CallKind::Concurrent)));
    let gained = builder.merge(gained);
    builder.store(memory, gained);
    finish(builder, any)
}

/// Lets the pointer parameters of `main` point to the library's memory.
pub fn start_main(body: Body, word: u64) -> Body {
    let mut builder = Builder::new(body, word);
    for at in 0..builder.body.parameters.len() {
        let used = builder.body.parameters[at].value;
        if builder.body.classes[used] == Class::Pointer {
            let passed = builder.body.add_value(Class::Pointer);
            builder.body.parameters[at].value = passed;
            builder.push(Some(used), Op::Merge([Operand::Value(passed), Operand::Symbol(link::libc())].into()));
        }
    }
    builder
        .body
        .blocks
        .values_mut()
        .take(1)
        .for_each(|entry| _ = entry.instructions.splice(..0, builder.out.drain(..)));
    builder.body
}
