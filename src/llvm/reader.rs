//! Reading a function's body: its blocks, values and debug records.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{Builder, Size};
use super::constants::{Address, Scope};
use super::debug;
use super::ir::{
    BlockId, Body, Class, Local, Node, Object, Op, Operand, Operator, Parameter, Storage, Value, Variable,
};
use super::lex::{Cursor, Fault, Parsed, Token, bare, unescape};
use super::module::{Function, Module, attached, lines};
use super::types::Ty;
use crate::facts::{Id, IdVec, Step};

pub struct Reader<'m> {
    pub module: &'m Module<'m>,
    pub scope: Scope<'m>,
    pub builder: Builder,
    /// The values that point to the last field of a struct.
    pub tails: FxHashSet<Value>,
    /// What each `sext` extends.
    pub extended: FxHashMap<Operand, Operand>,
    /// Whether the function has debug information. Otherwise the names of its values stand in.
    is_described: bool,
    values: FxHashMap<&'m str, Value>,
    is_defined: IdVec<Value, bool>,
    blocks: FxHashMap<&'m str, BlockId>,
    is_labelled: IdVec<BlockId, bool>,
    /// The labels that are jumped to.
    targets: Vec<&'m str>,
    block: BlockId,
    locals: FxHashMap<Node, Local>,
}

pub fn read<'m>(
    module: &'m Module<'m>,
    scope: Scope<'m>,
    function: &Function<'m>,
    range: Range<usize>,
    is_described: bool,
) -> Parsed<Body> {
    let mut builder = Builder::new(Body::default(), scope.types.pointer.size);
    let mut reader = Reader {
        block: builder.body.blocks.push(Default::default()),
        module,
        scope,
        builder,
        tails: FxHashSet::default(),
        extended: FxHashMap::default(),
        is_described,
        values: FxHashMap::with_capacity_and_hasher(range.len() / 128, Default::default()),
        is_defined: IdVec::default(),
        blocks: FxHashMap::default(),
        is_labelled: IdVec::default(),
        targets: Vec::new(),
        locals: FxHashMap::default(),
    };
    reader.parameters(function);
    reader.statements(range)?;
    reader.finish()
}

impl<'m> Reader<'m> {
    fn parameters(&mut self, function: &Function<'m>) {
        for formal in &function.parameters {
            let named = formal.name.map(|name| self.define(name));
            let mut value = named.unwrap_or_else(|| self.builder.body.add_value(formal.class));
            self.builder.body.classes[value] = formal.class;
            if let Some(ty) = &formal.attributes.by_value {
                let object = Object { storage: Storage::Stack, ty: Some(ty.clone()), repeats: false, local: None };
                self.builder.push(Some(value), Op::Allocate(Box::new(object)));
                let copy = std::mem::replace(&mut value, self.builder.body.add_value(Class::Pointer));
                self.copy_aggregate(Operand::Value(copy), Operand::Value(value), ty);
            }
            self.builder.body.parameters.push(Parameter { value, no_alias: formal.attributes.no_alias });
            formal.name.into_iter().for_each(|name| self.name_variable(name, formal.attributes.by_value.is_some()));
        }
        self.builder.body.variadic = function.is_variadic.then(|| self.builder.body.add_value(Class::Pointer));
    }

    fn statements(&mut self, range: Range<usize>) -> Parsed<()> {
        let text = self.module.text;
        let mut lines = lines(text, range).filter(|line| &text[line.clone()] != "{").peekable();
        let mut is_first = true;
        while let Some(mut statement) = lines.next() {
            // The cases of a `switch`, the labels of an `invoke` and the clauses of a `landingpad` have own lines.
            let mut is_open = text[statement.clone()].ends_with('[');
            let goes_on = |line: &str| {
                ["to ", "catch ", "filter "].iter().any(|it| line.starts_with(it))
                    || line.split(',').next() == Some("cleanup")
            };
            while let Some(line) = lines.next_if(|line| is_open || goes_on(&text[line.clone()])) {
                is_open &= !text[line.clone()].contains(']');
                statement.end = line.end;
            }
            let mut cursor = Cursor::new(text, statement.clone());
            let (mut token, mut first) = (cursor.token, cursor.advance());
            if cursor.eat(":") {
                if is_first {
                    self.blocks.insert(bare(first), self.block);
                } else {
                    self.end_block();
                    self.block = self.block_named(bare(first));
                }
                *self.is_labelled.grow_to(self.block) = true;
                (token, first) = (cursor.token, cursor.advance());
            }
            is_first = false;
            self.builder.location = attached(&text[statement]);
            match token {
                Token::End => {}
                Token::Local => {
                    cursor.expect("=")?;
                    let (result, opcode) = (self.define(bare(first)), cursor.advance());
                    self.instruction(&mut cursor, opcode, Some(result))?;
                    self.name_variable(bare(first), opcode == "alloca");
                }
                Token::Word if first.starts_with("#dbg_") => self.debug_record(&mut cursor, &first[5..])?,
                Token::Word => self.instruction(&mut cursor, first, None)?,
                _ => return Err(cursor.fault("this line is not an instruction")),
            }
        }
        self.end_block();
        Ok(())
    }

    fn end_block(&mut self) {
        self.builder.body.blocks[self.block].instructions.append(&mut self.builder.out);
        self.builder.body.blocks[self.block].location = self.builder.location;
    }

    fn finish(self) -> Parsed<Body> {
        let mut body = self.builder.body;
        let is_labelled = |block: BlockId| self.is_labelled.get(block) == Some(&true);
        let values = self.values.iter().filter(|&(_, &value)| self.is_defined.get(value) != Some(&true));
        let labels = self.targets.iter().filter(|&name| !is_labelled(self.blocks[name]));
        if let Some(name) = values.map(|(name, _)| name).chain(labels).min_by_key(|name| name.as_ptr()) {
            return Err(Fault::new(self.module.span_of(name).start, format!("`%{name}` is not defined")));
        }
        // Only a `phi` can name the entry block by the number that it has without a label.
        for instruction in body.instructions_mut() {
            if let Op::Phi(incoming) = &mut instruction.op {
                incoming
                    .iter_mut()
                    .filter(|(from, _)| !is_labelled(*from))
                    .for_each(|(from, _)| *from = BlockId::new(0));
            }
        }
        Ok(body)
    }

    pub fn block_named(&mut self, name: &'m str) -> BlockId {
        *self.blocks.entry(name).or_insert_with(|| self.builder.body.blocks.push(Default::default()))
    }

    /// Makes every label in the rest of the statement a successor.
    pub fn successors(&mut self, cursor: &mut Cursor<'m>) {
        while cursor.token != Token::End {
            if cursor.advance() == "label" && cursor.token == Token::Local {
                let label = bare(cursor.advance());
                let successor = self.block_named(label);
                self.targets.push(label);
                self.builder.body.blocks[self.block].successors.push(successor);
            }
        }
        let successors = &mut self.builder.body.blocks[self.block].successors;
        successors.sort_unstable();
        successors.dedup();
    }

    fn value_named(&mut self, name: &'m str) -> Value {
        *self.values.entry(name).or_insert_with(|| {
            let value = self.builder.body.add_value(Class::Narrow);
            *self.builder.body.spellings.grow_to(value) = self.module.span_of(name);
            value
        })
    }

    pub fn known_value(&self, name: &str) -> Option<Operand> {
        self.values.get(name).copied().map(Operand::Value)
    }

    fn define(&mut self, name: &'m str) -> Value {
        let value = self.value_named(name);
        *self.is_defined.grow_to(value) = true;
        value
    }

    /// Without debug information, a pointer or stack slot that the IR has a name for counts as a variable.
    fn name_variable(&mut self, name: &'m str, is_slot: bool) {
        if self.is_described || name.starts_with(|first: char| first.is_ascii_digit()) {
            return;
        }
        let value = self.value_named(name);
        if self.builder.body.classes[value] == Class::Pointer {
            let name = unescape(name.strip_suffix(".addr").unwrap_or(name));
            let (local, value) =
                (self.builder.body.variables.push(Variable::Named(name.into())), Operand::Value(value));
            self.builder.push(None, if is_slot { Op::Declare(local, value) } else { Op::Bind(local, value) });
        }
    }

    /// Reads a value of type `ty`. An aggregate becomes the address of an object that holds it.
    pub fn operand(&mut self, cursor: &mut Cursor<'m>, ty: &Ty) -> Parsed<Operand> {
        if cursor.token == Token::Local {
            return Ok(Operand::Value(self.value_named(bare(cursor.advance()))));
        }
        let mut found = Vec::new();
        let plain = self.scope.constant(cursor, ty, 0, &mut found)?;
        if found.is_empty() {
            return Ok(plain);
        }
        let builder = &mut self.builder;
        let values: Vec<_> = found.iter().map(|it| builder.offset(Operand::Symbol(it.symbol), it.step)).collect();
        if !ty.is_aggregate() {
            let value = builder.merge(values);
            if ty.class.holds_address() {
                return Ok(value);
            }
            builder.store(Operand::Symbol(super::link::integer()), value);
            return Ok(Operand::Plain);
        }
        let object = builder.allocate(Storage::Temporary, Some(ty.clone()), false);
        for (Address { at, .. }, value) in found.into_iter().zip(values) {
            let address = builder.offset(object, Step::by(at as i64));
            builder.store(address, value);
        }
        Ok(object)
    }

    /// Reads a type and a value, after any flags.
    pub fn typed_operand(&mut self, cursor: &mut Cursor<'m>) -> Parsed<(Ty, Operand)> {
        let ty = self.scope.types.parse_next(cursor)?;
        self.operand(cursor, &ty).map(|operand| (ty, operand))
    }

    pub fn copy_aggregate(&mut self, to: Operand, from: Operand, ty: &Ty) {
        let is_aligned = ty.has_aligned_addresses(self.builder.word) && !self.scope.types.has_misaligned;
        self.builder.copy(to, from, Size::Exactly(ty.size), is_aligned);
    }

    /// Reads the arguments of `#dbg_value` or of `llvm.dbg.value`, and likewise for `declare` and `assign`.
    pub fn debug_record(&mut self, cursor: &mut Cursor<'m>, kind: &str) -> Parsed<()> {
        if !matches!(kind, "value" | "declare" | "assign" | "addr") {
            return Ok(());
        }
        let (text, debug) = (self.module.text, &self.module.debug);
        let (mut operands, mut nodes) = (smallvec::SmallVec::<_, 2>::new(), smallvec::SmallVec::<_, 6>::new());
        cursor.expect("(")?;
        cursor.list(")", |cursor| {
            cursor.eat("metadata");
            if cursor.eat("!DIArgList") {
                cursor.expect("(")?;
                let mut parts = Vec::new();
                cursor.list(")", |cursor| self.typed_operand(cursor).map(|(_, part)| parts.push(part)))?;
                operands.push(parts.first().copied().unwrap_or(Operand::Undefined));
            } else if cursor.token == Token::Metadata {
                let (start, name) = (cursor.position(), cursor.advance());
                if cursor.token == Token::Open {
                    cursor.skip();
                }
                match debug::node(name) {
                    _ if operands.is_empty() => operands.push(Operand::Undefined),
                    Some(node) => nodes.push((Some(node), debug.source(node))),
                    None => nodes.push((None, &text[start..cursor.position().max(start)])),
                }
            } else {
                operands.push(self.typed_operand(cursor)?.1);
            }
            Ok(())
        })?;
        let (&[(Some(variable), _), (_, expression), ..], Some(&value)) = (&nodes[..], operands.first()) else {
            return Ok(());
        };
        self.builder.location = self.builder.location.or(nodes[nodes.len() - 1].0);
        let expression = expression.trim_start_matches("!DIExpression(").trim_end_matches(')');
        if expression.contains("DW_OP_LLVM_fragment") {
            return Ok(());
        }
        let variables = &mut self.builder.body.variables;
        let local = *self.locals.entry(variable).or_insert_with(|| variables.push(Variable::Described(variable)));
        let constant =
            expression.strip_prefix("DW_OP_plus_uconst, ").and_then(|it| it.strip_suffix(", DW_OP_stack_value"));
        let op = match (kind, expression, operands.get(1)) {
            ("assign", _, Some(&address @ Operand::Value(_))) => Op::Declare(local, address),
            ("declare" | "addr", "", _) | ("value", "DW_OP_deref", _) => Op::Declare(local, value),
            ("declare" | "addr", ..) => return Ok(()),
            (_, "", _) => Op::Bind(local, value),
            _ if expression.contains("DW_OP_deref") => return Ok(()),
            _ => {
                let derived = match constant.and_then(|bytes| bytes.parse().ok()) {
                    Some(bytes) => {
                        Op::Offset { base: value, step: Step::by(bytes), viewed: None, index: Operand::Plain }
                    }
                    None => Op::Arithmetic(Operator::Other, value, Operand::Plain),
                };
                let result = self.builder.body.add_value(Class::Word);
                self.builder.push(Some(result), derived);
                Op::Bind(local, Operand::Value(result))
            }
        };
        self.builder.push(None, op);
        Ok(())
    }
}
