//! Adding instructions to a body.

use super::ir::{
    Access, AccessKind, Argument, Body, Call, CallKind, Class, Instruction, Node, Object, Op, Operand, Storage, Value,
};
use super::link;
use super::types::Ty;
use crate::facts::Step;

/// A copy keeps this many words apart.
pub const MOST_WORDS: u64 = 64;

/// What is known about a number of bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Size {
    Exactly(u64),
    MultipleOf(u64),
}

impl Size {
    /// What it is known to be a multiple of.
    pub fn unit(self) -> u64 {
        let (Size::Exactly(bytes) | Size::MultipleOf(bytes)) = self;
        bytes.max(1)
    }
}

pub struct Builder {
    pub body: Body,
    /// The instructions of the block that is being built.
    pub out: Vec<Instruction>,
    pub location: Option<Node>,
    /// That of the accesses that it makes up.
    pub kind: AccessKind,
    /// The size of a pointer.
    pub word: u64,
}

impl Argument {
    pub fn new(value: Operand, class: Class) -> Argument {
        Argument { value, class, alignment: 0 }
    }
}

impl Call {
    pub fn new(callee: Operand, arguments: Vec<Argument>, returns: Class, kind: CallKind) -> Box<Call> {
        Box::new(Call { callee, arguments, returns, kind, fresh: None, gap: None })
    }
}

impl Builder {
    pub fn new(body: Body, word: u64) -> Builder {
        Builder { body, out: Vec::new(), location: None, kind: AccessKind::Modelled, word }
    }

    pub fn push(&mut self, result: Option<Value>, op: Op) {
        self.out.push(Instruction { result, op, location: self.location });
    }

    pub fn pointer(&mut self, op: Op) -> Operand {
        let value = self.body.add_value(Class::Pointer);
        self.push(Some(value), op);
        Operand::Value(value)
    }

    pub fn merge(&mut self, operands: impl IntoIterator<Item = Operand>) -> Operand {
        let operands: smallvec::SmallVec<Operand, 2> = operands.into_iter().collect();
        match operands[..] {
            [] => Operand::Plain,
            [only] => only,
            _ => self.pointer(Op::Merge(operands)),
        }
    }

    pub fn offset(&mut self, base: Operand, step: Step) -> Operand {
        if step == Step::NONE {
            base
        } else {
            self.pointer(Op::Offset { base, step, viewed: None, index: Operand::Plain })
        }
    }

    pub fn allocate(&mut self, storage: Storage, ty: Option<Ty>, repeats: bool) -> Operand {
        self.pointer(Op::Allocate(Box::new(Object { storage, ty, repeats, local: None })))
    }

    fn modelled(&self, address: Operand) -> Access {
        Access { address, size: self.word as u32, kind: self.kind }
    }

    pub fn load(&mut self, address: Operand) -> Operand {
        self.pointer(Op::Load(self.modelled(address)))
    }

    pub fn store(&mut self, address: Operand, value: Operand) {
        self.push(None, Op::Store(self.modelled(address), value));
    }

    /// Copies memory a word at a time. Unless it `is_aligned`, an address may start at any byte of a word.
    pub fn copy(&mut self, to: Operand, from: Operand, size: Size, is_aligned: bool) {
        let (word, onwards) = (self.word, u64::from(Step::ONWARDS));
        let (bytes, repeat) = match size {
            Size::Exactly(bytes) if bytes <= MOST_WORDS * word => (bytes, Step::NONE),
            Size::Exactly(bytes) => (word, Step::new(0, word, bytes.div_ceil(word))),
            Size::MultipleOf(bytes @ 1..) if bytes <= MOST_WORDS * word && bytes % word == 0 => {
                (bytes, Step::new(0, bytes, onwards))
            }
            Size::MultipleOf(_) => (word, Step::new(0, word, onwards)),
        };
        for start in (0..bytes).step_by(word as usize) {
            let size = word.min(bytes - start);
            let step = Step::new(start as i64, 1, if is_aligned { 1 } else { size }).then(repeat);
            let [to, from] = [to, from].map(|base| self.offset(base, step));
            let [to, from] = [to, from].map(|address| Access { size: size as u32, ..self.modelled(address) });
            let value = self.pointer(Op::Load(from));
            self.push(None, Op::Store(to, value));
        }
    }

    /// Hands `operands` to unknown code, and gives what that may return.
    pub fn call_unknown(&mut self, operands: &[Operand], gap: Option<(&'static str, String)>) -> Operand {
        let given = Argument::new(self.merge(operands.iter().copied()), Class::Pointer);
        let mut call = Call::new(Operand::Symbol(link::external()), vec![given], Class::Pointer, CallKind::Plain);
        call.gap = gap;
        self.pointer(Op::Call(call))
    }
}
