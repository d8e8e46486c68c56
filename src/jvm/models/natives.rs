//! The bodies of native methods.
//!
//! One without a model returns an object of its declared type and throws what it declares. It is also a gap,
//! unless it belongs to a part of the JDK whose natives are known to move no references.

use super::runtime::{self, Activity};
use super::synthetic::{ANY, hidden_field};
use crate::facts::lambda::BOXES;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, ClassId, OBJECT, STRING};
use crate::jvm::descriptor;

/// Beginnings of `class.method`; the first that fits says whether the default model is all there is to it.
const IS_HARMLESS: [(&str, bool); 24] = [
    ("java.lang.ClassLoader.defineClass", false),
    ("java.lang.invoke.", false),
    ("java.lang.reflect.Proxy.", false),
    ("java.lang.", true),
    ("java.io.", true),
    ("java.net.", true),
    ("java.nio.", true),
    ("java.security.", true),
    ("java.util.", true),
    ("jdk.internal.misc.Unsafe.define", false),
    ("jdk.internal.reflect.Native", false),
    ("jdk.internal.reflect.Direct", false),
    ("jdk.internal.foreign.", false),
    ("jdk.internal.", true),
    ("jdk.net.", true),
    ("sun.misc.Unsafe.define", false),
    ("sun.misc.", true),
    ("sun.reflect.Native", false),
    ("sun.reflect.", true),
    ("sun.io.", true),
    ("sun.net.", true),
    ("sun.nio.", true),
    ("sun.security.ec.", true),
    ("sun.security.provider.", true),
];

/// What the natives of sockets throw where they declare an `IOException`, all in `java.net`.
const SOCKET_EXCEPTIONS: [&str; 7] = [
    "BindException",
    "ConnectException",
    "NoRouteToHostException",
    "PortUnreachableException",
    "ProtocolException",
    "SocketException",
    "SocketTimeoutException",
];

/// Writes the body of a native method.
pub(in crate::jvm) fn native(body: &mut BodyBuilder<'_>) {
    throw_declared(body);
    let result = modelled(body).unwrap_or_else(|| by_declaration(body));
    body.give(result);
}

fn modelled(body: &mut BodyBuilder<'_>) -> Option<Value> {
    let classes = body.classes;
    let (class, method) = (&*classes[body.method.class].name, &classes[body.method]);
    let (this, arguments) = (body.formals[0], body.formals[1..].to_vec());
    let nothing = Value::NONE;
    let mut result = nothing;
    match (class, &*method.name, &arguments[..]) {
        ("java.lang.System", "setIn0", &[stream]) => body.set_jdk_field("java/lang/System", "in", nothing, stream),
        ("java.lang.System", "setOut0", &[stream]) => body.set_jdk_field("java/lang/System", "out", nothing, stream),
        ("java.lang.System", "setErr0", &[stream]) => body.set_jdk_field("java/lang/System", "err", nothing, stream),
        ("java.lang.System", "initProperties", &[properties]) => {
            let text = body.some_string();
            body.call_jdk(&format!("java/util/Properties.put({ANY}{ANY}){ANY}"), &[properties, text, text]);
            result = properties;
        }
        ("java.lang.Throwable", "fillInStackTrace", _) => result = this,
        ("java.lang.String", "intern", _) => {
            _ = body.add(Op::StaticStore(hidden_field(classes, "internedStrings")), &[this])
        }
        ("java.lang.Thread", "start0", _) => run_thread(body, this),
        ("java.lang.Thread", "currentThread" | "currentCarrierThread", _) => result = Activity::Threads.objects(body),
        ("java.lang.Thread", "setCurrentThread", &[thread]) => Activity::Threads.start_with(body, thread),
        ("java.lang.Thread", "getThreads" | "getAllThreads", _) => {
            let threads = Activity::Threads.objects(body);
            result = body.array_holding(classes.array_of(body.method.class), &[threads]);
        }
        ("java.lang.Thread", "getStackTrace0", _) => {
            result = stand_in(body, classes.named("[Ljava/lang/StackTraceElement;"))
        }
        ("java.lang.Thread", "scopedValueCache", _) => result = body.read_static(hidden_field(classes, "scopedValues")),
        ("java.lang.Thread", "setScopedValueCache", &[cache]) => {
            body.add(Op::StaticStore(hidden_field(classes, "scopedValues")), &[cache]);
        }
        ("jdk.internal.vm.Continuation", "enterSpecial", &[continuation, ..]) => {
            let enter = "jdk/internal/vm/Continuation.enter(Ljdk/internal/vm/Continuation;Z)V";
            body.call_jdk(enter, &[nothing, continuation]);
        }
        ("java.lang.StackStreamFactory$AbstractStackWalker", "callStackWalk", _) => {
            let walk = format!("java/lang/StackStreamFactory$AbstractStackWalker.doStackWalk(JIIII){ANY}");
            result = body.call_jdk(&walk, &[this]);
        }
        ("jdk.internal.misc.Signal" | "sun.misc.Signal", "handle0", _) => {
            body.call_jdk(&format!("{}.dispatch(I)V", classes.internal_name(body.method.class)), &[nothing]);
        }
        ("java.lang.reflect.Array", "get", &[array, _]) => box_elements(body, array),
        ("java.lang.Class", "getEnclosingMethod0", _) => {
            let parts = ["java/lang/Class", STRING].map(|part| stand_in(body, classes.named(part)));
            result = body.array_holding(classes.array_of(classes.named(OBJECT)), &parts);
        }
        // Their results are modelled where they are called, or are objects that the caller has by other ways.
        ("java.lang.System", "arraycopy", _)
        | ("java.lang.Object", "clone", _)
        | ("java.security.AccessController", "doPrivileged", _)
        | ("java.lang.reflect.Array", ..)
        | ("java.lang.Thread", "findScopedValueBindings", _)
        | ("java.lang.VirtualThread", "takeVirtualThreadListToUnblock", _)
        | ("java.lang.ref.Reference", "getAndClearReferencePendingList", _) => {}
        ("jdk.internal.misc.Unsafe" | "sun.misc.Unsafe", name, _) if !name.starts_with("define") => {}
        _ => return None,
    }
    Some(result)
}

fn by_declaration(body: &mut BodyBuilder<'_>) -> Value {
    let (classes, method) = (body.classes, &body.classes[body.method]);
    let result = descriptor::result(&method.descriptor);
    let object = classes.described(result).map_or(Value::NONE, |class| stand_in(body, class));
    let name = format!("{}.{}", classes[body.method.class].name, method.name);
    let is_known = || match IS_HARMLESS.iter().find(|row| name.starts_with(row.0)) {
        Some(&(_, true)) => !descriptor::is_reference(result) || (object != Value::NONE && result != ANY),
        _ => !descriptor::parameters(&method.descriptor).chain([result]).any(descriptor::is_reference),
    };
    if !body.in_jdk() || !is_known() {
        body.gap("native", classes.spell(body.method), None);
    }
    object
}

/// An object for a value of which only the declared type is known, if objects of just that type exist.
pub(super) fn stand_in(body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
    let classes = body.classes;
    match &*classes[class].name {
        "java.lang.String" => return body.some_string(),
        "java.lang.Class" => return body.unknown_class(),
        "java.nio.ByteBuffer" => return body.construct_jdk("java/nio/DirectByteBuffer(I)V", &[Value::NONE]),
        "java.net.InetAddress" => {
            let both = ["java/net/Inet4Address()V", "java/net/Inet6Address()V"].map(|it| body.construct_jdk(it, &[]));
            return body.merge(&both);
        }
        _ if !classes[class].is_concrete() => return Value::NONE,
        _ => {}
    }
    let object = body.supplied("native", class);
    if let Some(component) = classes[class].component {
        let element = stand_in(body, component);
        body.add(Op::ArrayStore, &[object, element]);
    }
    object
}

fn throw_declared(body: &mut BodyBuilder<'_>) {
    let (classes, owner) = (body.classes, &body.classes[body.method.class]);
    let Some(file) = &owner.file else { return };
    // The JVM does not check this attribute, so a bad one is as good as none.
    let mut thrown: Vec<String> = file.declared_exceptions(body.method.position()).unwrap_or_default();
    let uses_sockets = owner.package() == "java.net" || owner.name.starts_with("sun.nio.ch.");
    if uses_sockets && thrown.iter().any(|name| name == "java/io/IOException") {
        thrown.extend(SOCKET_EXCEPTIONS.map(|name| format!("java/net/{name}")));
    }
    for name in thrown {
        let (class, message) = (classes.named(&name), body.some_string());
        let exception = match classes.declared(class, CONSTRUCTOR, "(Ljava/lang/String;)V") {
            Some(_) => body.construct_jdk(&format!("{name}(Ljava/lang/String;)V"), &[message]),
            None => stand_in(body, class),
        };
        body.throw(exception);
    }
}

fn run_thread(body: &mut BodyBuilder<'_>, thread: Value) {
    Activity::Threads.start_with(body, thread);
    let (_, uncaught) = body.catching_all(|body| body.call_jdk("java/lang/Thread.run()V", &[thread]));
    body.catching_all(|body| runtime::end_thread(body, thread, uncaught));
}

/// Gives each array of primitives the boxes of its elements, for the call site to read.
fn box_elements(body: &mut BodyBuilder<'_>, array: Value) {
    let boxes = hidden_field(body.classes, "boxedElements");
    for (primitive, _) in BOXES {
        let type_ = descriptor::unspell_type(primitive);
        let boxed = super::lambdas::convert(body, Value::NONE, &type_, ANY);
        let arrays = body.add(Op::Filter(body.classes.named(&format!("[{type_}"))), &[array]);
        body.add(Op::Store(boxes), &[arrays, boxed]);
    }
}
