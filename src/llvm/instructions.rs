//! Reading one instruction.

use smallvec::SmallVec;

use super::constants::{self, Path};
use super::ir::{Access, AccessKind, Argument, Call, CallKind, Class, Object, Op, Operand, Operator, Storage, Value};
use super::lex::{Cursor, Parsed, Token, bare};
use super::module::Attributes;
use super::reader::Reader;
use super::types::{Ty, Types};
use crate::facts::Step;

/// The class of an instruction's result, and what is left of the instruction.
type Read = (Class, Option<Op>);

impl<'m> Reader<'m> {
    pub fn instruction(&mut self, cursor: &mut Cursor<'m>, opcode: &str, result: Option<Value>) -> Parsed<()> {
        let types = self.scope.types;
        // After these, memory may hold what another thread or an unfinished callee has stored.
        if matches!((opcode, cursor.text), ("load", "atomic") | ("atomicrmw" | "cmpxchg" | "landingpad", _)) {
            self.builder.push(None, Op::Fence);
        }
        let (class, op) = match opcode {
            "load" => {
                let (kind, ty) = (access_kind(cursor), types.parse_next(cursor)?);
                let address = self.next_operand(cursor)?.1;
                (ty.class, Some(self.load(address, &ty, kind)))
            }
            "store" => {
                let (kind, (ty, value)) = (access_kind(cursor), self.typed_operand(cursor)?);
                let address = self.next_operand(cursor)?.1;
                self.store(address, &ty, value, kind);
                (Class::Void, None)
            }
            "getelementptr" => self.element_pointer(cursor, result)?,
            "call" | "invoke" | "callbr" | "tail" | "musttail" | "notail" => {
                let read = self.call(cursor)?;
                if matches!(opcode, "invoke" | "callbr") {
                    self.successors(cursor);
                }
                read
            }
            "br" | "switch" | "indirectbr" | "unreachable" | "resume" => {
                self.successors(cursor);
                (Class::Void, None)
            }
            "icmp" | "fcmp" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "sitofp" | "fptosi" | "fpext"
            | "fptrunc" | "uitofp" | "fptoui" | "uselistorder" => (Class::Narrow, None),
            "alloca" => {
                let ty = types.parse_next(cursor)?;
                let repeats =
                    cursor.eat(",") && Types::starts(cursor) && self.typed_operand(cursor)?.1 != Operand::Integer(1);
                let object = Object { storage: Storage::Stack, ty: Some(ty), repeats, local: None };
                (Class::Pointer, Some(Op::Allocate(Box::new(object))))
            }
            "ret" => {
                let ty = types.parse(cursor)?;
                let value = if ty.class == Class::Void { Operand::Plain } else { self.operand(cursor, &ty)? };
                (Class::Void, Some(Op::Return(value)))
            }
            "phi" => self.phi(cursor)?,
            "select" => {
                self.typed_operand(cursor)?;
                let ((ty, left), (_, right)) = (self.next_operand(cursor)?, self.next_operand(cursor)?);
                (ty.class, Some(Op::Merge(SmallVec::from([left, right]))))
            }
            "add" | "sub" | "mul" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor" | "udiv" | "sdiv" | "urem"
            | "srem" => {
                let (ty, left) = self.typed_operand(cursor)?;
                cursor.expect(",")?;
                (ty.class, Some(Op::Arithmetic(operator(opcode), left, self.operand(cursor, &ty)?)))
            }
            "freeze" => self.typed_operand(cursor).map(|(ty, value)| (ty.class, Some(Op::Copy(value))))?,
            _ if constants::is_cast(opcode) => self.cast(cursor, opcode, result)?,
            "extractelement" | "insertelement" | "shufflevector" => {
                let ((ty, vector), (_, other)) = (self.typed_operand(cursor)?, self.next_operand(cursor)?);
                match opcode {
                    "extractelement" => (
                        ty.part(0).map_or(ty.class, |(_, lane)| lane.class),
                        Some(Op::Merge(SmallVec::from([vector, Operand::Plain]))),
                    ),
                    _ => (ty.class, Some(Op::Merge(SmallVec::from([vector, other])))),
                }
            }
            "extractvalue" | "insertvalue" => self.aggregate_part(cursor, opcode == "insertvalue")?,
            "atomicrmw" | "cmpxchg" => self.atomic(cursor, opcode == "cmpxchg")?,
            "fence" => (Class::Void, Some(Op::Fence)),
            "va_arg" => {
                let list = self.typed_operand(cursor)?.1;
                cursor.expect(",")?;
                let area = self.builder.load(list);
                (types.parse(cursor)?.class, Some(Op::Copy(self.builder.load(area))))
            }
            _ => self.unknown(cursor, opcode)?,
        };
        result.into_iter().for_each(|result| self.builder.body.classes[result] = class);
        op.into_iter().for_each(|op| self.builder.push(result, op));
        Ok(())
    }

    fn next_operand(&mut self, cursor: &mut Cursor<'m>) -> Parsed<(Ty, Operand)> {
        cursor.expect(",")?;
        self.typed_operand(cursor)
    }

    /// A value that is wider than an address may hold one in each word.
    fn access(&mut self, address: Operand, ty: &Ty, kind: AccessKind) -> Access {
        let (size, word) = (ty.size.min(Step::ONWARDS.into()), self.builder.word);
        if size <= word || !ty.class.holds_address() {
            return Access { address, size: size as u32, kind };
        }
        let address = self.builder.offset(address, Step::new(0, word, size.div_ceil(word)));
        Access { address, size: word as u32, kind: if kind == AccessKind::Plain { AccessKind::Modelled } else { kind } }
    }

    fn load(&mut self, address: Operand, ty: &Ty, kind: AccessKind) -> Op {
        if !(ty.is_aggregate() && ty.class.holds_address()) {
            return Op::Load(self.access(address, ty, kind));
        }
        let object = self.builder.allocate(Storage::Temporary, Some(ty.clone()), false);
        self.copy_aggregate(object, address, ty);
        Op::Copy(object)
    }

    fn store(&mut self, address: Operand, ty: &Ty, value: Operand, kind: AccessKind) {
        if ty.is_aggregate() && ty.class.holds_address() {
            return self.copy_aggregate(address, value, ty);
        }
        let access = self.access(address, ty, kind);
        self.builder.push(None, Op::Store(access, value));
    }

    fn element_pointer(&mut self, cursor: &mut Cursor<'m>, result: Option<Value>) -> Parsed<Read> {
        let ty = self.scope.types.parse_next(cursor)?;
        let base = self.next_operand(cursor)?.1;
        let mut path = Path::new(ty.clone(), base.value().is_some_and(|base| self.tails.contains(&base)));
        let (mut last, mut before_last) = (Operand::Plain, Step::NONE);
        while cursor.eat(",") && cursor.token != Token::Metadata {
            (last, before_last) = (self.typed_operand(cursor)?.1, path.step);
            path.index(last.integer());
        }
        self.tails.extend(result.filter(|_| path.is_at_tail));
        // An index is sign-extended anyway.
        let index = if before_last == Step::NONE { *self.extended.get(&last).unwrap_or(&last) } else { Operand::Plain };
        let op = match base {
            Operand::Null => Op::FromInteger(last),
            _ => Op::Offset { base, step: path.step, viewed: Some(ty), index },
        };
        Ok((Class::Pointer, Some(op)))
    }

    fn cast(&mut self, cursor: &mut Cursor<'m>, opcode: &str, result: Option<Value>) -> Parsed<Read> {
        let value = self.typed_operand(cursor)?.1;
        self.extended.extend(result.filter(|_| opcode == "sext").map(|result| (Operand::Value(result), value)));
        cursor.expect("to")?;
        let class = self.scope.types.parse(cursor)?.class;
        let op = match opcode {
            "inttoptr" => Op::FromInteger(value),
            "trunc" | "zext" | "sext" => Op::Resize(value),
            "ptrtoint" | "ptrtoaddr" if class != Class::Word => Op::Resize(value),
            _ => Op::Copy(value),
        };
        Ok((class, Some(op)))
    }

    fn phi(&mut self, cursor: &mut Cursor<'m>) -> Parsed<Read> {
        let (ty, mut incoming) = (self.scope.types.parse_next(cursor)?, Vec::new());
        while cursor.eat("[") {
            let value = self.operand(cursor, &ty)?;
            cursor.expect(",")?;
            incoming.push((self.block_named(bare(cursor.advance())), value));
            cursor.expect("]")?;
            cursor.eat(",");
        }
        Ok((ty.class, Some(Op::Phi(incoming))))
    }

    fn aggregate_part(&mut self, cursor: &mut Cursor<'m>, inserts: bool) -> Parsed<Read> {
        let (whole, mut object) = self.typed_operand(cursor)?;
        let inserted = if inserts { Some(self.next_operand(cursor)?.1) } else { None };
        let (mut offset, mut part) = (0u64, &whole);
        while cursor.eat(",") && cursor.token == Token::Word {
            let (within, ty) =
                part.part(cursor.number()?).ok_or_else(|| cursor.fault("the type has no such member"))?;
            (offset, part) = (offset.saturating_add(within), ty);
        }
        let step = Step::by(offset.try_into().unwrap_or(i64::MAX));
        let Some(value) = inserted else {
            let address = self.builder.offset(object, step);
            return Ok((
                part.class,
                part.class.holds_address().then(|| self.load(address, part, AccessKind::Modelled)),
            ));
        };
        if whole.class.holds_address() {
            let old =
                std::mem::replace(&mut object, self.builder.allocate(Storage::Temporary, Some(whole.clone()), false));
            if old.value().is_some() {
                self.copy_aggregate(object, old, &whole);
            }
            let address = self.builder.offset(object, step);
            self.store(address, part, value, AccessKind::Modelled);
        }
        Ok((whole.class, Some(Op::Copy(object))))
    }

    fn atomic(&mut self, cursor: &mut Cursor<'m>, compares: bool) -> Parsed<Read> {
        let mut replaces = compares;
        while cursor.token == Token::Word && !Types::starts(cursor) {
            replaces |= cursor.advance() == "xchg";
        }
        let address = self.typed_operand(cursor)?.1;
        if compares {
            self.next_operand(cursor)?;
        }
        let (ty, mut stored) = self.next_operand(cursor)?;
        let (access, old) = (self.access(address, &ty, AccessKind::Ordered), self.builder.body.add_value(ty.class));
        self.builder.push(Some(old), Op::Load(access));
        let (changed, old) = (self.builder.body.add_value(ty.class), Operand::Value(old));
        if compares || !replaces {
            let op = if compares {
                Op::Merge(SmallVec::from([old, stored]))
            } else {
                Op::Arithmetic(Operator::Other, old, stored)
            };
            self.builder.push(Some(changed), op);
            stored = Operand::Value(changed);
        }
        self.builder.push(None, Op::Store(access, stored));
        if !(compares && ty.class.holds_address()) {
            return Ok((ty.class, Some(Op::Copy(old))));
        }
        let pair = self.builder.allocate(Storage::Temporary, None, false);
        self.builder.store(pair, old);
        Ok((Class::Pointer, Some(Op::Copy(pair))))
    }

    fn call(&mut self, cursor: &mut Cursor<'m>) -> Parsed<Read> {
        let types = self.scope.types;
        let returns = types.parse_next(cursor)?;
        let is_variadic = self.module.text[..cursor.position()].trim_ascii_end().ends_with("...)");
        match cursor.text.strip_prefix("@llvm.").and_then(|name| name.split_once('.')) {
            Some(("dbg", kind)) => {
                cursor.advance();
                return self.debug_record(cursor, kind).map(|()| (Class::Void, None));
            }
            Some(("lifetime" | "invariant", _)) => return Ok((Class::Void, None)),
            _ => {}
        }
        let assembly = cursor.eat("asm").then(|| {
            while cursor.token == Token::Word {
                cursor.advance();
            }
            let [code, _, _constraints] = [(); 3].map(|()| cursor.advance());
            code
        });
        let callee = if assembly.is_some() { Operand::Plain } else { self.operand(cursor, &types.pointer)? };
        let mut arguments = Vec::new();
        cursor.expect("(")?;
        cursor.list(")", |cursor| {
            if cursor.eat("metadata") || cursor.eat("...") {
                while !matches!(cursor.text, "," | ")" | "") {
                    cursor.skip();
                }
                return Ok(());
            }
            let (ty, attributes) = (types.parse(cursor)?, Attributes::parse(cursor, types)?);
            let mut value = self.operand(cursor, &ty)?;
            // `va_arg` finds a struct's members among the arguments themselves.
            if is_variadic && attributes.by_value.is_some() {
                let members = self.builder.offset(value, Step::ANYWHERE);
                let held = self.builder.load(members);
                value = self.builder.merge([value, held]);
            }
            arguments.push(Argument { value, class: ty.class, alignment: attributes.alignment });
            Ok(())
        })?;
        if let Some(code) = assembly {
            return Ok((returns.class, Some(self.assembly(code, &arguments, &returns))));
        }
        Ok((returns.class, Some(Op::Call(Call::new(callee, arguments, returns.class, CallKind::Plain)))))
    }

    /// Assembly that is empty, or neither gets nor gives an address, is only a barrier.
    fn assembly(&mut self, code: &str, arguments: &[Argument], returns: &Ty) -> Op {
        let given: Vec<_> = arguments.iter().filter(|it| it.class.holds_address()).map(|it| it.value).collect();
        if (bare(code).is_empty() && !returns.is_aggregate()) || (given.is_empty() && returns.class != Class::Pointer) {
            self.builder.push(None, Op::Fence);
            return Op::Merge(given.into_iter().chain([Operand::Plain]).collect());
        }
        Op::Copy(self.builder.call_unknown(&given, Some(("assembly", "inline assembly counts as unknown code".into()))))
    }

    /// Every value that the statement names goes to unknown code.
    fn unknown(&mut self, cursor: &mut Cursor<'m>, opcode: &str) -> Parsed<Read> {
        if !opcode.starts_with(|first: char| first.is_ascii_lowercase()) {
            return Err(cursor.fault("this line is not an instruction"));
        }
        self.successors(&mut cursor.clone());
        let mut operands = Vec::new();
        while cursor.token != Token::End {
            match cursor.token {
                Token::Global => operands.push(self.operand(cursor, &self.scope.types.pointer)?),
                Token::Local => operands.extend(self.known_value(bare(cursor.advance()))),
                _ => _ = cursor.advance(),
            }
        }
        let gap = ("instruction", format!("`{opcode}` counts as unknown code"));
        Ok((Class::Pointer, Some(Op::Copy(self.builder.call_unknown(&operands, Some(gap))))))
    }
}

fn access_kind(cursor: &Cursor) -> AccessKind {
    if matches!(cursor.text, "volatile" | "atomic") { AccessKind::Ordered } else { AccessKind::Plain }
}

fn operator(opcode: &str) -> Operator {
    match opcode {
        "sub" => Operator::Subtract,
        "mul" => Operator::Multiply,
        "shl" => Operator::ShiftLeft,
        _ => Operator::Other,
    }
}
