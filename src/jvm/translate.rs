//! From a method's bytecode to its body, by running each block once on a stack of values.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::body::{BodyBuilder, Call, Inputs, Op, Position, Value};
use super::bytecode::{Code, HandlerId, Instruction, Invoke, Pc, Slot};
use super::class_file::{ClassFile, Malformed, PoolIndex};
use super::classes::{ClassId, Flags, OBJECT, Origin};
use super::flow::{self, Block, BlockId};
use super::scopes::Scopes;
use super::ssa::Slots;
use super::{descriptor, models};
use crate::facts::IdVec;

type Result<T = (), E = Malformed> = std::result::Result<T, E>;

/// Adds the statements of `code` to `body`.
pub(super) fn translate(body: &mut BodyBuilder<'_>, file: &ClassFile, code: &Code<'_>) -> Result {
    if models::leave_out(body) {
        return Ok(());
    }
    let blocks = flow::blocks(code)?;
    models::enter(body);
    let mut scopes = Scopes::new(code);
    let initial = receive_formals(body, code, &mut scopes);
    let written = code.instructions.iter().filter_map(|(_, instruction)| match instruction {
        Instruction::Store(slot) => Some(*slot),
        _ => None,
    });
    let dynamic_sites = code.instructions.iter().filter(|(_, it)| matches!(it, Instruction::InvokeDynamic(_)));
    let mut translator = Translator {
        dynamic_sites: dynamic_sites.map(|&(pc, _)| pc).collect(),
        slots: Slots::new(&blocks, initial, written),
        entry_stacks: IdVec::filled(None, blocks.len()),
        caught: IdVec::filled(None, blocks.len()),
        pending: BinaryHeap::new(),
        stack: Vec::new(),
        outermost_handler: models::outermost_handler(body),
        handlers: IdVec::filled(None, code.handlers.len()),
        blocks: &blocks,
        scopes,
        body,
        file,
        code,
    };
    translator.enter(BlockId::ENTRY, &[])?;
    while let Some(Reverse(block)) = translator.pending.pop() {
        translator.block(block)?;
    }
    let Translator { slots, scopes, body, .. } = translator;
    slots.finish(body);
    body.locals = scopes.finish(body.origin() == Origin::Application);
    Ok(())
}

/// What each slot holds when the method starts.
fn receive_formals(body: &BodyBuilder<'_>, code: &Code<'_>, scopes: &mut Scopes<'_>) -> Inputs {
    let member = &body.classes[body.method];
    let mut slots = Inputs::new();
    if !member.is(Flags::STATIC) {
        scopes.receive(0, body.formals[0], body.position.line, || "this".to_owned());
        slots.push(body.formals[0]);
    }
    for (index, (parameter, &formal)) in descriptor::parameters(&member.descriptor).zip(&body.formals[1..]).enumerate()
    {
        if formal != Value::NONE {
            let declared = code.parameter_names.get(index).and_then(Option::as_deref);
            let name = || declared.map_or_else(|| format!("$arg{index}"), str::to_owned);
            scopes.receive(slots.len() as Slot, formal, body.position.line, name);
        }
        slots.extend(std::iter::repeat_n(formal, descriptor::slots(parameter)));
    }
    slots
}

struct Translator<'a, 'classes> {
    body: &'a mut BodyBuilder<'classes>,
    file: &'a ClassFile,
    code: &'a Code<'a>,
    blocks: &'a IdVec<BlockId, Block>,
    slots: Slots<'a>,
    scopes: Scopes<'a>,
    /// A merge for each stack slot of the blocks that have been reached.
    entry_stacks: IdVec<BlockId, Option<Inputs>>,
    /// What each handler's block receives.
    caught: IdVec<BlockId, Option<Value>>,
    /// What [`Translator::handler`] has given.
    handlers: IdVec<HandlerId, Option<(ClassId, Value)>>,
    outermost_handler: Option<(ClassId, Value)>,
    pending: BinaryHeap<Reverse<BlockId>>,
    /// Where each `invokedynamic` is.
    dynamic_sites: Vec<Pc>,
    /// A `long` or `double` takes two slots, as in the JVM.
    stack: Vec<Value>,
}

impl Translator<'_, '_> {
    fn position(&self, pc: Pc) -> Position {
        Position { pc, line: self.code.line(pc) }
    }

    /// Follows an edge into `block` with this stack.
    fn enter(&mut self, block: BlockId, stack: &[Value]) -> Result {
        let merges = self.entry_stacks[block].get_or_insert_with(|| {
            self.pending.push(Reverse(block));
            stack.iter().map(|_| self.body.merge(&[])).collect()
        });
        if merges.len() != stack.len() {
            return Err(Malformed::new("two paths reach an instruction with stacks of different heights"));
        }
        merges.iter().zip(stack).for_each(|(&merge, &value)| self.body.join(merge, value));
        self.body.check_size()
    }

    fn block(&mut self, id: BlockId) -> Result {
        let (block, code) = (&self.blocks[id], self.code);
        let handlers = block.handlers.iter().map(|&(handler, target)| self.handler(handler, target));
        let handlers = handlers.collect::<Result<Vec<_>>>()?;
        self.body.guard(handlers.into_iter().chain(self.outermost_handler));
        self.stack.clear();
        self.stack.extend(self.entry_stacks[id].iter().flatten());
        for position in block.instructions.clone() {
            let (pc, instruction) = &code.instructions[position];
            if !matches!(instruction, Instruction::Plain(..) | Instruction::Integer(_)) {
                self.body.position = self.position(*pc);
            }
            let next = code.instructions.get(position + 1).map_or(code.length, |next| next.0);
            self.instruction(id, instruction, next)?;
            self.body.check_size()?;
            if let Instruction::NewArrayOf(_) = instruction
                && let [.., (_, Instruction::Integer(length))] = code.instructions[block.instructions.start..position]
                && let Some(&array) = self.stack.last()
            {
                self.body.fills.note_new(array, length);
            }
        }
        let mut stack = std::mem::take(&mut self.stack);
        block.successors.iter().try_for_each(|&successor| self.enter(successor, &stack))?;
        if let Some(subroutine) = block.subroutine {
            stack.push(Value::NONE);
            self.enter(subroutine, &stack)?;
        }
        self.stack = stack;
        Ok(())
    }

    /// The class that a handler catches, and the value that it receives.
    fn handler(&mut self, id: HandlerId, block: BlockId) -> Result<(ClassId, Value)> {
        if let Some(known) = self.handlers[id] {
            return Ok(known);
        }
        let handler = &self.code.handlers[id];
        self.body.position = self.position(handler.target);
        let class = handler.class.map_or(Ok(self.body.classes.named(OBJECT)), |class| self.used_class(class))?;
        if handler.class.is_some() {
            let thrown = models::thrown_by_the_jvm(self.body, class);
            self.enter(block, &[thrown])?;
        }
        let is_new = self.caught[block].is_none();
        let caught = *self.caught[block].get_or_insert_with(|| self.body.add(Op::Caught, &[]));
        if is_new {
            self.enter(block, &[caught])?;
        }
        Ok(*self.handlers[id].insert((class, caught)))
    }

    /// Where the top `count` slots of the stack start.
    fn top(&self, count: impl Into<usize>) -> Result<usize> {
        self.stack.len().checked_sub(count.into()).ok_or(Malformed::new("an instruction finds too little on the stack"))
    }

    /// Pops a value of `slots` slots.
    fn pop(&mut self, slots: impl Into<usize>) -> Result<Value> {
        let top = self.top(slots)?;
        Ok(self.stack.drain(top..).next().unwrap_or(Value::NONE))
    }

    fn push(&mut self, value: Value, slots: impl Into<usize>) {
        self.stack.resize(self.stack.len() + slots.into(), value);
    }

    fn pop_reference(&mut self) -> Result<Value> {
        self.pop(1_usize)
    }

    fn class(&self, index: PoolIndex) -> Result<ClassId> {
        Ok(self.body.classes.named(&self.file.class_name(index)?))
    }

    fn used_class(&mut self, index: PoolIndex) -> Result<ClassId> {
        let class = self.class(index)?;
        self.body.note_if_missing(class, None);
        Ok(class)
    }

    fn instruction(&mut self, block: BlockId, instruction: &Instruction, next: Pc) -> Result {
        let (classes, pc) = (self.body.classes, self.body.position.pc);
        match *instruction {
            Instruction::Plain(pops, pushes) => {
                self.pop(pops)?;
                self.push(Value::NONE, pushes);
            }
            Instruction::Integer(index) => {
                if let Some(&top) = self.stack.last().filter(|&&top| top != Value::NONE) {
                    let top = self.body.definition(top);
                    self.body.fills.note_index(top, index);
                }
                self.stack.push(Value::NONE);
            }
            Instruction::Load(slot) => {
                let value = self.slots.read(self.body, block, slot);
                self.scopes.read(slot, self.body.position, value);
                self.stack.push(value);
            }
            Instruction::Store(slot) => {
                let value = self.pop_reference()?;
                self.slots.write(block, slot, value);
                self.scopes.write(slot, self.body.position, next, value);
            }
            Instruction::ArrayLoad => {
                let array = self.pop(2_usize)?;
                self.stack.push(self.body.add(Op::ArrayLoad, &[array]));
            }
            Instruction::ArrayStore => {
                let (value, array) = (self.pop_reference()?, self.pop(2_usize)?);
                self.body.add(Op::ArrayStore, &[array, value]);
            }
            Instruction::CharElement { is_write } => {
                let array = self.pop(2 + usize::from(is_write))?;
                if !self.body.in_jdk() {
                    self.body.add(Op::Char { field: None, is_write }, &[array]);
                }
                self.push(Value::NONE, !is_write);
            }
            Instruction::Dup { count, under } => {
                let beneath = self.top(count + under)?;
                self.stack.extend_from_within(self.top(count)?..);
                self.stack[beneath..].rotate_right(count.into());
            }
            Instruction::Swap => {
                let top = self.top(2_usize)?;
                self.stack.swap(top, top + 1);
            }
            Instruction::Constant { index, slots } => {
                let value = models::Constants::default().load(self.body, self.file, index)?;
                self.push(value, slots);
            }
            Instruction::New(class) => {
                let class = self.class(class)?;
                self.stack.push(self.body.allocate(class));
            }
            Instruction::NewPrimitiveArray(array) => self.new_array(classes.named(array), 1)?,
            Instruction::NewArrayOf(component) => self.new_array(classes.array_of(self.class(component)?), 1)?,
            Instruction::NewMultiArray { array, dimensions } => self.new_array(self.class(array)?, dimensions)?,
            Instruction::Cast(class) => {
                let (value, class) = (self.pop_reference()?, self.used_class(class)?);
                self.stack.push(self.body.add(Op::Cast(class), &[value]));
            }
            Instruction::Field { field, is_static, is_write } => self.field(field, is_static, is_write)?,
            Instruction::Invoke(kind, method) => self.invoke(kind, method)?,
            Instruction::InvokeDynamic(site) => {
                let site = self.file.call_site(site)?;
                let mut arguments = self.pop_arguments(&site.descriptor)?;
                models::drop_primitives(&site.descriptor, &mut arguments);
                let ordinal = self.dynamic_sites.partition_point(|&earlier| earlier < pc);
                let result = models::call_site(self.body, &site, ordinal, &arguments)?;
                self.push(result, descriptor::slots(descriptor::result(&site.descriptor)));
            }
            Instruction::Branch { pops, .. } => drop(self.pop(pops)?),
            Instruction::Switch(_) => drop(self.pop(1_usize)?),
            Instruction::ReturnReference => {
                let value = self.pop_reference()?;
                models::give(self.body, value);
            }
            Instruction::Throw => {
                let value = self.pop_reference()?;
                self.body.throw(value);
            }
            Instruction::Goto(_) | Instruction::Jsr(_) | Instruction::Leave => {}
        }
        Ok(())
    }

    /// Each dimension that is given a length is an object, held by the one before.
    fn new_array(&mut self, class: ClassId, dimensions: u8) -> Result {
        self.pop(dimensions)?;
        self.body.note_if_missing(class, None);
        let classes = self.body.classes;
        let mut outer = self.body.allocate(class);
        self.stack.push(outer);
        let components = std::iter::successors(classes[class].component, |&array| classes[array].component);
        for component in components.take(usize::from(dimensions).saturating_sub(1)) {
            let inner = self.body.allocate(component);
            self.body.add(Op::ArrayStore, &[outer, inner]);
            outer = inner;
        }
        Ok(())
    }

    fn field(&mut self, index: PoolIndex, is_static: bool, is_write: bool) -> Result {
        let named = self.file.field(index)?;
        let slots = descriptor::slots(&named.descriptor);
        let is_reference = descriptor::is_reference(&named.descriptor);
        let stored = if is_write { self.pop(slots)? } else { Value::NONE };
        let base = if is_static { Value::NONE } else { self.pop_reference()? };
        let classes = self.body.classes;
        let resolve = || classes.resolve_field(classes.named(&named.class), &named.name, &named.descriptor);
        // Text passes through these, which taint follows. It has models of its own for the JDK.
        if matches!(&*named.descriptor, "C" | "B") && !self.body.in_jdk() {
            self.body.add(Op::Char { field: Some(resolve()), is_write }, (!is_static).then_some(base).as_slice());
        }
        let mut loaded = Value::NONE;
        if is_reference || is_static {
            let field = resolve();
            self.body.note_if_absent(field, None);
            if is_static {
                self.body.add(Op::Initialize(field.class), &[]);
            }
            loaded = match (is_static, is_write) {
                // It may be an offset for `Unsafe`. Nothing else uses the value, so it leaves no fact.
                (true, false) if named.descriptor == "J" => self.body.add(Op::StaticLoad(field), &[]),
                _ if !is_reference => Value::NONE,
                (true, true) => self.body.add(Op::StaticStore(field), &[stored]),
                (false, true) => self.body.add(Op::Store(field), &[base, stored]),
                (_, false) => models::read(self.body, field, (!is_static).then_some(base)),
            };
        }
        self.push(loaded, if is_write { 0 } else { slots });
        Ok(())
    }

    fn pop_arguments(&mut self, method: &str) -> Result<Inputs> {
        let sizes = descriptor::parameters(method).map(descriptor::slots);
        let first = self.top(sizes.clone().sum::<usize>())?;
        let mut slots = self.stack.drain(first..);
        let arguments = sizes.map(|size| slots.by_ref().take(size).last().unwrap_or(Value::NONE)).collect();
        Ok(arguments)
    }

    fn invoke(&mut self, kind: Invoke, index: PoolIndex) -> Result {
        let named = self.file.method(index)?;
        let mut inputs = self.pop_arguments(&named.descriptor)?;
        inputs.insert(0, if kind == Invoke::Static { Value::NONE } else { self.pop_reference()? });
        let classes = self.body.classes;
        let call = Call::resolve(
            classes,
            self.body.method.class,
            kind,
            classes.named(&named.class),
            &named.name,
            &named.descriptor,
        );
        if !models::takes_offsets(classes, call) {
            models::drop_primitives(&named.descriptor, &mut inputs[1..]);
        }
        let (result, type_) = (models::call(self.body, call, &inputs), descriptor::result(&named.descriptor));
        let result = match classes.is_signature_polymorphic(call.method).then(|| classes.described(type_)) {
            _ if !descriptor::is_reference(type_) => Value::NONE,
            // The descriptor at the site takes the place of a cast.
            Some(Some(class)) => self.body.add(Op::Filter(class), &[result]),
            _ => result,
        };
        self.push(result, descriptor::slots(type_));
        Ok(())
    }
}
