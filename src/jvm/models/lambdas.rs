//! Lambdas and method references. As in the JVM, each site gets a class that implements the interface.
//!
//! Its objects keep what they capture in fields, and its methods pass that and their own parameters to the target.

use super::synthetic::{self, ANY, call_of};
use crate::facts::lambda::{self, Conversion};
use crate::jvm::body::{BodyBuilder, Call, Inputs, Op, Value};
use crate::jvm::bytecode::Invoke;
use crate::jvm::class_file::{Constant, Dynamic, Handle, HandleKind, Malformed};
use crate::jvm::classes::{CONSTRUCTOR, Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT};
use crate::jvm::descriptor;

const SERIALIZED: &str = "java/lang/invoke/SerializedLambda";

/// What a method handle constant does when it is invoked.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Method(Call),
    Field { field: MemberId, is_write: bool },
}

impl Target {
    pub fn of(classes: &Classes, holder: ClassId, handle: &Handle<'_>) -> Target {
        let (class, name, descriptor) =
            (classes.named(&handle.member.class), &handle.member.name, &handle.member.descriptor);
        let method = |kind| Target::Method(Call::resolve(classes, holder, kind, class, name, descriptor));
        let field = |is_write| Target::Field { field: classes.resolve_field(class, name, descriptor), is_write };
        match handle.kind {
            HandleKind::InvokeStatic => method(Invoke::Static),
            HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => method(Invoke::Special),
            HandleKind::InvokeVirtual | HandleKind::InvokeInterface => method(Invoke::Virtual),
            HandleKind::GetField | HandleKind::GetStatic => field(false),
            HandleKind::PutField | HandleKind::PutStatic => field(true),
        }
    }

    /// Invokes the handle on values with their descriptors, and gives the result with its descriptor.
    pub fn invoke<'a>(self, body: &mut BodyBuilder<'a>, values: &[(Value, &str)]) -> (Value, &'a str) {
        let classes = body.classes;
        let value = |index: usize| values.get(index).map_or(Value::NONE, |value| value.0);
        match self {
            Target::Method(call) => invoke_method(body, call, values),
            Target::Field { field, is_write } => {
                body.add(Op::Initialize(field.class), &[]);
                let type_ = &*classes[field].descriptor;
                match (classes[field].is(Flags::STATIC), is_write) {
                    _ if !descriptor::is_reference(type_) => (Value::NONE, type_),
                    (true, false) => (body.read_static(field), type_),
                    (false, false) => (body.add(Op::Load(field), &[value(0)]), type_),
                    (true, true) => (body.add(Op::StaticStore(field), &[value(0)]), "V"),
                    (false, true) => (body.add(Op::Store(field), &[value(0), value(1)]), "V"),
                }
            }
        }
    }
}

fn invoke_method<'a>(body: &mut BodyBuilder<'a>, call: Call, values: &[(Value, &str)]) -> (Value, &'a str) {
    let method = &body.classes[call.method];
    let is_constructor = *method.name == *CONSTRUCTOR;
    let mut values = values.iter();
    let mut inputs = Inputs::new();
    inputs.push(match call.kind {
        Invoke::Static => Value::NONE,
        _ if is_constructor => body.allocate(call.class),
        _ => values.next().map_or(Value::NONE, |&(receiver, type_)| convert(body, receiver, type_, ANY)),
    });
    for parameter in descriptor::parameters(&method.descriptor) {
        inputs.push(values.next().map_or(Value::NONE, |&(value, type_)| convert(body, value, type_, parameter)));
    }
    let result = super::call(body, call, &inputs);
    if is_constructor { (inputs[0], ANY) } else { (result, descriptor::result(&method.descriptor)) }
}

/// Casts, boxes or unboxes a value. These casts are no statements of the program, so they are filters.
pub(super) fn convert(body: &mut BodyBuilder<'_>, value: Value, from: &str, to: &str) -> Value {
    let [from_name, to_name] = [from, to].map(descriptor::spelled_type);
    match Conversion::between(&from_name, &to_name) {
        Conversion::Keep => value,
        Conversion::Drop => Value::NONE,
        Conversion::Cast => body.classes.described(to).map_or(value, |class| body.add(Op::Filter(class), &[value])),
        Conversion::Call(method) => match body.classes.method_spelled(&method) {
            Some(method) if body.classes[method].is(Flags::STATIC) => {
                body.call(Call { kind: Invoke::Static, class: method.class, method }, &[Value::NONE])
            }
            Some(method) => body.call(Call { kind: Invoke::Virtual, class: method.class, method }, &[value]),
            None => Value::NONE,
        },
    }
}

/// The arguments of `LambdaMetafactory`.
struct Lambda {
    target: Target,
    /// The descriptor of the interface's method, and those of its bridges.
    descriptors: Vec<String>,
    /// The same after its type variables have been filled in.
    instantiated: String,
    markers: Vec<ClassId>,
    is_serializable: bool,
}

impl Lambda {
    fn read(body: &BodyBuilder<'_>, site: &Dynamic<'_>) -> Result<Lambda, Malformed> {
        let arguments = site.arguments.iter().map(|&index| site.file.constant(index)).collect::<Result<Vec<_>, _>>()?;
        let [
            Constant::MethodType(erased),
            Constant::MethodHandle(target),
            Constant::MethodType(instantiated),
            more @ ..,
        ] = &arguments[..]
        else {
            return Err(Malformed::new("a lambda lacks its types or its target"));
        };
        let mut lambda = Lambda {
            target: Target::of(body.classes, body.method.class, target),
            descriptors: vec![erased.to_string()],
            instantiated: instantiated.to_string(),
            markers: Vec::new(),
            is_serializable: matches!(more, [Constant::Integer(flags), ..] if flags & lambda::FLAG_SERIALIZABLE != 0),
        };
        // The kinds of the constants tell markers from bridges, so their counts are not needed.
        for argument in more {
            match argument {
                Constant::Class(marker) => lambda.markers.push(body.classes.named(marker)),
                Constant::MethodType(bridge) if !lambda.descriptors.iter().any(|known| known == bridge) => {
                    lambda.descriptors.push(bridge.to_string());
                }
                _ => {}
            }
        }
        Ok(lambda)
    }

    fn into_class(self, classes: &Classes, name: &str, host: ClassId, site: &Dynamic<'_>, line: u32) -> Class {
        let captured = descriptor::parameters(&site.descriptor).enumerate();
        let field = |(index, type_)| Member::new(&lambda::capture_name(index), type_, Flags::PRIVATE, Content::None);
        let mut members: Vec<_> = captured.map(field).collect();
        for descriptor in &self.descriptors {
            let (target, instantiated) = (self.target, self.instantiated.clone());
            let model = Content::Model(Box::new(move |body| {
                body.graph.positions.iter_mut().chain([&mut body.position]).for_each(|position| position.line = line);
                forward(body, target, &instantiated);
            }));
            members.push(Member::new(&site.name, descriptor, Flags::PUBLIC | Flags::SYNTHETIC, model));
        }
        let mut interfaces = self.markers;
        interfaces.splice(..0, classes.described(descriptor::result(&site.descriptor)));
        if self.is_serializable {
            interfaces.push(classes.named("java/io/Serializable"));
            members.push(synthetic::method("writeReplace()Ljava/lang/Object;", move |body| round_trip(body, host)));
        }
        Class {
            flags: Flags::FINAL | Flags::SYNTHETIC,
            interfaces,
            members,
            source_path: classes[host].source_path.clone(),
            ..Class::new(name, classes[host].origin, Some(classes.named(OBJECT)))
        }
    }
}

/// Makes the object of the `ordinal`th `invokedynamic` of the method.
pub(super) fn create(
    body: &mut BodyBuilder<'_>,
    site: &Dynamic<'_>,
    ordinal: usize,
    captured: &[Value],
) -> Result<Value, Malformed> {
    let (classes, host) = (body.classes, body.method.class);
    let lambda = Lambda::read(body, site)?;
    let method = lambda::host_name(&classes[body.method].name);
    let alike = [method, CONSTRUCTOR, "<clinit>"].into_iter().filter(|name| lambda::host_name(name) == method);
    let alike = alike.flat_map(|name| classes.members_named(host, name));
    let overload = alike.filter(|(id, _)| id.position() < body.method.position()).count();
    let name = lambda::class_name(classes.internal_name(host), method, overload, ordinal);
    let class = classes.define(&name, || lambda.into_class(classes, &name, host, site, body.position.line));
    body.add(Op::Initialize(class), &[]);
    let object = body.allocate(class);
    for ((field, _), &value) in classes.members(class).zip(captured) {
        body.add(Op::Store(field), &[object, value]);
    }
    Ok(object)
}

/// What the lambda captured, with its descriptors.
fn captures<'a>(body: &mut BodyBuilder<'a>) -> Vec<(Value, &'a str)> {
    let fields = body.classes.members(body.method.class).take_while(|(_, member)| !member.is_concrete_method());
    let load = |(id, field): (MemberId, &'a Member)| match descriptor::is_reference(&field.descriptor) {
        true => (body.add(Op::Load(id), &[body.formals[0]]), &*field.descriptor),
        false => (Value::NONE, &*field.descriptor),
    };
    fields.map(load).collect()
}

fn forward(body: &mut BodyBuilder<'_>, target: Target, instantiated: &str) {
    let own = &body.classes[body.method].descriptor;
    let mut values = captures(body);
    let types = descriptor::parameters(own).zip(descriptor::parameters(instantiated));
    for (&formal, (erased, actual)) in body.formals.clone()[1..].iter().zip(types) {
        values.push((convert(body, formal, erased, actual), actual));
    }
    let (result, type_) = target.invoke(body, &values);
    let result = convert(body, result, type_, descriptor::result(own));
    body.give(result);
}

/// A lambda that is written comes back from its host's `$deserializeLambda$`, so this gives both forms.
fn round_trip(body: &mut BodyBuilder<'_>, host: ClassId) {
    let classes = body.classes;
    let captured: Inputs = captures(body).into_iter().map(|(value, type_)| convert(body, value, type_, ANY)).collect();
    let captured = body.array_holding(classes.array_of(classes.named(OBJECT)), &captured);
    let (class, text) = (body.class_object(host), body.some_string());
    let texts = |count| "Ljava/lang/String;".repeat(count);
    let form = body.construct_jdk(
        &format!("{SERIALIZED}(Ljava/lang/Class;{}I{}[{ANY})V", texts(3), texts(4)),
        &[class, text, text, text, Value::NONE, text, text, text, text, captured],
    );
    body.give(form);
    let deserialize = call_of(classes, host, &format!("$deserializeLambda$(L{SERIALIZED};){ANY}"));
    if !deserialize.method.is_absent() {
        let copy = body.call(deserialize, &[Value::NONE, form]);
        body.give(copy);
    }
}
