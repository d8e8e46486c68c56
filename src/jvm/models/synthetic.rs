//! What the models are written with: synthetic classes, and short ways to name the JDK's members.

use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::bytecode::Invoke;
use crate::jvm::classes::{
    CONSTRUCTOR, Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT, Origin, STRING,
};

pub(in crate::jvm) const ANY: &str = "Ljava/lang/Object;";

/// A public method whose body a model writes; `signature` is its name and descriptor, as in `run()V`.
pub(in crate::jvm) fn method(signature: &str, model: impl Fn(&mut BodyBuilder<'_>) + Send + Sync + 'static) -> Member {
    let (name, descriptor) = split_signature(signature);
    Member::new(name, descriptor, Flags::PUBLIC, Content::Model(Box::new(model)))
}

pub(in crate::jvm) fn static_method(
    signature: &str,
    model: impl Fn(&mut BodyBuilder<'_>) + Send + Sync + 'static,
) -> Member {
    Member { flags: Flags::PUBLIC | Flags::STATIC, ..method(signature, model) }
}

fn split_signature(signature: &str) -> (&str, &str) {
    signature.split_at(signature.rfind('(').unwrap_or(signature.len()))
}

/// A synthetic class that counts as part of the JDK.
pub(in crate::jvm) fn define(classes: &Classes, name: &str, members: impl FnOnce() -> Vec<Member>) -> ClassId {
    let object = classes.named(OBJECT);
    classes.define(name, || Class { members: members(), ..Class::new(name, Origin::Jdk, Some(object)) })
}

/// A field that no class file declares, in which a model keeps objects. Any object can have it.
pub(in crate::jvm) fn hidden_field(classes: &Classes, name: &str) -> MemberId {
    classes.absent(define(classes, "pointsto/Jvm", Vec::new), name, ANY)
}

/// The field of that name that the class declares, whatever its type.
pub(in crate::jvm) fn field_named(classes: &Classes, class: ClassId, name: &str) -> Option<MemberId> {
    classes.members_named(class, name).find(|(_, member)| !member.descriptor.starts_with('(')).map(|(id, _)| id)
}

/// The call that source code would make of `class.signature`.
pub(in crate::jvm) fn call_of(classes: &Classes, class: ClassId, signature: &str) -> Call {
    let (name, descriptor) = split_signature(signature);
    let method = classes.resolve_method(class, name, descriptor);
    let kind = match &classes[method] {
        member if member.is(Flags::STATIC) => Invoke::Static,
        member if member.is(Flags::PRIVATE) || name == CONSTRUCTOR => Invoke::Special,
        _ => Invoke::Virtual,
    };
    Call { kind, class, method }
}

impl BodyBuilder<'_> {
    /// Calls a method such as `java/lang/Thread.run()V`, with its model, if this JDK has it.
    pub(in crate::jvm) fn call_jdk(&mut self, method: &str, inputs: &[Value]) -> Value {
        let (class, signature) = method.split_once('.').unwrap_or_default();
        let call = call_of(self.classes, self.classes.named(class), signature);
        if call.method.is_absent() { Value::NONE } else { super::call(self, call, inputs) }
    }

    /// Makes an object with the constructor that is named as in `java/lang/Error(Ljava/lang/String;)V`.
    pub(in crate::jvm) fn construct_jdk(&mut self, constructor: &str, arguments: &[Value]) -> Value {
        let (class, descriptor) = split_signature(constructor);
        let class = self.classes.named(class);
        self.classes
            .declared(class, CONSTRUCTOR, descriptor)
            .map_or(Value::NONE, |it| self.construct_with(it, arguments))
    }

    pub(super) fn construct_with(&mut self, method: MemberId, arguments: &[Value]) -> Value {
        let object = self.allocate(method.class);
        self.call(Call { kind: Invoke::Special, class: method.class, method }, &[&[object], arguments].concat());
        object
    }

    /// Sets the field of that name, if this JDK has it.
    pub(in crate::jvm) fn set_jdk_field(&mut self, class: &str, name: &str, base: Value, value: Value) {
        match field_named(self.classes, self.classes.named(class), name) {
            Some(field) if self.classes[field].is(Flags::STATIC) => self.add(Op::StaticStore(field), &[value]),
            Some(field) => self.add(Op::Store(field), &[base, value]),
            None => Value::NONE,
        };
    }

    /// A string of which nothing is known.
    pub(in crate::jvm) fn some_string(&mut self) -> Value {
        self.allocate(self.classes.named(STRING))
    }

    /// A new array that holds `elements`.
    pub(in crate::jvm) fn array_holding(&mut self, array: ClassId, elements: &[Value]) -> Value {
        let array = self.allocate(array);
        elements.iter().for_each(|&element| _ = self.add(Op::ArrayStore, &[array, element]));
        array
    }

    /// Those of the objects that are arrays of references.
    pub(in crate::jvm) fn reference_arrays(&mut self, value: Value) -> Value {
        self.add(Op::Filter(self.classes.array_of(self.classes.named(OBJECT))), &[value])
    }

    pub(in crate::jvm) fn give(&mut self, result: Value) {
        self.add(Op::Return, &[result]);
    }
}
