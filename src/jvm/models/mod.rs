//! What stands in for code that has no bytecode, or whose bytecode would merge what its callers keep apart.
//!
//! A model at the call site is as precise as one more level of context. It mostly keeps the real call too, for the
//! call graph, and leaves out its arguments or its result. Whatever has no model is a gap.

mod arrays;
mod constants;
mod dynamic;
mod initializers;
mod lambdas;
mod machinery;
mod memory;
mod natives;
mod pass_through;
mod runtime;
mod services;
pub(super) mod synthetic;
mod thread_locals;

pub(super) use constants::Constants;
pub(super) use dynamic::call_site;
pub(super) use initializers::Assignments;
pub(super) use machinery::leave_out;
pub(super) use memory::static_source;
pub(super) use natives::native;
pub(super) use runtime::{enter, outermost_handler, thrown_by_the_jvm};
pub(super) use thread_locals::give;

use self::synthetic::ANY;
use super::body::{BodyBuilder, Call, Op, Value};
use super::classes::{Classes, Flags, MemberId, Origin};
use super::descriptor;

/// Adds a call, with or in place of its model, and gives its result. `inputs` are the receiver and the arguments.
pub(super) fn call(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    let classes = body.classes;
    if classes[call.method.class].origin == Origin::Application {
        return super::reflection::call(body, call, inputs).unwrap_or_else(|| body.call(call, inputs));
    }
    let method = &classes[call.method];
    let is_polymorphic = classes.is_signature_polymorphic(call.method);
    match (&*classes[call.method.class].name, &*method.name) {
        _ if takes_offsets(classes, call) => memory::unsafe_call(body, call, inputs),
        ("java.lang.invoke.VarHandle", mode) if is_polymorphic => memory::var_handle_access(body, mode, inputs),
        ("java.lang.invoke.VarHandle", "withInvokeBehavior" | "withInvokeExactBehavior") => inputs[0],
        ("java.lang.invoke.MethodHandles" | "java.lang.invoke.MethodHandles$Lookup", factory)
            if factory.ends_with("VarHandle") =>
        {
            memory::new_var_handle(body, factory, &inputs[1..])
        }
        ("java.util.concurrent.atomic.AtomicReferenceFieldUpdater", _) => memory::updater_call(body, call, inputs),
        ("java.util.ServiceLoader", "load" | "loadInstalled") => services::load(body, call, inputs),
        ("java.util.ResourceBundle", "getBundle") => services::get_bundle(body, call, inputs),
        ("java.lang.ThreadLocal", _) => thread_locals::call(body, call, inputs),
        ("java.lang.String", "intern") => {
            body.call(call, inputs);
            inputs[0]
        }
        // The shared code of `append` and its kin would hand each caller every builder of the program.
        ("java.lang.StringBuilder" | "java.lang.StringBuffer", _)
            if classes.described(descriptor::result(&method.descriptor)) == Some(call.method.class) =>
        {
            body.call(call, inputs);
            inputs[0]
        }
        ("java.security.AccessController", "doPrivileged" | "doPrivilegedWithCombiner") if inputs.len() > 1 => {
            do_privileged(body, call, inputs[1])
        }
        (class, name) => {
            if let ("java.lang.Class", "forName", &[_, _, _, loader]) = (class, name, inputs) {
                runtime::Activity::ClassLoading.start_with(body, loader);
            }
            if machinery::asks_for_security_providers(body, call) {
                runtime::Activity::SecurityProviders.start(body);
            }
            let modelled = arrays::call(body, call, inputs).or_else(|| super::reflection::call(body, call, inputs));
            // The arguments of a signature-polymorphic method do not match its parameters.
            modelled.unwrap_or_else(|| {
                let result = body.call(call, if is_polymorphic { &inputs[..1] } else { inputs });
                pass_through::returned_input(classes, call).and_then(|at| inputs.get(at)).map_or(result, |&same| same)
            })
        }
    }
}

/// The real method gets no action, since it would hand each caller the results and exceptions of all.
fn do_privileged(body: &mut BodyBuilder<'_>, call: Call, action: Value) -> Value {
    body.replace(call, Value::NONE);
    if body.classes[call.method].descriptor.starts_with("(Ljava/security/PrivilegedAction;") {
        return body.call_jdk(&format!("java/security/PrivilegedAction.run(){ANY}"), &[action]);
    }
    let run = format!("java/security/PrivilegedExceptionAction.run(){ANY}");
    let (result, thrown) = body.catching_all(|body| body.call_jdk(&run, &[action]));
    let [cause, unchecked, error] = ["java/lang/Exception", "java/lang/RuntimeException", "java/lang/Error"]
        .map(|class| body.add(Op::Filter(body.classes.named(class)), &[thrown]));
    let wrapped = body.construct_jdk("java/security/PrivilegedActionException(Ljava/lang/Exception;)V", &[cause]);
    [wrapped, unchecked, error].into_iter().for_each(|thrown| body.throw(thrown));
    result
}

/// Whether the model of the call needs to know which static fields its `long` arguments were read from.
pub(super) fn takes_offsets(classes: &Classes, call: Call) -> bool {
    matches!(&*classes[call.method.class].name, "jdk.internal.misc.Unsafe" | "sun.misc.Unsafe")
}

/// Forgets where the primitive arguments came from.
pub(super) fn drop_primitives(method: &str, arguments: &mut [Value]) {
    let primitives = descriptor::parameters(method).zip(arguments).filter(|(it, _)| !descriptor::is_reference(it));
    primitives.for_each(|(_, argument)| *argument = Value::NONE);
}

/// Reads a field of a reference type; a static one has no `base`.
pub(super) fn read(body: &mut BodyBuilder<'_>, field: MemberId, base: Option<Value>) -> Value {
    let (classes, member) = (body.classes, &body.classes[field]);
    let origin = classes[field.class].origin;
    // A collection starts with an empty array that all of them share, which would then seem to hold all their elements.
    if origin != Origin::Application
        && member.flags.contains(Flags::PRIVATE | Flags::STATIC)
        && member.descriptor.starts_with("[Ljava/lang/Object;")
        && initializers::holds_empty_array(classes, field)
    {
        return body.allocate(classes.named(&member.descriptor));
    }
    let stored = match base {
        Some(base) => body.add(Op::Load(field), &[base]),
        None => body.read_static(field),
    };
    let from_jvm = if origin == Origin::Jdk { runtime::set_by_the_jvm(body, field) } else { None };
    from_jvm.map_or(stored, |from_jvm| body.merge(&[stored, from_jvm]))
}
