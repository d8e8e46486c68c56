//! `invokedynamic`: the bootstrap methods of the JDK that compilers use, and what is known of any other.

use super::constants::Constants;
use super::lambdas::{self, Target};
use super::synthetic::call_of;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::class_file::{Constant, Dynamic, Malformed, PoolIndex};
use crate::jvm::classes::{ClassId, OBJECT};
use crate::jvm::descriptor;
use crate::jvm::reflection::Piece;

type Result<T = Value> = std::result::Result<T, Malformed>;

/// In the recipe of a concatenation, these stand for the next argument and for the next constant.
const ARGUMENT_TAG: char = '\u{1}';
const CONSTANT_TAG: char = '\u{2}';

/// Adds the `ordinal`th `invokedynamic` of the method, and gives its result.
pub(in crate::jvm) fn call_site(
    body: &mut BodyBuilder<'_>,
    site: &Dynamic<'_>,
    ordinal: usize,
    arguments: &[Value],
) -> Result {
    match &*site.bootstrap.member.class {
        "java/lang/invoke/LambdaMetafactory" => lambdas::create(body, site, ordinal, arguments),
        "java/lang/invoke/StringConcatFactory" => concatenate(body, site, arguments),
        "java/lang/runtime/ObjectMethods" => record_method(body, site, arguments),
        "java/lang/runtime/SwitchBootstraps" => switch(body, site),
        _ => unknown(body, site, arguments),
    }
}

/// What `String.valueOf` makes of a value. Calling `toString` here keeps the concatenations apart.
fn text_of(body: &mut BodyBuilder<'_>, value: Value, type_: &str) -> Value {
    match body.classes.described(type_) {
        Some(class) if type_ != "Ljava/lang/String;" => call_on(body, class, "toString()Ljava/lang/String;", &[value]),
        // A character has no variable, so only this call shows taint that one goes into the text.
        _ if type_ == "C" && !body.in_jdk() => {
            body.call_jdk("java/lang/String.valueOf(C)Ljava/lang/String;", &[Value::NONE; 2])
        }
        _ => value,
    }
}

/// Calls one of the methods that every object has.
fn call_on(body: &mut BodyBuilder<'_>, class: ClassId, signature: &str, inputs: &[Value]) -> Value {
    super::call(body, call_of(body.classes, class, signature), inputs)
}

fn concatenate(body: &mut BodyBuilder<'_>, site: &Dynamic<'_>, arguments: &[Value]) -> Result {
    let constants = site.arguments.iter().map(|&index| site.file.constant(index)).collect::<Result<Vec<_>>>()?;
    let mut constants = constants.iter();
    let only_arguments = ARGUMENT_TAG.to_string().repeat(arguments.len());
    let recipe = if let Some(Constant::Text(recipe)) = constants.next() { recipe } else { &*only_arguments };
    let mut arguments = arguments.iter().zip(descriptor::parameters(&site.descriptor));
    let mut pieces = Vec::new();
    for part in recipe.split_inclusive([ARGUMENT_TAG, CONSTANT_TAG]) {
        let literal = part.trim_end_matches([ARGUMENT_TAG, CONSTANT_TAG]);
        pieces.extend((!literal.is_empty()).then_some(Piece::Constant(literal)));
        if part.ends_with(ARGUMENT_TAG) {
            pieces.extend(arguments.next().map(|(&value, type_)| Piece::Computed(text_of(body, value, type_))));
        } else if part.ends_with(CONSTANT_TAG) {
            pieces.push(match constants.next() {
                Some(Constant::Text(text)) => Piece::Constant(text),
                _ => Piece::Computed(Value::NONE),
            });
        }
    }
    Ok(body.concatenation(&pieces))
}

/// A record's `toString`, `hashCode` or `equals` calls the same method on each component.
fn record_method(body: &mut BodyBuilder<'_>, site: &Dynamic<'_>, arguments: &[Value]) -> Result {
    let classes = body.classes;
    let record = descriptor::parameters(&site.descriptor).next().unwrap_or_default();
    let mut texts = Vec::new();
    for &index in &site.arguments {
        let Constant::MethodHandle(getter) = site.file.constant(index)? else { continue };
        let getter = Target::of(classes, body.method.class, &getter);
        let mut component = |index: usize| {
            let object = arguments.get(index).copied().unwrap_or(Value::NONE);
            let object = if index == 0 { object } else { body.add(Op::Filter(body.method.class), &[object]) };
            getter.invoke(body, &[(object, record)])
        };
        let ((own, type_), (other, _)) = (component(0), component(1));
        let Some(class) = classes.described(type_) else { continue };
        match &*site.name {
            "toString" => texts.push(Piece::Computed(text_of(body, own, type_))),
            "hashCode" => _ = call_on(body, class, "hashCode()I", &[own]),
            _ => _ = call_on(body, class, "equals(Ljava/lang/Object;)Z", &[own, other]),
        }
    }
    // The brackets keep the text from being taken for a name.
    texts.push(Piece::Constant("[]"));
    Ok(if site.name == "toString" { body.concatenation(&texts) } else { Value::NONE })
}

/// A switch on patterns only yields the number of a case, but it finds enum constants through `values`.
fn switch(body: &mut BodyBuilder<'_>, site: &Dynamic<'_>) -> Result {
    let mut enums = Vec::new();
    if site.bootstrap.member.name == "enumSwitch" {
        enums
            .extend(descriptor::parameters(&site.descriptor).next().and_then(descriptor::class_name).map(String::from));
    }
    for &label in &site.arguments {
        // `EnumDesc.of(ClassDesc.of("a.B"), "NAME")`, where each call is a dynamic constant.
        let first_operand = |index: PoolIndex| match site.file.constant(index) {
            Ok(Constant::Dynamic(call)) => call.arguments.get(1).copied(),
            _ => None,
        };
        if let Some(name) = first_operand(label).and_then(first_operand)
            && let Constant::Text(name) = site.file.constant(name)?
        {
            enums.push(descriptor::unspell_class(&name));
        }
    }
    enums.dedup();
    enums.iter().for_each(|name| _ = body.call_jdk(&format!("{name}.values()[L{name};"), &[Value::NONE]));
    Ok(Value::NONE)
}

/// The bootstrap method runs, and the target of the call site that it returns is invoked.
fn unknown(body: &mut BodyBuilder<'_>, site: &Dynamic<'_>, arguments: &[Value]) -> Result {
    let classes = body.classes;
    let type_ = body.supplied("constant", classes.named("java/lang/invoke/MethodType"));
    let linked = Constants::default().bootstrap(body, site, type_)?;
    let target = body.call_jdk("java/lang/invoke/CallSite.getTarget()Ljava/lang/invoke/MethodHandle;", &[linked]);
    let invoke = format!("java/lang/invoke/MethodHandle.invoke([L{OBJECT};)L{OBJECT};");
    let returned = body.call_jdk(&invoke, &[&[target], arguments].concat());
    let bootstrap = &site.bootstrap.member;
    let detail = format!("{}.{} for `{}`", descriptor::spell_class(&bootstrap.class), bootstrap.name, site.name);
    body.gap("invokedynamic", detail, None);
    let Some(class) = classes.described(descriptor::result(&site.descriptor)) else { return Ok(Value::NONE) };
    let results = [body.add(Op::Filter(class), &[returned]), super::natives::stand_in(body, class)];
    Ok(body.merge(&results))
}
