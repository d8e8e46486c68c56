//! Thread locals. The JDK keeps the values of all of them in one map for each thread, which would merge them.
//!
//! Its code still runs, but what `get` yields is a hidden field of the local itself.

use super::synthetic::{ANY, hidden_field};
use crate::jvm::body::{BodyBuilder, Call, Op, Value};

const THREAD_LOCAL: &str = "java/lang/ThreadLocal";
const VALUE: &str = "threadLocalValue";

/// A call of a method that `ThreadLocal` declares.
pub(super) fn call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    let field = hidden_field(body.classes, VALUE);
    let returned = body.call(call, inputs);
    match (&*body.classes[call.method].name, inputs) {
        ("get", &[local]) => {
            let values = [returned, body.add(Op::Load(field), &[local])];
            body.merge(&values)
        }
        ("set", &[local, value]) => body.add(Op::Store(field), &[local, value]),
        ("withInitial", &[_, supplier]) => {
            let local = body.construct_jdk(&format!("{THREAD_LOCAL}()V"), &[]);
            let value = body.call_jdk(&format!("java/util/function/Supplier.get(){ANY}"), &[supplier]);
            body.add(Op::Store(field), &[local, value]);
            local
        }
        _ => returned,
    }
}

/// Adds `return value` to a method that has bytecode.
pub(in crate::jvm) fn give(body: &mut BodyBuilder<'_>, value: Value) {
    let (classes, class) = (body.classes, body.method.class);
    match &*classes[body.method].name {
        "get" if classes[class].name == "java.lang.ThreadLocal" => return,
        // The JDK's own `childValue` passes the parent's value on, and the local has that already.
        "childValue" if classes[class].package() == "java.lang" => {}
        "initialValue" | "childValue" if classes.is_a(class, THREAD_LOCAL) => {
            body.add(Op::Store(hidden_field(classes, VALUE)), &[body.formals[0], value]);
        }
        _ => {}
    }
    body.give(value);
}
