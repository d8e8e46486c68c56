//! From linked modules to the bodies and initialisers that become facts, on all cores.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::constants::{Address, Scope};
use super::ir::{Body, Op, Operand, Symbol};
use super::lex::Cursor;
use super::link::{self, Linked};
use super::{Options, entries, libc, models, outside, promote, reader, simplify, wrappers};
use crate::error::Result;
use crate::facts::{Id, IdVec};

pub struct Prepared {
    pub bodies: IdVec<Symbol, Option<Body>>,
    /// The addresses in each global variable's initialiser.
    pub initializers: IdVec<Symbol, Vec<Address>>,
    /// The functions that a pointer may lead to, in order.
    pub address_taken: Vec<Symbol>,
    pub entries: Vec<Symbol>,
    pub main: Option<Symbol>,
    /// The most arguments of any call.
    pub most_arguments: usize,
}

/// What one definition holds.
#[derive(Default)]
struct Definition {
    body: Option<Body>,
    addresses: Vec<Address>,
    /// The symbols that it uses other than by calling them.
    mentions: Vec<Symbol>,
    /// The functions that it calls by name.
    callees: Vec<Symbol>,
    most_arguments: usize,
}

pub fn prepare(linked: &Linked, options: &Options) -> Result<Prepared> {
    let symbols = || (0..linked.symbols.len()).into_par_iter().with_max_len(16).map(Symbol::new);
    let read: Vec<_> = symbols().map(|symbol| read(linked, symbol)).collect();
    let (mut bodies, mut initializers) = (IdVec::default(), IdVec::default());
    let (mut mentioned, mut most_arguments) = (FxHashSet::default(), 0);
    let mut uses = IdVec::default();
    for definition in read {
        let definition = definition?;
        bodies.push(definition.body);
        initializers.push(definition.addresses);
        mentioned.extend(definition.mentions.iter().copied());
        uses.push([definition.mentions, definition.callees].concat());
        most_arguments = most_arguments.max(definition.most_arguments);
    }
    let starts = entries::find(linked, options, &initializers, &uses)?;
    let wrappers = wrappers::find(linked, &bodies);
    let mut address_taken: Vec<_> =
        mentioned.iter().copied().filter(|&it| linked.symbols[it].function().is_some()).collect();
    address_taken.sort_unstable();
    let parameters = address_taken.iter().filter_map(|&it| linked.symbols[it].function());
    let most_parameters = parameters.map(|it| it.parameters.len() + usize::from(it.is_variadic)).max().unwrap_or(0);
    let entries: FxHashSet<_> = starts.all.iter().chain(&starts.open).copied().collect();

    let finish = |(index, body): (usize, Option<Body>)| {
        let symbol = Symbol::new(index);
        let (is_mentioned, word) = (mentioned.contains(&symbol), linked.module_of(symbol).types.pointer.size);
        let body = match (body, linked.symbols[symbol].function()) {
            (Some(body), _) if entries::is_main(linked, symbol) => outside::start_main(body, word),
            (Some(body), _) => body,
            (None, Some(function)) if is_mentioned || linked.is_unknown(symbol) => {
                outside::declared(linked, symbol, function, is_mentioned)
            }
            (None, _) if symbol == link::external() => {
                return Some(simplify::trace_addresses(outside::external(linked, &starts, most_parameters), word));
            }
            (None, _) => return None,
        };
        let mut body = models::expand(linked, &wrappers, symbol, body, is_mentioned || entries.contains(&symbol));
        simplify::remove_copies(&mut body);
        Some(simplify::trace_addresses(body, word))
    };
    let bodies: Vec<_> = bodies.values_mut().map(Option::take).collect();
    let bodies: Vec<_> = bodies.into_par_iter().with_max_len(16).enumerate().map(finish).collect();
    let most_arguments = most_arguments.max(most_parameters).max(FEWEST_ARGUMENTS);
    Ok(Prepared {
        bodies: bodies.into_iter().collect(),
        initializers,
        address_taken,
        entries: starts.all,
        main: starts.main,
        most_arguments,
    })
}

/// The library's callbacks have no more.
const FEWEST_ARGUMENTS: usize = 4;

fn read(linked: &Linked, symbol: Symbol) -> Result<Definition> {
    let (linkee, module) = (&linked.symbols[symbol], linked.module_of(symbol));
    let scope = Scope { types: &module.types, symbols: &linked.scopes[linkee.module] };
    let mut definition = Definition::default();
    if let Some(global) = linkee.global()
        && let Some(initializer) = global.initializer.clone()
    {
        let mut cursor = Cursor::new(module.text, initializer);
        scope.constant(&mut cursor, &global.ty, 0, &mut definition.addresses).map_err(|fault| module.error(fault))?;
        definition.mentions.extend(definition.addresses.iter().map(|address| address.symbol));
    }
    let Some((function, range)) =
        linkee.function().filter(|_| linked.has_definition(symbol)).and_then(|it| Some((it, it.body.clone()?)))
    else {
        return Ok(definition);
    };
    let is_described = linkee.entity.is_some_and(|entity| entity.described.is_some());
    let mut body = reader::read(module, scope, function, range, is_described).map_err(|fault| module.error(fault))?;
    let callee = |op: &Op| if let Op::Call(call) = op { call.callee.symbol() } else { None };
    let returns_twice = |callee: Symbol| libc::returns_twice(linked.symbols[callee].linked_as());
    let returns_twice = body.instructions().filter_map(|instruction| callee(&instruction.op)).any(returns_twice);
    body.returns_twice = returns_twice;
    simplify::remove_copies(&mut body);
    promote::promote(&mut body);
    simplify::remove_copies(&mut body);

    for instruction in body.instructions_mut() {
        let mut mention = |operand: &Operand| definition.mentions.extend(operand.symbol());
        if let Op::Call(call) = &instruction.op {
            call.arguments.iter().for_each(|argument| mention(&argument.value));
            definition.callees.extend(call.callee.symbol());
            definition.most_arguments = definition.most_arguments.max(call.arguments.len());
        } else {
            instruction.op.for_each_operand(|operand| mention(operand));
        }
    }
    Ok(Definition { body: Some(body), ..definition })
}
