//! Object streams. All of them hold the same objects: those that the program writes, and those that another
//! run may have written, which the casts after `readObject` suggest. A copy is the same object as its original.

use super::guesses::{Wanted, subtypes};
use super::relays::{Action, ClassAction, Timing};
use super::subjects::{Mention, Sort, Subject, View};
use super::values::Kept;
use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::bytecode::Invoke;
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Flags, MemberId, OBJECT, Origin};
use crate::jvm::descriptor;

const SERIALIZABLE: &str = "java/io/Serializable";
const REPLACING: [&str; 2] = ["writeReplace", "readResolve"];
const EXTERNALIZABLE: &str = "java/io/Externalizable";

/// Takes the objects and the stream, and gives what else that puts in the stream.
static WRITE: ClassAction = ClassAction {
    name: "serialize",
    timing: has_hooks,
    write: |body, class, [objects, stream]| {
        let classes = body.classes;
        let object = body.add(Op::Filter(class), &[objects]);
        let mut written = vec![body.inherited_hook(class, "writeReplace", object)];
        if classes.is_a(class, EXTERNALIZABLE) {
            body.call_on(class, "writeExternal(Ljava/io/ObjectOutput;)V", &[object, stream]);
        } else {
            body.private_hooks(class, "writeObject", "(Ljava/io/ObjectOutputStream;)V", object, stream);
            written.extend(serial_fields(classes, class).map(|field| body.add(Op::Load(field), &[object])));
        }
        body.merge(&written)
    },
};

/// Takes the objects and the stream, and gives the objects that replace them.
static READ: ClassAction = ClassAction {
    name: "deserialize",
    timing: has_hooks,
    write: |body, class, [objects, stream]| {
        let classes = body.classes;
        let object = body.add(Op::Filter(class), &[objects]);
        let constructor = if classes.is_a(class, EXTERNALIZABLE) {
            body.call_on(class, "readExternal(Ljava/io/ObjectInput;)V", &[object, stream]);
            classes.declared(class, CONSTRUCTOR, "()V")
        } else if classes.is_a(class, "java/lang/Record") {
            let components: String =
                serial_fields_of(classes, class).map(|field| &*classes[field].descriptor).collect();
            classes.declared(class, CONSTRUCTOR, &format!("({components})V"))
        } else {
            body.private_hooks(class, "readObject", "(Ljava/io/ObjectInputStream;)V", object, stream);
            body.private_hooks(class, "readObjectNoData", "()V", object, Value::NONE);
            let plain = classes.superclasses(class).find(|&parent| !classes.is_a(parent, SERIALIZABLE));
            plain.and_then(|parent| classes.declared(parent, CONSTRUCTOR, "()V"))
        };
        if let Some(constructor) = constructor {
            let declared = &classes[constructor].descriptor;
            let components = serial_fields_of(classes, class).take(descriptor::parameters(declared).count());
            let mut inputs = vec![object];
            inputs.extend(components.map(|field| body.add(Op::Load(field), &[object])));
            body.call_on(constructor.class, &format!("{CONSTRUCTOR}{declared}"), &inputs);
        }
        let resolved = body.inherited_hook(class, "readResolve", object);
        for field in serial_fields(classes, class) {
            let value = body.add(Op::Load(field), &[object]);
            let replacements = body.resolved(value);
            let replacements = body.fitting(replacements, &classes[field].descriptor);
            body.add(Op::Store(field), &[object, replacements]);
        }
        resolved
    },
};

/// Gives what `writeReplace` and `readResolve` replace the objects with.
static RESOLVE: ClassAction = ClassAction {
    name: "resolve",
    timing: |classes, class, mention| {
        has_hooks(classes, class, mention).only_if(REPLACING.iter().any(|name| hook(classes, class, name).is_some()))
    },
    write: |body, class, [objects, _]| {
        let object = body.add(Op::Filter(class), &[objects]);
        let replacements = REPLACING.map(|name| body.inherited_hook(class, name, object));
        let replacements = body.merge(&replacements);
        let further = body.resolved(replacements);
        body.merge(&[replacements, further])
    },
};

/// Gives an object from another run, whose fields hold whatever their types allow.
static RESTORE: ClassAction = ClassAction {
    name: "restore",
    timing: |classes, class, mention| {
        let is_possible = classes[class].is_concrete() && classes.is_a(class, SERIALIZABLE);
        Timing::Ahead.only_if(is_possible && mention.is_loaded && classes[class].origin != Origin::Jdk)
    },
    write: |body, class, _| {
        let classes = body.classes;
        if classes[class].is(Flags::ENUM) {
            let values = body.class_object(class);
            return body.enum_constants(values);
        }
        let object = body.supplied("deserialized", class);
        for field in serial_fields(classes, class) {
            let value = body.restored(&classes[field].descriptor);
            body.add(Op::Store(field), &[object, value]);
        }
        body.add(Op::StaticStore(body.kept(Kept::Serialized)), &[object]);
        object
    },
};

/// The same for every class that fits a declared type. All fields of that type call this one relay directly.
static RESTORE_SUBTYPES: ClassAction = ClassAction {
    name: "restoreSubtypes",
    timing: |_, _, _| Timing::Never,
    write: |body, declared, _| {
        let subtypes = subtypes(body.classes, declared).into_iter();
        let candidates: Vec<_> = subtypes.map(|class| body.loaded(Subject::Class(class))).collect();
        let candidates = body.merge(&candidates);
        body.for_each_class(&RESTORE, candidates, [Value::NONE; 2])
    },
};

/// Of the JDK's classes, only the collections lead on to the program's objects.
fn has_hooks(classes: &Classes, class: ClassId, _: Mention) -> Timing {
    let declared = &classes[class];
    let is_followed =
        declared.origin != Origin::Jdk || matches!(declared.package(), "java.util" | "java.util.concurrent");
    let is_serial = declared.is_concrete() && !declared.is(Flags::ENUM) && classes.is_a(class, SERIALIZABLE);
    Timing::Ahead.only_if(is_followed && is_serial)
}

fn hook(classes: &Classes, class: ClassId, name: &str) -> Option<MemberId> {
    classes.superclasses(class).find_map(|owner| classes.declared(owner, name, "()Ljava/lang/Object;"))
}

fn serial_fields_of(classes: &Classes, class: ClassId) -> impl Iterator<Item = MemberId> {
    let fields = classes.members(class).filter(|(_, member)| Sort::of(member) == Sort::Field);
    fields.filter(|(_, field)| !field.is(Flags::STATIC | Flags::TRANSIENT)).map(|(id, _)| id)
}

/// The fields that hold references and are written by default.
fn serial_fields(classes: &Classes, class: ClassId) -> impl Iterator<Item = MemberId> {
    let owners = classes.superclasses(class).filter(|&owner| classes.is_a(owner, SERIALIZABLE));
    owners
        .flat_map(|owner| serial_fields_of(classes, owner))
        .filter(|&field| descriptor::is_reference(&classes[field].descriptor))
}

impl BodyBuilder<'_> {
    /// `stream.writeObject(object)`. The JDK calls it only from the hooks that a call in the program has started.
    pub(super) fn write_object(&mut self, stream: Value, object: Value) {
        let serialized = self.kept(Kept::Serialized);
        self.add(Op::StaticStore(serialized), &[object]);
        if !self.in_jdk() {
            let all = self.add(Op::StaticLoad(serialized), &[]);
            let (classes, arrays) = (self.class_of(all), self.reference_arrays(all));
            let more = [
                self.for_each(Action::OnClass(&WRITE), classes, [all, stream], None),
                self.add(Op::ArrayLoad, &[arrays]),
            ];
            more.into_iter().for_each(|more| _ = self.add(Op::StaticStore(serialized), &[more]));
        }
    }

    /// `stream.readObject()`.
    pub(super) fn read_object(&mut self, stream: Value) -> Value {
        // The JDK's collections still hold what they held when they were written.
        if self.in_jdk() {
            return Value::NONE;
        }
        let unknown = self.unknown_class();
        let guessed = self.guess(Wanted::Classes, unknown);
        let foreign = self.merge(&[unknown, guessed]);
        self.for_each_class(&RESTORE, foreign, [Value::NONE; 2]);
        let all = self.add(Op::StaticLoad(self.kept(Kept::Serialized)), &[]);
        let classes = self.class_of(all);
        let resolved = self.for_each(Action::OnClass(&READ), classes, [all, stream], None);
        let text = self.restored("Ljava/lang/String;");
        self.merge(&[all, resolved, text])
    }

    fn resolved(&mut self, objects: Value) -> Value {
        let classes = self.class_of(objects);
        self.for_each(Action::OnClass(&RESOLVE), classes, [objects, Value::NONE], None)
    }

    fn restored(&mut self, declared: &str) -> Value {
        let classes = self.classes;
        let Some(class) = classes.described(declared) else { return Value::NONE };
        if let Some(component) = declared.strip_prefix('[') {
            let elements = self.restored(component);
            return self.array_holding(class, &[elements]);
        }
        let relay = Action::OnClass(&RESTORE_SUBTYPES).relay(classes, &Subject::Class(class));
        let own = self.call(Call { kind: Invoke::Static, class: relay.class, method: relay }, &[Value::NONE; 3]);
        let is_plain =
            classes[class].origin == Origin::Jdk && classes[class].is_concrete() && class != classes.named(OBJECT);
        let plain = if is_plain { self.supplied("deserialized", class) } else { Value::NONE };
        self.merge(&[own, plain])
    }

    fn inherited_hook(&mut self, class: ClassId, name: &str, object: Value) -> Value {
        hook(self.classes, class, name)
            .map_or(Value::NONE, |hook| self.invoke_member(hook, View::Plain, object, Value::NONE))
    }

    fn private_hooks(&mut self, class: ClassId, name: &str, descriptor: &str, object: Value, stream: Value) {
        let classes = self.classes;
        for hook in classes.superclasses(class).filter_map(|owner| classes.declared(owner, name, descriptor)) {
            self.invoke_member(hook, View::Plain, object, stream);
        }
    }
}
