//! Copies of arrays and objects, and reflective access to arrays.
//!
//! A copy has the class of its original, which only the solver knows. So it is the same abstract object.

use super::synthetic::hidden_field;
use crate::facts::Id;
use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::classes::{ClassId, Classes};
use crate::jvm::reflection::{Aspect, ClassAction, Timing};

/// Each array has a class that could be the component of another, so reflection stops at this many dimensions.
const MOST_DIMENSIONS: usize = 4;

static NEW_ARRAY: ClassAction = ClassAction {
    name: "newArray",
    timing: |classes, component, mention| {
        let dimensions = dimensions(classes, component);
        Timing::ahead_if(dimensions == 0 || mention.is_constant).only_if(dimensions < MOST_DIMENSIONS)
    },
    write: |body, component, _| body.allocate(body.classes.array_of(component)),
};

static NEW_NESTED_ARRAYS: ClassAction = ClassAction {
    name: "newArrays",
    timing: |classes, component, mention| {
        Timing::ahead_if(mention.by_application).only_if(dimensions(classes, component) < MOST_DIMENSIONS)
    },
    write: |body, component, _| nested_arrays(body, body.classes.array_of(component)),
};

/// Adds the model of the call, if it has one here, and gives its result.
pub(super) fn call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Option<Value> {
    let classes = body.classes;
    let (class, method) = (&*classes[call.method.class].name, &classes[call.method]);
    let (result, passed) = match (class, &*method.name, inputs) {
        // The native method does nothing with its arguments, but taint needs them for arrays of characters.
        ("java.lang.System", "arraycopy", &[_, from, _, to, _, _]) => {
            (copy_elements(body, from, to), if body.in_jdk() { &inputs[..1] } else { inputs })
        }
        ("java.lang.Object", "clone", &[original]) => {
            let overridden = body.call(call, inputs);
            let is_array = classes[call.class].name.ends_with("[]");
            return Some(if is_array { original } else { body.merge(&[original, overridden]) });
        }
        ("java.util.Arrays", "copyOf" | "copyOfRange", &[_, original, ..]) if !method.descriptor.contains("Class;") => {
            (original, &inputs[..1])
        }
        ("java.util.Arrays", "copyOf" | "copyOfRange", &[_, original, .., class]) => {
            let copy = match body.constant_class(class) {
                Some(class) => body.allocate(class),
                None => instance_behind(body, class).unwrap_or_else(|| {
                    let component = body.call_jdk("java/lang/Class.getComponentType()Ljava/lang/Class;", &[class]);
                    body.for_each_class(&NEW_ARRAY, component, [Value::NONE; 2])
                }),
            };
            (copy_elements(body, original, copy), &inputs[..1])
        }
        ("java.lang.reflect.Array", "newInstance", &[_, component, _]) => {
            body.replace(call, Value::NONE);
            return Some(new_array(body, component, method.descriptor.contains("[I")));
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
            (body.merge(&elements), inputs)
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

fn dimensions(classes: &Classes, class: ClassId) -> usize {
    classes[class].name.matches("[]").count()
}

/// `object`, if the value is plainly `object.getClass()`.
fn instance_behind(body: &BodyBuilder<'_>, class: Value) -> Option<Value> {
    operand_of(body, class, |aspect| matches!(aspect, Aspect::Class { .. }))
}

fn operand_of(body: &BodyBuilder<'_>, value: Value, is_wanted: fn(&Aspect) -> bool) -> Option<Value> {
    let is_match = matches!(&body.graph.ops[value.index()], Op::Reflect(aspect) if is_wanted(aspect));
    is_match.then(|| body.graph.inputs[value.index()][0])
}

fn new_array(body: &mut BodyBuilder<'_>, component: Value, is_nested: bool) -> Value {
    let classes = body.classes;
    let array_class = operand_of(body, component, |aspect| *aspect == Aspect::Component);
    if let Some(model) = array_class.and_then(|class| instance_behind(body, class)).filter(|_| !is_nested) {
        return model;
    }
    let of_primitive = body.primitive_class(component).map(|primitive| classes.named(&format!("[{primitive}")));
    match (of_primitive.or_else(|| body.constant_class(component).map(|class| classes.array_of(class))), is_nested) {
        (Some(array), false) => body.allocate(array),
        (Some(array), true) => nested_arrays(body, array),
        (None, false) => body.for_each_class(&NEW_ARRAY, component, [Value::NONE; 2]),
        (None, true) => body.for_each_class(&NEW_NESTED_ARRAYS, component, [Value::NONE; 2]),
    }
}

/// The number of dimensions is not known, so each array may be the result or an element of the next.
fn nested_arrays(body: &mut BodyBuilder<'_>, innermost: ClassId) -> Value {
    let classes = body.classes;
    let (all, mut inner) = (body.merge(&[]), Value::NONE);
    let arrays = std::iter::successors(Some(innermost), |&array| Some(classes.array_of(array)));
    for array in arrays.take_while(|&array| array == innermost || dimensions(classes, array) <= MOST_DIMENSIONS) {
        inner = body.array_holding(array, &[inner]);
        body.join(all, inner);
    }
    all
}

/// Gives `to`. Either may hold objects that are no arrays of references, and those move nothing.
fn copy_elements(body: &mut BodyBuilder<'_>, from: Value, to: Value) -> Value {
    let [source, target] = [from, to].map(|array| body.reference_arrays(array));
    let element = body.add(Op::ArrayLoad, &[source]);
    body.add(Op::ArrayStore, &[target, element]);
    to
}
