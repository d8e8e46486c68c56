//! A method's code, reduced to what matters to references: most instructions only pop and push slots.

use std::borrow::Cow;
use std::ops::Range;

use noak::reader::AttributeContent;
use noak::reader::attributes::{self, ArrayType, MethodParameters, RawInstruction};
use noak::reader::cpool::ConstantPool;

use super::class_file::{Malformed, PoolIndex, text};
use crate::facts::{IdVec, ids};

ids! {
    /// A row of a method's exception table.
    HandlerId;
}

/// An offset into a method's code.
pub(super) type Pc = u32;
/// The number of a local variable.
pub(super) type Slot = u16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Invoke {
    Static,
    Special,
    /// Also `invokeinterface`, which selects its target in the same way.
    Virtual,
}

pub(super) enum Instruction {
    /// Pops and pushes this many slots, and pushes no object.
    Plain(u8, u8),
    /// Pushes a constant that may be an array's length or index.
    Integer(i16),
    Load(Slot),
    Store(Slot),
    ArrayLoad,
    ArrayStore,
    /// Reads or writes an element of an array of `char` or `byte`.
    CharElement {
        is_write: bool,
    },
    /// Copies the `count` top slots to beneath `under` more.
    Dup {
        count: u8,
        under: u8,
    },
    Swap,
    Constant {
        index: PoolIndex,
        slots: u8,
    },
    New(PoolIndex),
    NewPrimitiveArray(&'static str),
    NewArrayOf(PoolIndex),
    NewMultiArray {
        array: PoolIndex,
        dimensions: u8,
    },
    Cast(PoolIndex),
    Field {
        field: PoolIndex,
        is_static: bool,
        is_write: bool,
    },
    Invoke(Invoke, PoolIndex),
    InvokeDynamic(PoolIndex),
    /// A conditional jump.
    Branch {
        pops: u8,
        target: Pc,
    },
    Goto(Pc),
    Switch(Box<[Pc]>),
    Jsr(Pc),
    ReturnReference,
    Throw,
    /// Any other return, or `ret`.
    Leave,
}

impl Instruction {
    /// Where it may jump, and whether it may go on to the next.
    pub fn exits(&self) -> (&[Pc], bool) {
        match self {
            Instruction::Branch { target, .. } | Instruction::Jsr(target) => (std::slice::from_ref(target), true),
            Instruction::Goto(target) => (std::slice::from_ref(target), false),
            Instruction::Switch(targets) => (targets, false),
            Instruction::ReturnReference | Instruction::Throw | Instruction::Leave => (&[], false),
            _ => (&[], true),
        }
    }
}

pub(super) struct Handler {
    pub range: Range<Pc>,
    pub target: Pc,
    /// `None` catches everything.
    pub class: Option<PoolIndex>,
}

/// A stretch of code in which a slot holds a source variable of a reference type.
pub(super) struct Scope<'a> {
    pub range: Range<Pc>,
    pub slot: Slot,
    pub name: Cow<'a, str>,
    pub descriptor: &'a [u8],
}

#[derive(Default)]
pub(super) struct Code<'a> {
    pub instructions: Vec<(Pc, Instruction)>,
    pub length: Pc,
    pub handlers: IdVec<HandlerId, Handler>,
    /// In the order of their starts.
    pub scopes: Vec<Scope<'a>>,
    /// From `javac -parameters`; read only where there are no scopes.
    pub parameter_names: Vec<Option<Cow<'a, str>>>,
    lines: Vec<(Pc, u32)>,
}

/// The bytes of `max_stack`, `max_locals` and `code_length`, which precede the instructions.
const CODE_HEADER: usize = 8;

impl<'a> Code<'a> {
    pub fn decode(method: &noak::reader::Method<'a>, pool: &ConstantPool<'a>) -> Result<Code<'a>, Malformed> {
        let mut code = Code::default();
        for attribute in method.attributes() {
            let attribute = attribute?;
            if pool.get(attribute.name())?.content.as_bytes() == b"Code"
                && let AttributeContent::Code(parsed) = attribute.read_content(pool)?
            {
                code.read_instructions(&parsed, attribute.content())?;
                code.read_debug_tables(&parsed, pool)?;
            }
        }
        if code.scopes.is_empty()
            && let Some(table) = method.attributes().find_attribute::<MethodParameters<'_>>(pool)?
        {
            // The JVM does not check this attribute, so a bad entry only costs its name.
            let name =
                |parameter: attributes::MethodParameter<'a>| Some(text(pool.get(parameter.name()?).ok()?.content));
            code.parameter_names = table.parameters().into_iter().map(|parameter| name(parameter.ok()?)).collect();
        }
        Ok(code)
    }

    fn read_instructions(&mut self, parsed: &attributes::Code<'a>, raw: &[u8]) -> Result<(), Malformed> {
        self.length = word(raw, CODE_HEADER - 4)? as Pc;
        if !self.instructions.is_empty() {
            return Err(Malformed::new("a method has its code twice"));
        } else if self.length > u16::MAX.into() {
            return Err(Malformed::new("a method has more than 65,535 bytes of code"));
        }
        self.instructions.reserve(self.length as usize / 2);
        for instruction in parsed.raw_instructions() {
            let (pc, instruction) = instruction?;
            self.instructions.push((pc.as_u32(), reduce(instruction, pc.as_u32(), &raw[CODE_HEADER..])?));
        }
        let handlers = parsed.exception_handlers().map(|handler| Handler {
            range: handler.start().as_u32()..handler.end().as_u32(),
            target: handler.handler().as_u32(),
            class: handler.catch_type().map(PoolIndex::from),
        });
        self.handlers = handlers.collect();
        Ok(())
    }

    fn read_debug_tables(&mut self, parsed: &attributes::Code<'a>, pool: &ConstantPool<'a>) -> Result<(), Malformed> {
        for attribute in parsed.attributes() {
            let attribute = attribute?;
            let name = pool.get(attribute.name())?.content.as_bytes();
            if name == b"LineNumberTable" {
                // A count, then pairs of 16-bit numbers. noak takes the first of a pair for 32 bits.
                let (pairs, _) = attribute.content().get(2..).unwrap_or_default().as_chunks();
                let number = |high, low| u32::from(u16::from_be_bytes([high, low]));
                self.lines.extend(pairs.iter().map(|&[a, b, c, d]| (number(a, b), number(c, d))));
            } else if name == b"LocalVariableTable"
                && let AttributeContent::LocalVariableTable(table) = attribute.read_content(pool)?
            {
                for local in table.locals() {
                    let local = local?;
                    if let descriptor @ [b'L' | b'[', ..] = pool.get(local.descriptor())?.content.as_bytes() {
                        let range = local.range().start.as_u32()..local.range().end.as_u32();
                        let name = text(pool.get(local.name())?.content);
                        self.scopes.push(Scope { range, slot: local.index(), name, descriptor });
                    }
                }
            }
        }
        self.lines.sort_by_key(|line| line.0);
        self.scopes.sort_by_key(|scope| (scope.range.start, scope.slot));
        Ok(())
    }

    /// The source line of an instruction, or 0.
    pub fn line(&self, pc: Pc) -> u32 {
        self.lines[..self.lines.partition_point(|line| line.0 <= pc)].last().map_or(0, |line| line.1)
    }
}

fn word(bytes: &[u8], at: usize) -> Result<i32, Malformed> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
    word.map(|&word| i32::from_be_bytes(word)).ok_or(Malformed::new("the code ends inside an instruction"))
}

/// The offsets of a `tableswitch`. noak's own iterator overflows on a table that ends at `Integer.MAX_VALUE`.
fn table_offsets(code: &[u8], pc: Pc) -> Result<Vec<i32>, Malformed> {
    let default = (pc as usize + 1).next_multiple_of(4);
    let cases = word(code, default + 8)?.abs_diff(word(code, default + 4)?) as usize + 1;
    (0..cases).map(|case| default + 12 + 4 * case).chain([default]).map(|at| word(code, at)).collect()
}

#[rustfmt::skip] // A table, a row for each effect.
fn reduce(instruction: RawInstruction<'_>, pc: Pc, code: &[u8]) -> Result<Instruction, Malformed> {
    use Instruction::{Branch, Integer, Load, Plain, Store};
    use RawInstruction::*;
    let target = |offset: i32| pc.wrapping_add_signed(offset);
    let dup = |count, under| Instruction::Dup { count, under };
    let field = |index: noak::reader::cpool::Index<_>, is_static, is_write| {
        Instruction::Field { field: index.into(), is_static, is_write }
    };
    Ok(match instruction {
        Nop | IInc { .. } | IIncW { .. } => Plain(0, 0),
        IConst0 => Integer(0), IConst1 => Integer(1), IConst2 => Integer(2),
        IConst3 => Integer(3), IConst4 => Integer(4), IConst5 => Integer(5),
        BIPush { value } => Integer(value.into()),
        SIPush { value } => Integer(value),
        AConstNull | IConstM1 | FConst0 | FConst1 | FConst2
        | ILoad { .. } | ILoadW { .. } | ILoad0 | ILoad1 | ILoad2 | ILoad3
        | FLoad { .. } | FLoadW { .. } | FLoad0 | FLoad1 | FLoad2 | FLoad3 => Plain(0, 1),
        LConst0 | LConst1 | DConst0 | DConst1 | LLoad { .. } | LLoadW { .. } | LLoad0 | LLoad1 | LLoad2 | LLoad3
        | DLoad { .. } | DLoadW { .. } | DLoad0 | DLoad1 | DLoad2 | DLoad3 => Plain(0, 2),
        Pop | MonitorEnter | MonitorExit | IStore { .. } | IStoreW { .. } | IStore0 | IStore1 | IStore2 | IStore3
        | FStore { .. } | FStoreW { .. } | FStore0 | FStore1 | FStore2 | FStore3 => Plain(1, 0),
        INeg | FNeg | I2F | F2I | I2B | I2C | I2S | ArrayLength | InstanceOf { .. } => Plain(1, 1),
        I2L | I2D | F2L | F2D => Plain(1, 2),
        Pop2 | LStore { .. } | LStoreW { .. } | LStore0 | LStore1 | LStore2 | LStore3
        | DStore { .. } | DStoreW { .. } | DStore0 | DStore1 | DStore2 | DStore3 => Plain(2, 0),
        IALoad | FALoad | SALoad | IAdd | ISub | IMul | IDiv | IRem | IShL | IShR | IUShR | IAnd | IOr
        | IXor | FAdd | FSub | FMul | FDiv | FRem | FCmpL | FCmpG | L2I | L2F | D2I | D2F => Plain(2, 1),
        LALoad | DALoad | LNeg | DNeg | L2D | D2L => Plain(2, 2),
        IAStore | FAStore | SAStore => Plain(3, 0),
        LShL | LShR | LUShR => Plain(3, 2),
        LAStore | DAStore => Plain(4, 0),
        LCmp | DCmpL | DCmpG => Plain(4, 1),
        LAdd | LSub | LMul | LDiv | LRem | LAnd | LOr | LXor | DAdd | DSub | DMul | DDiv | DRem => Plain(4, 2),

        ALoad { index } => Load(index.into()),
        ALoadW { index } => Load(index),
        ALoad0 => Load(0), ALoad1 => Load(1), ALoad2 => Load(2), ALoad3 => Load(3),
        AStore { index } => Store(index.into()),
        AStoreW { index } => Store(index),
        AStore0 => Store(0), AStore1 => Store(1), AStore2 => Store(2), AStore3 => Store(3),
        AALoad => Instruction::ArrayLoad,
        AAStore => Instruction::ArrayStore,
        BALoad | CALoad => Instruction::CharElement { is_write: false },
        BAStore | CAStore => Instruction::CharElement { is_write: true },
        Dup => dup(1, 0), DupX1 => dup(1, 1), DupX2 => dup(1, 2),
        Dup2 => dup(2, 0), Dup2X1 => dup(2, 1), Dup2X2 => dup(2, 2),
        Swap => Instruction::Swap,

        LdC { index } | LdCW { index } => Instruction::Constant { index: index.into(), slots: 1 },
        LdC2W { index } => Instruction::Constant { index: index.into(), slots: 2 },
        New { index } => Instruction::New(index.into()),
        NewArray { atype } => Instruction::NewPrimitiveArray(match atype {
            ArrayType::Boolean => "[Z", ArrayType::Char => "[C", ArrayType::Float => "[F", ArrayType::Double => "[D",
            ArrayType::Byte => "[B", ArrayType::Short => "[S", ArrayType::Int => "[I", ArrayType::Long => "[J",
        }),
        ANewArray { index } => Instruction::NewArrayOf(index.into()),
        MultiANewArray { index, dimensions } => Instruction::NewMultiArray { array: index.into(), dimensions },
        CheckCast { index } => Instruction::Cast(index.into()),
        GetField { index } => field(index, false, false),
        PutField { index } => field(index, false, true),
        GetStatic { index } => field(index, true, false),
        PutStatic { index } => field(index, true, true),
        InvokeStatic { index } => Instruction::Invoke(Invoke::Static, index.into()),
        InvokeSpecial { index } => Instruction::Invoke(Invoke::Special, index.into()),
        InvokeVirtual { index } => Instruction::Invoke(Invoke::Virtual, index.into()),
        InvokeInterface { index, .. } => Instruction::Invoke(Invoke::Virtual, index.into()),
        InvokeDynamic { index } => Instruction::InvokeDynamic(index.into()),

        IfEq { offset } | IfNe { offset } | IfLt { offset } | IfGe { offset } | IfGt { offset } | IfLe { offset }
        | IfNull { offset } | IfNonNull { offset } => Branch { pops: 1, target: target(offset.into()) },
        IfACmpEq { offset } | IfACmpNe { offset } | IfICmpEq { offset } | IfICmpNe { offset } | IfICmpLt { offset }
        | IfICmpGe { offset } | IfICmpGt { offset } | IfICmpLe { offset } => {
            Branch { pops: 2, target: target(offset.into()) }
        }
        Goto { offset } => Instruction::Goto(target(offset.into())),
        GotoW { offset } => Instruction::Goto(target(offset)),
        TableSwitch(_) => Instruction::Switch(table_offsets(code, pc)?.into_iter().map(target).collect()),
        LookupSwitch(switch) => {
            let offsets = switch.pairs().map(|pair| pair.offset()).chain([switch.default_offset()]);
            Instruction::Switch(offsets.map(target).collect())
        }
        JSr { offset } => Instruction::Jsr(target(offset.into())),
        JSrW { offset } => Instruction::Jsr(target(offset)),
        AReturn => Instruction::ReturnReference,
        AThrow => Instruction::Throw,
        Return | IReturn | LReturn | FReturn | DReturn | Ret { .. } | RetW { .. } => Instruction::Leave,
    })
}
