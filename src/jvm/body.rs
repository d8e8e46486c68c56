//! A method body as a graph of values, and the builder through which bytecode and models alike make one.
//!
//! Each node is defined once, so a [`Value`] is just the node's position. Bodies share nothing, so threads
//! build them without a lock.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bytecode::{Invoke, Pc};
use super::class_file::Malformed;
use super::classes::{CONSTRUCTOR, ClassId, Classes, Content, Flags, MemberId, OBJECT, Origin};
use super::fills::Fills;
use super::naming::{LocalNames, SourceLocals};
use super::reflection::{Action, Aspect, Subject};
use super::{descriptor, naming, simplify};
use crate::facts::{Id, ids};

ids! {
    /// A node of one body, and the objects that it yields.
    Value;
    /// A place in one body where thrown objects arrive. The first is the method's exit.
    LocalChannel;
}

impl Value {
    /// No object: `null`, a primitive, or the receiver of a static call.
    pub(super) const NONE: Value = Value(0);
}

impl LocalChannel {
    pub(super) const EXIT: LocalChannel = LocalChannel(0);
}

/// The most nodes and inputs of one body. Its code alone does not bound them, as every jump passes on the whole stack.
const MAX_SIZE: usize = 1 << 23;

pub(super) type Inputs = SmallVec<Value, 4>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub kind: Invoke,
    /// The class that the call names, which may inherit the method.
    pub class: ClassId,
    /// The resolved method.
    pub method: MemberId,
}

impl Call {
    /// The call that an instruction inside `caller` makes when it names `class.name`.
    pub fn resolve(
        classes: &Classes,
        caller: ClassId,
        kind: Invoke,
        class: ClassId,
        name: &str,
        descriptor: &str,
    ) -> Call {
        let method = match kind {
            Invoke::Special => classes.resolve_special(caller, class, name, descriptor),
            Invoke::Static | Invoke::Virtual => classes.resolve_method(class, name, descriptor),
        };
        // Nestmates call private methods with `invokevirtual` and `invokeinterface`, yet nothing overrides one.
        let kind = if kind == Invoke::Virtual && classes[method].is(Flags::PRIVATE) { Invoke::Special } else { kind };
        Call { kind, class, method }
    }
}

/// What a node does; the comments list its inputs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Nothing,
    This,
    Parameter(u32),
    /// Any number of values.
    Merge,
    /// The objects that stand for a result, and then the values that it is computed from.
    Computed,
    New(ClassId),
    /// The one object of that name in the whole program.
    Shared(Cow<'static, str>, ClassId),
    /// The one object that stands for a name, class or member, and whether the program asked for it by name.
    Reflective(Box<Subject>, bool),
    /// The subject, and perhaps a name.
    Reflect(Box<Aspect>),
    /// The subjects and two arguments. Calls each subject's relay, at the site of the node `at` or at its own.
    Each {
        action: Action,
        channel: LocalChannel,
        at: Option<Value>,
    },
    /// The receiver, and perhaps some arguments. A call whose callee is left untranslated, since a model does its work.
    Replaced(Call),
    /// The value.
    Cast(ClassId),
    /// The value.
    Filter(ClassId),
    /// The base.
    Load(MemberId),
    /// The base and the value.
    Store(MemberId),
    StaticLoad(MemberId),
    /// The value.
    StaticStore(MemberId),
    /// The array.
    ArrayLoad,
    /// The array and the value.
    ArrayStore,
    /// The base, unless the field is static. Reads or writes a `char` or `byte`, in an array if there is no field.
    Char {
        field: Option<MemberId>,
        is_write: bool,
    },
    /// The receiver and then every argument.
    Call(Call, LocalChannel),
    /// The value.
    Return,
    /// The value.
    Throw(LocalChannel),
    /// What a handler receives.
    Caught,
    /// The handler's `Caught`.
    Catch {
        from: LocalChannel,
        class: ClassId,
        rest: Option<LocalChannel>,
    },
    Initialize(ClassId),
    /// Something that is not modelled, at the site of `call` or else at a site of its own.
    Gap {
        kind: &'static str,
        detail: Box<str>,
        call: Option<Value>,
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub pc: Pc,
    pub line: u32,
}

/// The nodes of a body, a vector for each of their parts.
#[derive(Default)]
pub(super) struct Graph {
    pub ops: Vec<Op>,
    pub inputs: Vec<Inputs>,
    pub positions: Vec<Position>,
}

impl Graph {
    pub fn push(&mut self, op: Op, inputs: &[Value], position: Position) -> Value {
        self.ops.push(op);
        self.inputs.push(inputs.into());
        self.positions.push(position);
        Value::new(self.ops.len() - 1)
    }
}

/// A finished body: what remains of the graph is needed, and is named.
pub(super) struct Body {
    pub method: MemberId,
    pub graph: Graph,
    pub names: LocalNames,
}

pub(super) struct BodyBuilder<'a> {
    pub classes: &'a Classes,
    pub method: MemberId,
    /// The receiver and then every parameter.
    pub formals: Inputs,
    /// Where the nodes that are added now come from.
    pub position: Position,
    pub locals: SourceLocals,
    pub graph: Graph,
    pub fills: Fills,
    /// Whether the string constants that name nothing become one object.
    pub merges_constants: bool,
    size: usize,
    handlers: Vec<(ClassId, Value)>,
    /// The channel of those handlers, once something may throw.
    channel: Option<LocalChannel>,
    channels: FxHashMap<(ClassId, Value, Option<LocalChannel>), LocalChannel>,
}

impl<'a> BodyBuilder<'a> {
    pub fn new(classes: &'a Classes, method: MemberId, line: u32) -> Self {
        let mut body = BodyBuilder {
            classes,
            method,
            formals: Inputs::new(),
            position: Position { pc: 0, line },
            locals: SourceLocals::default(),
            graph: Graph::default(),
            fills: Fills::default(),
            merges_constants: classes[method.class].origin != Origin::Application,
            size: 0,
            handlers: Vec::new(),
            channel: None,
            channels: FxHashMap::default(),
        };
        body.add(Op::Nothing, &[]);
        let member = &classes[method];
        let this = if member.is(Flags::STATIC) { Value::NONE } else { body.add(Op::This, &[]) };
        body.formals.push(this);
        for (parameter, index) in descriptor::parameters(&member.descriptor).zip(0..) {
            let formal =
                if descriptor::is_reference(parameter) { body.add(Op::Parameter(index), &[]) } else { Value::NONE };
            body.formals.push(formal);
        }
        // Said here rather than by each caller, this also holds for entries and for calls that models make.
        if member.is(Flags::STATIC) || *member.name == *CONSTRUCTOR {
            body.add(Op::Initialize(method.class), &[]);
        }
        body
    }

    /// Where the method's class comes from.
    pub fn origin(&self) -> Origin {
        self.classes[self.method.class].origin
    }

    pub fn in_jdk(&self) -> bool {
        self.origin() == Origin::Jdk
    }

    /// Adds a node. The methods below do so where there is more to it.
    pub fn add(&mut self, op: Op, inputs: &[Value]) -> Value {
        if let Op::New(class) | Op::Shared(_, class) | Op::Cast(class) | Op::Catch { class, .. } = op {
            // Loads the supertypes here, on all cores, instead of while the facts are written.
            self.classes.ancestors(class);
        }
        self.size += 1 + inputs.len();
        self.graph.push(op, inputs, self.position)
    }

    pub fn check_size(&self) -> Result<(), Malformed> {
        Malformed::unless_within(self.size, MAX_SIZE, "this method has more values and uses of them than")
    }

    /// The objects of all the values.
    pub fn merge(&mut self, values: &[Value]) -> Value {
        self.add(Op::Merge, values)
    }

    /// Adds one more input to a `Merge`.
    pub fn join(&mut self, merge: Value, value: Value) {
        if value != Value::NONE {
            self.size += 1;
            self.graph.inputs[merge.index()].push(value);
        }
    }

    /// `result`, noted as computed from `parts`. Taint follows such notes, and has models of its own for the JDK.
    pub fn computed(&mut self, result: Value, parts: &[Value]) -> Value {
        let parts = parts.iter().copied().filter(|&part| part != Value::NONE);
        let inputs: Inputs = [result].into_iter().chain(parts).collect();
        if inputs.len() == 1 || self.in_jdk() { result } else { self.add(Op::Computed, &inputs) }
    }

    /// What the body returns so far.
    pub fn results(&self) -> Inputs {
        let nodes = self.graph.ops.iter().zip(&self.graph.inputs);
        nodes.filter(|(op, _)| matches!(op, Op::Return)).map(|(_, inputs)| inputs[0]).collect()
    }

    pub fn read_static(&mut self, field: MemberId) -> Value {
        // The JVM sets a constant field itself, before the class initialiser runs.
        if let Content::Text(text) = &self.classes[field].content {
            let constant = self.text(text);
            self.add(Op::StaticStore(field), &[constant]);
        }
        self.add(Op::StaticLoad(field), &[])
    }

    /// `inputs` are the receiver and then every argument.
    pub fn call(&mut self, call: Call, inputs: &[Value]) -> Value {
        let channel = self.channel();
        let node = self.add(Op::Call(call, channel), inputs);
        self.note_if_absent(call.method, Some(node));
        let returns_reference = descriptor::is_reference(descriptor::result(&self.classes[call.method].descriptor));
        if self.classes.is_signature_polymorphic(call.method) {
            self.gap("method-handle", self.classes.spell(call.method), Some(node));
        }
        if returns_reference { node } else { Value::NONE }
    }

    pub fn throw(&mut self, value: Value) {
        let channel = self.channel();
        self.add(Op::Throw(channel), &[value]);
    }

    /// Sets the handlers of the calls and throws that follow: a class and a `Caught` each, innermost first.
    pub fn guard(&mut self, handlers: impl Iterator<Item = (ClassId, Value)>) {
        self.channel = None;
        self.handlers.clear();
        self.handlers.extend(handlers);
    }

    /// Gives the result of `write`, and all that it throws.
    pub fn catching_all(&mut self, write: impl FnOnce(&mut Self) -> Value) -> (Value, Value) {
        let caught = self.add(Op::Caught, &[]);
        let outer = std::mem::replace(&mut self.handlers, vec![(self.classes.named(OBJECT), caught)]);
        let channel = self.channel.take();
        let result = write(self);
        (self.handlers, self.channel) = (outer, channel);
        (result, caught)
    }

    /// Where what is thrown now arrives. Lists of handlers that end alike share their channels.
    pub fn channel(&mut self) -> LocalChannel {
        if let Some(known) = self.channel {
            return known;
        }
        let mut channel = LocalChannel::EXIT;
        for index in (0..self.handlers.len()).rev() {
            let (class, caught) = self.handlers[index];
            let catches_all = matches!(&*self.classes[class].name, "java.lang.Object" | "java.lang.Throwable");
            let rest = (!catches_all).then_some(channel);
            let fresh = LocalChannel::new(self.channels.len() + 1);
            channel = *self.channels.entry((class, caught, rest)).or_insert(fresh);
            if channel == fresh {
                let class = if catches_all { self.classes.named(OBJECT) } else { class };
                self.add(Op::Catch { from: channel, class, rest }, &[caught]);
            }
        }
        *self.channel.insert(channel)
    }

    /// Records that something here is not modelled.
    pub fn gap(&mut self, kind: &'static str, detail: String, call: Option<Value>) {
        self.add(Op::Gap { kind, detail: detail.into(), call }, &[]);
    }

    pub fn note_if_missing(&mut self, class: ClassId, call: Option<Value>) -> bool {
        let class = &self.classes[class];
        if class.origin == Origin::Missing {
            self.gap(MISSING_CLASS, class.name.trim_end_matches("[]").to_owned(), call);
        }
        class.origin == Origin::Missing
    }

    pub fn note_if_absent(&mut self, member: MemberId, call: Option<Value>) {
        if member.is_absent() && !self.note_if_missing(member.class, call) {
            self.gap("missing-member", self.classes.spell(member), call);
        }
    }

    pub fn finish(mut self) -> Body {
        if self.merges_constants {
            self.merge_idle_constants();
        }
        simplify::unify_equal_values(&mut self.graph, &mut self.locals);
        let names = naming::name(self.classes, &mut self.graph, &self.locals);
        Body { method: self.method, graph: self.graph, names }
    }
}

/// The kind of gap whose detail is the name of a class that was not found.
pub(super) const MISSING_CLASS: &str = "missing-class";
