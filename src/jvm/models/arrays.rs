//! Copies of arrays and objects, and reflective access to arrays.
//!
//! A copy has the class of its original, which only the solver knows. So it is the same abstract object.

use super::synthetic::hidden_field;
use crate::jvm::body::{BodyBuilder, Call, Op, Value};

/// Adds the model of the call, if it has one here, and gives its result.
pub(super) fn call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let classes = body.classes;
    let (class, method) = (&*classes[call.method.class].name, &classes[call.method]);
    let (result, passed) = match (class, &*method.name, inputs) {
        ("java.lang.System", "arraycopy", &[_, from, _, to, _, _]) => (copy_elements(body, from, to), &inputs[..1]),
        ("java.lang.Object", "clone", &[original]) => {
            let overridden = body.call(call, inputs);
            let is_array = classes[call.class].name.ends_with("[]");
            return Some(if is_array { original } else { body.add(Op::Merge, &[original, overridden]) });
        }
        ("java.util.Arrays", "copyOf" | "copyOfRange", &[_, original, ..]) if !method.descriptor.contains("Class;") => {
            (original, &inputs[..1])
        }
        // The result is the argument, or a longer array of its class.
        (_, "toArray", &[_, array])
            if class.starts_with("java.util.") && method.descriptor.starts_with("([Ljava/lang/Object;)") =>
        {
            let filled = body.call(call, inputs);
            return Some(copy_elements(body, filled, array));
        }
        ("java.lang.reflect.Array", "get", &[_, array, _]) => {
            let references = body.reference_arrays(array);
            let boxes = body.add(Op::Load(hidden_field(classes, "boxedElements")), &[array]);
            let elements = [body.add(Op::ArrayLoad, &[references]), boxes];
            (body.add(Op::Merge, &elements), inputs)
        }
        ("java.lang.reflect.Array", "set", &[_, array, _, element]) => {
            let array = body.reference_arrays(array);
            (body.add(Op::ArrayStore, &[array, element]), &inputs[..1])
        }
        _ => return None,
    };
    body.call(call, passed);
    Some(result)
}

/// Gives `to`. Either may hold objects that are no arrays of references, and those move nothing.
fn copy_elements(body: &mut BodyBuilder<'_>, from: Value, to: Value) -> Value {
    let [source, target] = [from, to].map(|array| body.reference_arrays(array));
    let element = body.add(Op::ArrayLoad, &[source]);
    body.add(Op::ArrayStore, &[target, element]);
    to
}
