//! Method handles. An adapted handle is the handles that it was made from, and arguments go by type, not by position.

use super::aspects::Aspect;
use super::guesses::Wanted;
use super::lookup::{Query, Scope};
use super::relays::Action;
use super::subjects::{Members, Sort, Subject, View};
use super::values::Kept;
use crate::facts::Id;
use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::bytecode::Invoke;
use crate::jvm::classes::Flags;
use crate::jvm::descriptor;
use crate::jvm::models::synthetic::{ANY, call_of, define, static_method};

const HANDLE: &str = "Ljava/lang/invoke/MethodHandle;";
const OBJECTS: &str = "[Ljava/lang/Object;";

/// A call of `MethodHandles.Lookup`.
pub(super) fn find(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let name = &*body.classes[call.method].name;
    let view = match name {
        "findSpecial" | "unreflectSpecial" => View::Special,
        "findSetter" | "findStaticSetter" | "unreflectSetter" => View::Setter,
        _ => View::Handle,
    };
    let method = |body: &BodyBuilder<'_>, sort, type_| Query {
        parameters: body.method_type(type_),
        ..body.query(sort, Scope::Visible, view)
    };
    let handles = match (name, inputs) {
        ("findVirtual" | "findStatic" | "findSpecial", &[_, class, name, type_, ..]) => {
            body.look_up(method(body, Sort::Method, type_), class, Some(name))
        }
        ("findConstructor", &[_, class, type_]) => body.look_up(method(body, Sort::Constructor, type_), class, None),
        ("findGetter" | "findSetter" | "findStaticGetter" | "findStaticSetter", &[_, class, name, _]) => {
            body.look_up(body.query(Sort::Field, Scope::Visible, view), class, Some(name))
        }
        ("bind", &[_, receiver, name, type_]) => {
            let class = body.class_of(receiver);
            let handles = body.look_up(method(body, Sort::Method, type_), class, Some(name));
            body.add(Op::Store(body.kept(Kept::Bound)), &[handles, receiver]);
            handles
        }
        (
            "unreflect" | "unreflectSpecial" | "unreflectConstructor" | "unreflectGetter" | "unreflectSetter",
            &[_, member, ..],
        ) => body.as_handle(member, view),
        _ => return None,
    };
    body.replace_look_up(call, inputs);
    body.raise(if name.ends_with("etter") {
        "java/lang/NoSuchFieldException"
    } else {
        "java/lang/NoSuchMethodException"
    });
    Some(handles)
}

/// A call of `MethodHandle` or `MethodHandles`.
pub(super) fn use_handle(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let method = &body.classes[call.method];
    let is_invoke = matches!(&*method.name, "invoke" | "invokeExact" | "invokeWithArguments");
    if !(is_invoke || descriptor::result(&method.descriptor) == HANDLE && method.is(Flags::PUBLIC)) {
        return None;
    }
    let site = body.replace(call, inputs[0]);
    if is_invoke {
        let arguments = match (&*method.name, &inputs[1..]) {
            ("invokeWithArguments", &[given]) => {
                body.contents(given, descriptor::parameters(&method.descriptor).next()?)
            }
            (_, arguments) => body.merge(arguments),
        };
        return Some(body.invoke_handle(inputs[0], arguments, Some(site)));
    }
    let (mut handles, mut bound) = (vec![inputs[0]], Vec::new());
    for (type_, &argument) in descriptor::parameters(&method.descriptor).zip(&inputs[1..]) {
        match type_ {
            ANY => bound.push(argument),
            OBJECTS => bound.push(body.contents(argument, type_)),
            _ if type_.trim_start_matches('[') == HANDLE => handles.push(body.contents(argument, type_)),
            _ => {}
        }
    }
    let is_combined = handles.iter().filter(|&&handle| handle != Value::NONE).count() > 1;
    if call.kind == Invoke::Static && handles.len() == 1 {
        handles.push(body.primitive_handle(&method.name, site));
    }
    let (handles, bound) = (body.merge(&handles), body.merge(&bound));
    body.add(Op::Store(body.kept(Kept::Bound)), &[handles, bound]);
    if is_combined || *method.name == *"asSpreader" {
        body.add(Op::Store(body.kept(Kept::Partners)), &[handles, handles]);
    }
    Some(handles)
}

/// A call of `CallSite` or a subclass, which keeps its targets as its partners.
pub(super) fn call_site(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let (method, targets) = (&body.classes[call.method], body.kept(Kept::Partners));
    let result = match (&*method.name, inputs) {
        ("getTarget" | "dynamicInvoker", &[site]) => body.add(Op::Load(targets), &[site]),
        ("<init>" | "setTarget", &[site, target]) if method.descriptor.contains(HANDLE) => {
            body.add(Op::Store(targets), &[site, target]);
            Value::NONE
        }
        ("<init>", &[_, _]) => Value::NONE,
        _ => return None,
    };
    body.replace(call, inputs[0]);
    Some(result)
}

impl BodyBuilder<'_> {
    /// The JDK would turn every member that the program ever looks up into a handle, so it gets only constants.
    fn as_handle(&mut self, member: Value, view: View) -> Value {
        match self.subject(member) {
            Some(Subject::Members(members)) => self.loaded(Subject::Members(Members { view, ..members.clone() })),
            _ if self.in_jdk() => self.constant(Subject::UnknownMember(Sort::Method, view)),
            _ => self.aspect(Aspect::Viewed(view), member),
        }
    }

    fn invoke_handle(&mut self, handles: Value, arguments: Value, site: Option<Value>) -> Value {
        let bound = self.add(Op::Load(self.kept(Kept::Bound)), &[handles]);
        let partners = self.add(Op::Load(self.kept(Kept::Partners)), &[handles]);
        let from_partners = self.add(Op::Load(self.kept(Kept::Carried)), &[partners]);
        let values = self.merge(&[arguments, bound, from_partners]);
        let guessed = self.guess(Wanted::Constructors(None, View::Handle), handles);
        let targets = self.merge(&[handles, guessed]);
        let result = self.for_each(Action::Invoke, targets, [values, values], site);
        let arrays = self.reference_arrays(values);
        for carried in [result, self.add(Op::ArrayLoad, &[arrays])] {
            self.add(Op::Store(self.kept(Kept::Carried)), &[partners, carried]);
        }
        result
    }

    /// The elements of an array or list, or else the value itself.
    fn contents(&mut self, mut value: Value, declared: &str) -> Value {
        if declared == "Ljava/util/List;" {
            value = self.call_on(self.classes.named("java/util/List"), "toArray()[Ljava/lang/Object;", &[value]);
        } else if !declared.starts_with('[') {
            return value;
        }
        (0..declared.matches('[').count().max(1)).fold(value, |array, _| self.add(Op::ArrayLoad, &[array]))
    }

    /// A handle that is made from no other, such as `identity`. It is a handle for a synthetic method.
    fn primitive_handle(&mut self, factory: &str, site: Value) -> Value {
        let write: fn(&mut BodyBuilder<'_>, Value) -> Value = match factory {
            "identity" | "constant" => |_, values| values,
            "zero" | "empty" | "arrayLength" => |_, _| Value::NONE,
            "arrayElementGetter" => |body, values| {
                let arrays = body.reference_arrays(values);
                body.add(Op::ArrayLoad, &[arrays])
            },
            "arrayElementSetter" => |body, values| {
                let arrays = body.reference_arrays(values);
                body.add(Op::ArrayStore, &[arrays, values]);
                Value::NONE
            },
            "throwException" => |body, values| {
                let thrown = body.fitting(values, "Ljava/lang/Throwable;");
                body.throw(thrown);
                Value::NONE
            },
            "invoker" | "exactInvoker" | "spreadInvoker" => |body, values| {
                let (handles, arrays) = (body.fitting(values, HANDLE), body.reference_arrays(values));
                let elements = body.add(Op::ArrayLoad, &[arrays]);
                let arguments = body.merge(&[values, elements]);
                body.invoke_handle(handles, arguments, None)
            },
            _ => {
                self.gap("reflection", format!("the method handle of `{factory}`"), Some(site));
                |_, _| Value::NONE
            }
        };
        let (classes, signature) = (self.classes, format!("{factory}({ANY}){ANY}"));
        let model = move |body: &mut BodyBuilder<'_>| {
            let result = write(body, body.formals[1]);
            body.give(result);
        };
        let class = define(classes, &format!("pointsto/Handle${factory}"), || vec![static_method(&signature, model)]);
        self.method_handle(call_of(classes, class, &signature).method, false)
    }

    /// The parameters of a `MethodType` that the code has just made from classes.
    fn method_type(&self, type_: Value) -> Option<Vec<Option<String>>> {
        let Op::Call(call, _) = self.graph.ops[type_.index()] else { return None };
        let (method, mut parameters) = (&self.classes[call.method], Vec::new());
        if *method.name != *"methodType" || self.classes[call.method.class].name != "java.lang.invoke.MethodType" {
            return None;
        }
        for (declared, &argument) in
            descriptor::parameters(&method.descriptor).zip(&self.graph.inputs[type_.index()][1..]).skip(1)
        {
            match declared {
                "Ljava/lang/Class;" => parameters.push(self.type_descriptor(argument)),
                "[Ljava/lang/Class;" => parameters
                    .extend(self.listed_before(argument, type_)?.into_iter().map(|class| self.type_descriptor(class))),
                _ => return None,
            }
        }
        Some(parameters)
    }
}
