//! What stands in for code that has no bytecode: at a call site, as a native method's body, or for `invokedynamic`.
//!
//! A model at the call site is as precise as one more level of context. Whatever has no model is a gap.

mod constants;
mod dynamic;
mod lambdas;
mod natives;
mod synthetic;

pub(super) use constants::Constants;
pub(super) use dynamic::call_site;

use super::body::{BodyBuilder, Call, Op, Value};
use super::classes::OBJECT;
use super::descriptor;

/// Adds a call, with or in place of its model, and gives its result. `inputs` are the receiver and the arguments.
pub(super) fn call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    if let Some(result) = super::reflection::call(body, call, inputs) {
        return result;
    }
    let classes = body.classes;
    match (&*classes[call.method.class].name, &*classes[call.method].name, inputs) {
        ("java.lang.System", "arraycopy", &[_, from, _, to, _, _]) => {
            // The parameters are declared as `Object`, but only arrays of references move any.
            let arrays = classes.array_of(classes.named(OBJECT));
            let [from, to] = [from, to].map(|array| body.add(Op::Filter(arrays), &[array]));
            let element = body.add(Op::ArrayLoad, &[from]);
            body.add(Op::ArrayStore, &[to, element]);
            body.call(call, &[Value::NONE])
        }
        // A copy is the same abstract object as its original.
        ("java.lang.Object", "clone", &[original]) => {
            let overridden = body.call(call, inputs);
            let is_array = classes[call.class].name.ends_with("[]");
            if is_array { original } else { body.add(Op::Merge, &[original, overridden]) }
        }
        // The arguments do not match the parameters.
        _ if classes.is_signature_polymorphic(call.method) => body.call(call, &inputs[..1]),
        _ => body.call(call, inputs),
    }
}

/// Writes the body of a native method.
pub(super) fn native(body: &mut BodyBuilder<'_>) {
    let classes = body.classes;
    let method = &classes[body.method];
    match (&*classes[body.method.class].name, &*method.name, &body.formals[..]) {
        ("java.lang.System", "setIn0", &[_, stream]) => set_own_static(body, "in", stream),
        ("java.lang.System", "setOut0", &[_, stream]) => set_own_static(body, "out", stream),
        ("java.lang.System", "setErr0", &[_, stream]) => set_own_static(body, "err", stream),
        // Modelled where they are called.
        ("java.lang.System", "arraycopy", _) | ("java.lang.Object", "clone", _) => {}
        _ => {
            let types = descriptor::parameters(&method.descriptor).chain([descriptor::result(&method.descriptor)]);
            if types.into_iter().any(descriptor::is_reference) {
                body.gap("native", classes.spell(body.method), None);
            }
        }
    }
}

fn set_own_static(body: &mut BodyBuilder<'_>, name: &str, value: Value) {
    if let Some((field, _)) = body.classes.members(body.method.class).find(|(_, member)| *member.name == *name) {
        body.add(Op::StaticStore(field), &[value]);
    }
}
