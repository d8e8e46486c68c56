//! The reflective methods of the JDK, and what stands in for a call of each.

use super::annotations::{ANNOTATION, ARRAY_OF};
use super::aspects::Aspect;
use super::guesses::Wanted;
use super::handles;
use super::lookup::{Name, Query, Scope};
use super::names::{Pattern, Piece, class_named};
use super::relays::{Action, ENUM_VALUES, INITIALIZE};
use super::subjects::{Sort, Subject, View};
use super::values::Kept;
use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::classes::CONSTRUCTOR;
use crate::jvm::descriptor;

const CLASS_LOADER: &str = "java/lang/ClassLoader";
const NO_ARGUMENTS: [Value; 2] = [Value::NONE; 2];

/// Adds the model of a reflective call, if this is one, and gives its result.
pub(in crate::jvm) fn call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let classes = body.classes;
    let (owner, name) = (&*classes[call.method.class].name, &*classes[call.method].name);
    match (owner, name, inputs) {
        ("java.lang.Class", ..) => class_call(body, call, inputs).or_else(|| annotations(body, call, inputs)),
        ("java.lang.invoke.MethodHandles$Lookup", "findClass", &[_, name]) => {
            body.replace_look_up(call, inputs);
            Some(body.class_by_name(name))
        }
        ("java.lang.invoke.MethodHandles$Lookup", ..) => handles::find(body, call, inputs),
        ("java.lang.invoke.MethodHandle" | "java.lang.invoke.MethodHandles", ..) => {
            handles::use_handle(body, call, inputs)
        }
        _ if owner.starts_with("java.lang.invoke.") && owner.ends_with("CallSite") => {
            handles::call_site(body, call, inputs)
        }
        _ if owner.starts_with("java.lang.reflect.") => {
            member_call(body, call, inputs).or_else(|| annotations(body, call, inputs))
        }
        _ if owner.starts_with("java.beans.") => bean_call(body, call, inputs),
        (_, "getClass", &[object]) if *classes[call.method].descriptor == *"()Ljava/lang/Class;" => {
            body.replace(call, object);
            Some(body.class_of(object))
        }
        ("java.lang.Enum", "valueOf", &[_, class, _]) => {
            body.call(call, inputs);
            Some(body.enum_constants(class))
        }
        ("java.lang.Enum", "getDeclaringClass", &[constant]) => {
            body.call(call, inputs);
            let class = body.class_of(constant);
            let parent = body.aspect(Aspect::Superclass, class);
            Some(body.merge(&[class, parent]))
        }
        (_, "loadClass", &[_, name, ..]) if loads_class(body, call) => {
            let (defined, found) = (body.call(call, inputs), body.class_by_name(name));
            // What the JDK's loaders give is every class that any of them finds.
            Some(if classes[call.class].name.starts_with("java.") { found } else { body.merge(&[defined, found]) })
        }
        (_, "toString", &[builder]) if body.is_builder(call) => {
            let name = body.joined_name(&body.appended(builder)?)?;
            let returned = body.call(call, inputs);
            Some(body.computed(name, &[returned]))
        }
        ("java.lang.String", "concat", &[left, right]) => {
            let name = body.joined_name(&[Piece::Computed(left), Piece::Computed(right)])?;
            let returned = body.call(call, inputs);
            Some(body.computed(name, &[returned]))
        }
        ("java.io.ObjectOutputStream" | "java.io.ObjectOutput", "writeObject" | "writeUnshared", &[stream, object]) => {
            body.stream_call(call, inputs);
            body.write_object(stream, object);
            Some(Value::NONE)
        }
        ("java.io.ObjectInputStream" | "java.io.ObjectInput", "readObject" | "readUnshared", &[stream]) => {
            let results = [body.stream_call(call, inputs), body.read_object(stream)];
            let objects = body.merge(&results);
            Some(body.computed(objects, &[stream]))
        }
        _ => None,
    }
}

/// Within the JDK's own loaders, the names are those of every caller.
fn loads_class(body: &BodyBuilder<'_>, call: Call) -> bool {
    let classes = body.classes;
    let is_loader = |class| classes.is_a(class, CLASS_LOADER);
    classes[call.method].descriptor.starts_with("(Ljava/lang/String;")
        && is_loader(call.class)
        && !(body.in_jdk() && is_loader(body.method.class))
}

fn class_call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let (classes, this) = (body.classes, inputs[0]);
    let method = &classes[call.method];
    let scope = if method.name.starts_with("getDeclared") { Scope::Declared } else { Scope::Public };
    let query = |body: &BodyBuilder<'_>, sort, types: Option<Value>| Query {
        parameters: types.and_then(|types| body.parameter_types(types)),
        ..body.query(sort, scope, View::Plain)
    };
    let found = match (&*method.name, &inputs[1..]) {
        ("forName", _) => return Some(body.for_name(call, inputs)),
        ("newInstance", []) => {
            let site = body.replace(call, this);
            let query =
                Query { parameters: Some(Vec::new()), ..body.query(Sort::Constructor, Scope::Declared, View::Plain) };
            let constructors = body.look_up(query, this, None);
            body.raise("java/lang/InstantiationException");
            return Some(body.construct(constructors, Some(0), Value::NONE, site));
        }
        ("cast", &[object]) => {
            body.call(call, &[this]);
            return Some(body.constant_class(this).map_or(object, |class| body.add(Op::Cast(class), &[object])));
        }
        ("asSubclass", [_]) => {
            body.call(call, inputs);
            return Some(this);
        }
        ("getName", []) if !body.in_jdk() => {
            let class = body.constant_class(this).filter(|&class| !classes[class].name.ends_with("[]"))?;
            body.call(call, inputs);
            return Some(body.text(&classes[class].name));
        }
        ("getEnumConstants" | "getEnumConstantsShared", []) => {
            let site = body.replace(call, this);
            return Some(body.for_each(Action::OnClass(&ENUM_VALUES), this, NO_ARGUMENTS, Some(site)));
        }
        ("getSuperclass", []) => body.aspect(Aspect::Superclass, this),
        ("getInterfaces", []) => body.aspect(Aspect::Interfaces, this),
        ("getComponentType" | "componentType", []) => body.aspect(Aspect::Component, this),
        ("getClasses" | "getDeclaredClasses", []) => body.aspect(Aspect::Nested, this),
        ("getDeclaringClass" | "getEnclosingClass", []) => body.aspect(Aspect::Outer, this),
        ("getMethod" | "getDeclaredMethod", &[name, types]) => {
            body.raise("java/lang/NoSuchMethodException");
            body.look_up(query(body, Sort::Method, Some(types)), this, Some(name))
        }
        ("getConstructor" | "getDeclaredConstructor", &[types]) => {
            body.raise("java/lang/NoSuchMethodException");
            body.look_up(query(body, Sort::Constructor, Some(types)), this, None)
        }
        ("getField" | "getDeclaredField", &[name]) => {
            body.raise("java/lang/NoSuchFieldException");
            body.look_up(query(body, Sort::Field, None), this, Some(name))
        }
        ("getMethods" | "getDeclaredMethods", []) => body.look_up(query(body, Sort::Method, None), this, None),
        ("getConstructors" | "getDeclaredConstructors", []) => {
            body.look_up(query(body, Sort::Constructor, None), this, None)
        }
        ("getFields" | "getDeclaredFields", []) => body.look_up(query(body, Sort::Field, None), this, None),
        ("getRecordComponents", []) => {
            body.look_up(body.query(Sort::Field, Scope::Declared, View::RecordComponent), this, None)
        }
        _ => return None,
    };
    body.replace_look_up(call, inputs);
    Some(body.as_result_of(call, found))
}

/// A call of a class in `java.lang.reflect`.
fn member_call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let (classes, this) = (body.classes, inputs[0]);
    let owner = classes[call.method.class].name.strip_prefix("java.lang.reflect.")?;
    let is_member = matches!(owner, "Member" | "Executable" | "Method" | "Constructor" | "Field" | "RecordComponent");
    let found = match (owner, &*classes[call.method].name, &inputs[1..]) {
        ("Method", "invoke", &[receiver, arguments]) => {
            let (site, arguments) = (body.replace(call, this), body.add(Op::ArrayLoad, &[arguments]));
            let methods = body.add(Op::Filter(call.class), &[this]);
            return Some(body.wrapping_exceptions(|body| {
                body.for_each(Action::Invoke, methods, [receiver, arguments], Some(site))
            }));
        }
        ("Constructor", "newInstance", &[arguments]) => {
            let count = body.listed(arguments).map(|listed| listed.len());
            let (site, arguments) = (body.replace(call, this), body.add(Op::ArrayLoad, &[arguments]));
            return Some(body.wrapping_exceptions(|body| body.construct(this, count, arguments, site)));
        }
        ("Field", name, &[base, ref value @ ..]) if is_field_access(name) => {
            let (site, action) = (body.replace(call, this), if value.is_empty() { Action::Get } else { Action::Set });
            let result = body.for_each(action, this, [base, value.first().copied().unwrap_or(Value::NONE)], Some(site));
            return Some(if name == "get" { result } else { Value::NONE });
        }
        ("Proxy", "newProxyInstance", &[_, interfaces, handler]) => {
            let site = body.replace(call, this);
            return Some(body.new_proxy(interfaces, handler, site));
        }
        ("Proxy", "getProxyClass", _) => body.unknown_class(),
        ("InvocationHandler", "invokeDefault", &[proxy, method, arguments]) => {
            let (site, arguments) = (body.replace(call, this), body.add(Op::ArrayLoad, &[arguments]));
            let method = body.aspect(Aspect::Viewed(View::Special), method);
            return Some(body.for_each(Action::Invoke, method, [proxy, arguments], Some(site)));
        }
        _ if !is_member => return None,
        (_, "getName", []) => body.some_string(),
        (_, "getDeclaringClass" | "getDeclaringRecord", []) => body.aspect(Aspect::Declaring, this),
        (_, "getParameterTypes", []) => body.aspect(Aspect::ParameterTypes, this),
        (_, "getReturnType" | "getType", []) => body.aspect(Aspect::ResultType, this),
        (_, "getExceptionTypes", []) => body.unknown_class(),
        (_, "getAccessor", []) => body.aspect(Aspect::Accessor, this),
        _ => return None,
    };
    body.replace(call, this);
    Some(body.as_result_of(call, found))
}

fn is_field_access(name: &str) -> bool {
    let type_ = name.strip_prefix("get").or(name.strip_prefix("set"));
    matches!(type_, Some("" | "Boolean" | "Byte" | "Char" | "Short" | "Int" | "Long" | "Float" | "Double"))
}

fn annotations(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let (classes, this) = (body.classes, inputs[0]);
    let (owner, name) = (&*classes[call.method.class].name, &*classes[call.method].name);
    let asked = name.strip_prefix("getDeclared").or(name.strip_prefix("get")).unwrap_or(name);
    let action = match asked {
        // A parameter asks its method.
        _ if owner == "java.lang.reflect.Parameter" => return None,
        "Annotation" | "Annotations" | "AnnotationsByType" | "isAnnotationPresent" => Action::Annotations,
        "ParameterAnnotations" => Action::ParameterAnnotations,
        _ => return None,
    };
    // The program may implement the interface too.
    let other = if owner == "java.lang.reflect.AnnotatedElement" && !body.in_jdk() {
        body.call(call, inputs)
    } else {
        body.replace(call, this);
        Value::NONE
    };
    if asked == "isAnnotationPresent" {
        return Some(Value::NONE);
    }
    let all = body.for_each(action, this, NO_ARGUMENTS, None);
    let found = match (asked, inputs) {
        ("AnnotationsByType", &[_, class]) => body.for_each_class(&ARRAY_OF, class, [all, Value::NONE]),
        ("Annotation", &[_, class]) => {
            body.add(Op::Filter(body.constant_class(class).unwrap_or(classes.named(ANNOTATION))), &[all])
        }
        _ => body.as_result_of(call, all),
    };
    Some(body.merge(&[other, found]))
}

/// The JDK's code makes the descriptors, and the methods that they give are picked here.
fn bean_call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let classes = body.classes;
    let (owner, method) = (classes[call.method.class].name.strip_prefix("java.beans.")?, &classes[call.method]);
    let patterns: &[&str] = match (owner, &*method.name) {
        _ if body.in_jdk() => return None,
        ("Introspector", "getBeanInfo") | ("PropertyDescriptor" | "IndexedPropertyDescriptor", CONSTRUCTOR) => {
            let class = descriptor::parameters(&method.descriptor).position(|type_| type_ == "Ljava/lang/Class;")?;
            body.add(Op::StaticStore(body.kept(Kept::Introspected)), &[inputs[class + 1]]);
            return None;
        }
        (_, "getWriteMethod" | "getIndexedWriteMethod") => &["set*"],
        (_, "getReadMethod" | "getIndexedReadMethod" | "getPropertyType") => &["get*", "is*"],
        ("MethodDescriptor", "getMethod") => &["*"],
        _ => return None,
    };
    let beans = body.add(Op::StaticLoad(body.kept(Kept::Introspected)), &[]);
    let mut results = vec![body.call(call, inputs)];
    for pattern in patterns {
        let query =
            Query { name: Name::Like(Pattern::new(pattern)), ..body.query(Sort::Method, Scope::Public, View::Plain) };
        let methods = body.look_up(query, beans, None);
        results.push(if *method.name == *"getPropertyType" {
            body.aspect(Aspect::ResultType, methods)
        } else {
            methods
        });
    }
    Some(body.merge(&results))
}

impl BodyBuilder<'_> {
    /// `value`, in as many arrays as the callee's result has dimensions.
    fn as_result_of(&mut self, call: Call, value: Value) -> Value {
        let (classes, mut value) = (self.classes, value);
        let result = descriptor::result(&classes[call.method].descriptor);
        for start in (0..result.len() - result.trim_start_matches('[').len()).rev() {
            value = self.array_holding(classes.named(&result[start..]), &[value]);
        }
        value
    }

    fn for_name(&mut self, call: Call, inputs: &[Value]) -> Value {
        let classes = self.classes;
        let site = self.replace_look_up(call, inputs);
        let of_type = |wanted| {
            let at = descriptor::parameters(&classes[call.method].descriptor).position(|type_| type_ == wanted);
            at.map_or(Value::NONE, |at| inputs[at + 1])
        };
        let (name, loader) = (of_type("Ljava/lang/String;"), of_type("Ljava/lang/ClassLoader;"));
        if loader != Value::NONE && !self.in_jdk() {
            self.call_on(
                classes.named(CLASS_LOADER),
                "loadClass(Ljava/lang/String;)Ljava/lang/Class;",
                &[loader, name],
            );
        }
        let found = self.class_by_name(name);
        match self.constant_class(found) {
            Some(class) => self.add(Op::Initialize(class), &[]),
            None => self.for_each(Action::OnClass(&INITIALIZE), found, NO_ARGUMENTS, Some(site)),
        };
        found
    }

    fn class_by_name(&mut self, name: Value) -> Value {
        self.raise("java/lang/ClassNotFoundException");
        match self.constant_text(name).map(|text| class_named(self.classes, text).ok_or_else(|| text.to_owned())) {
            Some(Ok(class)) => self.loaded(Subject::Class(class)),
            Some(Err(_)) if self.in_jdk() => Value::NONE,
            Some(Err(missing)) => {
                self.gap("reflection", format!("no class is named {missing}"), None);
                self.unknown_class()
            }
            None => {
                let named = self.classes_named(name);
                let configured = if self.in_jdk() { Value::NONE } else { self.aspect(Aspect::InResources, named) };
                self.merge(&[named, configured])
            }
        }
    }

    fn construct(&mut self, constructors: Value, count: Option<usize>, arguments: Value, site: Value) -> Value {
        let guessed = self.guess(Wanted::Constructors(count, View::Plain), constructors);
        let constructors = self.merge(&[constructors, guessed]);
        self.for_each(Action::Construct { in_jdk: self.in_jdk() }, constructors, [Value::NONE, arguments], Some(site))
    }

    pub(super) fn enum_constants(&mut self, classes: Value) -> Value {
        let values = self.for_each(Action::OnClass(&ENUM_VALUES), classes, NO_ARGUMENTS, None);
        self.add(Op::ArrayLoad, &[values])
    }

    /// What `write` throws arrives as the target of an `InvocationTargetException`.
    fn wrapping_exceptions(&mut self, write: impl FnOnce(&mut Self) -> Value) -> Value {
        let classes = self.classes;
        let (result, caught) = self.catching_all(write);
        let name = "java/lang/reflect/InvocationTargetException";
        let wrapper = self.allocate(classes.named(name));
        self.add(
            Op::Store(classes.resolve_field(classes.named(name), "target", "Ljava/lang/Throwable;")),
            &[wrapper, caught],
        );
        self.throw(wrapper);
        result
    }

    /// The program's own streams override the steps of the JDK's code, so that runs too. It is given no objects.
    fn stream_call(&mut self, call: Call, inputs: &[Value]) -> Value {
        let result =
            self.call(call, if self.classes[call.class].name.ends_with("Stream") { &inputs[..1] } else { inputs });
        if self.classes[call.class].name.ends_with("Stream") { Value::NONE } else { result }
    }
}
