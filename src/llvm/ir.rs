//! What is kept of a function: its blocks, and the few operations that matter to pointers.
//!
//! The reader reduces LLVM's instructions to these. After `prepare`, a body is in SSA form, no operand names a `Copy`,
//! and C library calls, aggregates and variadic arguments have become allocations, loads, stores and calls.

use std::ops::Range;

use smallvec::SmallVec;

use super::types::Ty;
use crate::facts::{IdVec, Step, ids};

ids! {
    /// A parameter or the result of an instruction.
    Value;
    /// A basic block. The first is the entry.
    BlockId;
    /// A function or global variable of the linked program.
    Symbol;
    /// One file of the linked program.
    ModuleId;
    /// A numbered metadata node of one module.
    Node;
    /// A variable of the source, within one function.
    Local;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    Value(Value),
    /// The address of a function or global variable.
    Symbol(Symbol),
    Integer(i64),
    Null,
    /// `undef`, `poison`, or a local that nothing was assigned to.
    Undefined,
    /// Any other constant without an address in it.
    Plain,
}

impl Operand {
    pub fn value(self) -> Option<Value> {
        if let Operand::Value(value) = self { Some(value) } else { None }
    }

    pub fn symbol(self) -> Option<Symbol> {
        if let Operand::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    pub fn integer(self) -> Option<i64> {
        if let Operand::Integer(integer) = self { Some(integer) } else { None }
    }
}

/// What a value's type lets it hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Class {
    Pointer,
    /// An integer or vector that is wide enough for an address.
    Word,
    /// A `char`, which may be a piece of an address that is being copied.
    Byte,
    #[default]
    Narrow,
    /// As wide as an address, which a union or a cast may put into it.
    Double,
    Float,
    Void,
}

impl Class {
    pub fn holds_address(self) -> bool {
        matches!(self, Class::Pointer | Class::Word | Class::Double)
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub result: Option<Value>,
    pub op: Op,
    /// Its `DILocation`.
    pub location: Option<Node>,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// The address of a new object.
    Allocate(Box<Object>),
    /// The same value under another type.
    Copy(Operand),
    Phi(Vec<(BlockId, Operand)>),
    /// Any one of these, as after `select`.
    Merge(SmallVec<Operand, 2>),
    /// An address within the object of `base`. `viewed` is the type that `base` is taken to point to.
    Offset {
        base: Operand,
        step: Step,
        viewed: Option<Ty>,
        /// The number of strides, if one value gives it.
        index: Operand,
    },
    /// Integer arithmetic. The result may be any address within the objects of its operands.
    Arithmetic(Operator, Operand, Operand),
    /// An integer made wider or narrower.
    Resize(Operand),
    /// `inttoptr`.
    FromInteger(Operand),
    Load(Access),
    Store(Access, Operand),
    Call(Box<Call>),
    /// From here on the variable has this value. Variables that live in memory are objects instead.
    Bind(Local, Operand),
    /// The variable lives at this address. It is gone after `prepare`.
    Declare(Local, Operand),
    Return(Operand),
    /// Other threads' stores may become visible here.
    Fence,
}

impl Op {
    pub fn for_each_operand(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Op::Allocate(_) | Op::Fence => {}
            Op::Copy(only) | Op::Resize(only) | Op::FromInteger(only) | Op::Return(only) => visit(only),
            Op::Bind(_, only) | Op::Declare(_, only) => visit(only),
            Op::Offset { base, index, .. } => [base, index].into_iter().for_each(visit),
            Op::Load(access) => visit(&mut access.address),
            Op::Arithmetic(_, left, right) | Op::Store(Access { address: left, .. }, right) => {
                [left, right].into_iter().for_each(visit);
            }
            Op::Phi(incoming) => incoming.iter_mut().for_each(|(_, operand)| visit(operand)),
            Op::Merge(operands) => operands.iter_mut().for_each(visit),
            Op::Call(call) => {
                let arguments = call.arguments.iter_mut().map(|argument| &mut argument.value);
                arguments.chain([&mut call.callee]).chain(&mut call.fresh).for_each(visit);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    Subtract,
    Multiply,
    ShiftLeft,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub address: Operand,
    /// In bytes; 0 where it is not known.
    pub size: u32,
    pub kind: AccessKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AccessKind {
    Plain,
    /// Volatile or atomic.
    Ordered,
    /// Part of a model, such as that of `memcpy`. It may not happen, and is no load or store of the source.
    Modelled,
    /// The same, but it may happen at any time, as when a stream is flushed.
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub storage: Storage,
    /// The type of the object, or of its elements if it `repeats`. Without one the object is a single cell.
    pub ty: Option<Ty>,
    /// Whether it may be an array of `ty`.
    pub repeats: bool,
    /// The variable that it is.
    pub local: Option<Local>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    Stack,
    /// From this allocator or wrapper.
    Heap(Symbol),
    /// Holds an aggregate value or the variadic arguments. It is only ever added to.
    Temporary,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Operand,
    pub arguments: Vec<Argument>,
    pub returns: Class,
    pub kind: CallKind,
    /// For a call of an allocation wrapper: the object that it is to allocate.
    pub fresh: Option<Operand>,
    /// Why unknown code runs here: a kind and a detail for Unresolved.csv.
    pub gap: Option<(&'static str, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CallKind {
    Plain,
    /// Only the edge is left: the instructions before it are the callee's effect. Its first argument is the result.
    Modelled,
    /// A library function calls back, any number of times, before it returns.
    Callback,
    /// The callee runs at any later time: a thread, or a signal or exit handler.
    Concurrent,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub value: Operand,
    pub class: Class,
    /// What `value` is known to be a multiple of.
    pub alignment: u32,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub value: Value,
    /// `restrict`.
    pub no_alias: bool,
}

#[derive(Clone, Default, Debug)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub successors: SmallVec<BlockId, 2>,
    /// That of its last instruction.
    pub location: Option<Node>,
}

/// A variable of the source.
#[derive(Clone, Debug)]
pub enum Variable {
    /// Its `DILocalVariable`.
    Described(Node),
    /// Without debug information, the name that the IR has for it.
    Named(Box<str>),
}

impl Variable {
    pub fn node(&self) -> Option<Node> {
        if let Variable::Described(node) = *self { Some(node) } else { None }
    }
}

#[derive(Clone, Default, Debug)]
pub struct Body {
    pub parameters: Vec<Parameter>,
    /// Takes every argument after the parameters.
    pub variadic: Option<Value>,
    /// In an allocation wrapper, the objects that its callers have it allocate.
    pub fresh: Option<Value>,
    pub blocks: IdVec<BlockId, Block>,
    pub classes: IdVec<Value, Class>,
    pub variables: IdVec<Local, Variable>,
    /// Whether it calls `setjmp` or the like, so that control may come back from any later call.
    pub returns_twice: bool,
    /// Where the module's text has each value's name. Values that the translation made up have none.
    pub spellings: IdVec<Value, Range<usize>>,
    /// What each value may hold. Values that hold nothing need no variable.
    pub cargo: IdVec<Value, Cargo>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Cargo {
    #[default]
    Nothing,
    /// An `int` or `short` from memory, which matters only if it is stored at the same width.
    Half,
    /// A byte from memory, which matters only if it is stored unchanged.
    Piece,
    Address,
}

impl Body {
    pub fn add_value(&mut self, class: Class) -> Value {
        self.classes.push(class)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|(_, block)| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.values_mut().flat_map(|block| &mut block.instructions)
    }

    /// The instruction that gives each value. Parameters have none, nor have values that no `Op` describes.
    pub fn definitions(&self) -> IdVec<Value, Option<&Instruction>> {
        let mut definitions = IdVec::filled(None, self.classes.len());
        for instruction in self.instructions() {
            instruction.result.into_iter().for_each(|value| definitions[value] = Some(instruction));
        }
        definitions
    }
}
