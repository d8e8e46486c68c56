//! `Unsafe`, `VarHandle` and field updaters, which read and write a field that some value names.
//!
//! Nearly always that value is a `static final` whose initialiser shows the field, and the access becomes a plain
//! load or store. Any other handle is a mailbox: accesses leave their bases and values in its hidden fields, and the
//! statement that made the handle applies them to the field. Offsets are no objects, so they share one mailbox.

use rustc_hash::FxHashSet;

use super::initializers;
use super::synthetic::hidden_field;
use crate::facts::Id;
use crate::jvm::body::{BodyBuilder, Call, Inputs, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, Flags, MemberId, OBJECT, Origin};
use crate::jvm::descriptor;
use crate::jvm::reflection::{ClassAction, Timing};

const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const UPDATER: &str = "java/util/concurrent/atomic/AtomicReferenceFieldUpdater$AtomicReferenceFieldUpdaterImpl";
const MAILBOX: [&str; 3] = ["handleBases", "handleWrites", "handleReads"];

static ALLOCATE: ClassAction = ClassAction {
    name: "allocateInstance",
    timing: |classes, class, mention| {
        let is_asked_for = classes[class].origin != Origin::Jdk || mention.by_application;
        Timing::ahead_if(classes[class].origin == Origin::Application)
            .only_if(is_asked_for && classes[class].is_concrete())
    },
    write: |body, class, _| body.supplied("reflective", class),
};

/// The objects whose field is accessed, and what is written to it.
#[derive(Clone, Copy)]
struct Access {
    base: Value,
    written: Value,
}

impl Access {
    fn field(self, body: &mut BodyBuilder<'_>, field: MemberId) -> Value {
        let Some(type_) = body.classes.described(&body.classes[field].descriptor) else { return Value::NONE };
        let written = body.add(Op::Filter(type_), &[self.written]);
        if body.classes[field].is(Flags::STATIC) {
            body.add(Op::Initialize(field.class), &[]);
            body.add(Op::StaticStore(field), &[written]);
            return body.read_static(field);
        }
        let base = body.add(Op::Filter(field.class), &[self.base]);
        body.add(Op::Store(field), &[base, written]);
        body.add(Op::Load(field), &[base])
    }

    fn element(self, body: &mut BodyBuilder<'_>) -> Value {
        let array = body.reference_arrays(self.base);
        body.add(Op::ArrayStore, &[array, self.written]);
        body.add(Op::ArrayLoad, &[array])
    }

    /// Accesses the fields that `handle` is known to stand for, if there are any.
    fn known_fields(self, body: &mut BodyBuilder<'_>, handle: Value) -> Option<Value> {
        let fields = initializers::fields_behind(body.classes, static_source(body, handle)?);
        let read: Inputs = fields.iter().map(|&field| self.field(body, field)).collect();
        (!read.is_empty()).then(|| body.merge(&read))
    }

    fn post(self, body: &mut BodyBuilder<'_>, mailbox: Value) -> Value {
        let [bases, writes, reads] = MAILBOX.map(|name| hidden_field(body.classes, name));
        body.add(Op::Store(bases), &[mailbox, self.base]);
        body.add(Op::Store(writes), &[mailbox, self.written]);
        body.add(Op::Load(reads), &[mailbox])
    }

    fn through(self, body: &mut BodyBuilder<'_>, handle: Value) -> Value {
        self.known_fields(body, handle).unwrap_or_else(|| self.post(body, handle))
    }
}

/// The static field that a value was read from, on whichever path it came.
pub(in crate::jvm) fn static_source(body: &BodyBuilder<'_>, value: Value) -> Option<MemberId> {
    let (mut unvisited, mut seen, mut source) = (vec![value], FxHashSet::default(), None);
    while let Some(value) = unvisited.pop() {
        match (&body.graph.ops[value.index()], &body.graph.inputs[value.index()]) {
            (&Op::StaticLoad(field), _) if *source.get_or_insert(field) == field => {}
            // The merges of local variables are still empty.
            (Op::Merge, inputs) if !inputs.is_empty() => unvisited.extend(inputs.iter().filter(|&&it| seen.insert(it))),
            _ => return None,
        }
    }
    source
}

/// Applies what is posted to `mailbox` to the fields that `reflected`, a `java.lang.reflect.Field`, holds.
fn deliver(body: &mut BodyBuilder<'_>, mailbox: Value, reflected: Value) {
    let [bases, writes, reads] = MAILBOX.map(|name| hidden_field(body.classes, name));
    let [base, written] = [bases, writes].map(|field| body.add(Op::Load(field), &[mailbox]));
    body.call_jdk("java/lang/reflect/Field.set(Ljava/lang/Object;Ljava/lang/Object;)V", &[reflected, base, written]);
    let read = body.call_jdk("java/lang/reflect/Field.get(Ljava/lang/Object;)Ljava/lang/Object;", &[reflected, base]);
    body.add(Op::Store(reads), &[mailbox, read]);
}

fn deliver_by_name(body: &mut BodyBuilder<'_>, mailbox: Value, class: Value, name: Value) {
    // The JDK uses such handles only where their initialisers show the field.
    if !body.in_jdk() {
        let finders = ["getDeclaredField", "getField"]
            .map(|finder| format!("java/lang/Class.{finder}(Ljava/lang/String;)Ljava/lang/reflect/Field;"));
        let found = finders.map(|finder| body.call_jdk(&finder, &[class, name]));
        let reflected = body.merge(&found);
        deliver(body, mailbox, reflected);
    }
}

fn offsets_mailbox(body: &mut BodyBuilder<'_>) -> Value {
    body.add(Op::Shared("<field offsets>".into(), body.classes.named(OBJECT)), &[])
}

/// A call on `Unsafe`. Here alone an input may be a `long`, which is then a `StaticLoad`.
pub(super) fn unsafe_call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    let method = &body.classes[call.method];
    let in_jdk = body.in_jdk();
    let is_reference_access = method.descriptor.starts_with("(Ljava/lang/Object;J")
        && (method.name.contains("Object") || method.name.contains("Reference"));
    let result = match (&*method.name, inputs) {
        (_, &[_, base, offset, ref operands @ ..]) if is_reference_access => {
            let access = Access { base, written: operands.last().copied().unwrap_or(Value::NONE) };
            access.known_fields(body, offset).unwrap_or_else(|| {
                // The JDK computes offsets only into arrays, and for reflection, which has its own models.
                let mailbox = if in_jdk { Value::NONE } else { offsets_mailbox(body) };
                let read = [access.element(body), access.post(body, mailbox)];
                body.merge(&read)
            })
        }
        ("objectFieldOffset" | "staticFieldOffset", &[_, first, ref name @ ..]) if !in_jdk => {
            let mailbox = offsets_mailbox(body);
            match *name {
                [name] => deliver_by_name(body, mailbox, first, name),
                _ => deliver(body, mailbox, first),
            }
            Value::NONE
        }
        // The JDK uses it for method handles and lambdas, which have their own models.
        ("allocateInstance", &[_, class]) if !in_jdk => body.for_each_class(&ALLOCATE, class, [Value::NONE; 2]),
        ("throwException", &[_, thrown]) => {
            body.throw(thrown);
            Value::NONE
        }
        _ => {
            let mut inputs = Inputs::from(inputs);
            super::drop_primitives(&method.descriptor, &mut inputs[1..]);
            return body.call(call, &inputs);
        }
    };
    body.call(call, &inputs[..1]);
    result
}

/// An access mode of `VarHandle`, whose inputs are the handle, the coordinates and the operands.
pub(super) fn var_handle_access(body: &mut BodyBuilder<'_>, mode: &str, inputs: &[Value]) -> Value {
    let operands = match mode {
        "get" | "getVolatile" | "getAcquire" | "getOpaque" => 0,
        _ if mode.contains("ompareAnd") => 2,
        _ => 1,
    };
    let written = inputs.last().copied().filter(|_| operands > 0).unwrap_or(Value::NONE);
    match inputs[..inputs.len().saturating_sub(operands)] {
        [handle] => Access { base: Value::NONE, written }.through(body, handle),
        [handle, base] => Access { base, written }.through(body, handle),
        [_, base, _] => Access { base, written }.element(body),
        _ => Value::NONE,
    }
}

/// Makes a `VarHandle` from the arguments of a method of `MethodHandles` or its `Lookup`.
pub(super) fn new_var_handle(body: &mut BodyBuilder<'_>, factory: &str, arguments: &[Value]) -> Value {
    let handle = body.allocate(body.classes.named(VAR_HANDLE));
    match (factory, arguments) {
        ("findVarHandle" | "findStaticVarHandle", &[class, name, _]) => deliver_by_name(body, handle, class, name),
        ("unreflectVarHandle", &[reflected]) => deliver(body, handle, reflected),
        _ => {}
    }
    handle
}

/// A call of a method of `AtomicReferenceFieldUpdater`. Its other methods are written with these.
pub(super) fn updater_call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    let method = &body.classes[call.method];
    match (&*method.name, inputs) {
        ("newUpdater", &[_, class, type_, name]) => {
            let constructor =
                format!("{UPDATER}(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;)V");
            let updater = body.construct_jdk(&constructor, &[class, type_, name, class]);
            deliver_by_name(body, updater, class, name);
            updater
        }
        (name, &[updater, base, ref operands @ ..])
            if name != CONSTRUCTOR && descriptor::parameters(&method.descriptor).all(|it| it == super::ANY) =>
        {
            let written = operands.last().copied().unwrap_or(Value::NONE);
            let read = [Access { base, written }.through(body, updater), body.call(call, inputs)];
            body.merge(&read)
        }
        _ => body.call(call, inputs),
    }
}
