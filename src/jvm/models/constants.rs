//! The objects that `ldc` loads and that bootstrap methods are given, dynamic constants included.

use rustc_hash::FxHashMap;

use super::lambdas::{Target, convert};
use super::synthetic::ANY;
use crate::jvm::body::{BodyBuilder, Value};
use crate::jvm::class_file::{ClassFile, Constant, Dynamic, Malformed, PoolIndex};
use crate::jvm::classes::Flags;
use crate::jvm::descriptor;

type Result<T = Value> = std::result::Result<T, Malformed>;

/// How deeply dynamic constants may be each other's arguments. A cycle, which the JVM refuses too, ends here.
const MAX_DEPTH: usize = 100;

/// The constants that one instruction has needed so far.
#[derive(Default)]
pub(in crate::jvm) struct Constants {
    known: FxHashMap<PoolIndex, Value>,
    depth: usize,
}

impl Constants {
    pub fn load(&mut self, body: &mut BodyBuilder<'_>, file: &ClassFile, index: PoolIndex) -> Result {
        let classes = body.classes;
        body.check_size()?;
        Ok(match file.constant(index)? {
            Constant::Integer(_) | Constant::Number(_) => Value::NONE,
            Constant::Text(text) => body.text(&text),
            Constant::Class(name) => {
                body.note_if_missing(classes.named(&name), None);
                body.class_object(classes.named(&name))
            }
            Constant::MethodType(_) => body.supplied("constant", classes.named("java/lang/invoke/MethodType")),
            Constant::MethodHandle(handle) => match Target::of(classes, body.method.class, &handle) {
                Target::Method(call) => body.method_handle(call.method, false),
                Target::Field { field, is_write } => body.method_handle(field, is_write),
            },
            Constant::Dynamic(_) if self.known.contains_key(&index) => self.known[&index],
            Constant::Dynamic(_) if self.depth == MAX_DEPTH => {
                return Err(Malformed::beyond(MAX_DEPTH, "dynamic constants form a cycle, or nest deeper than"));
            }
            Constant::Dynamic(constant) => {
                self.depth += 1;
                let value = self.compute(body, &constant)?;
                self.depth -= 1;
                *self.known.entry(index).or_insert(value)
            }
        })
    }

    /// Static arguments as objects.
    fn boxed(&mut self, body: &mut BodyBuilder<'_>, file: &ClassFile, indices: &[PoolIndex]) -> Result<Vec<Value>> {
        let load = |&index: &PoolIndex| {
            let value = self.load(body, file, index)?;
            Ok(match file.constant(index)? {
                Constant::Integer(_) => convert(body, value, "I", ANY),
                Constant::Number(type_) => convert(body, value, type_, ANY),
                Constant::Dynamic(constant) => convert(body, value, &constant.descriptor, ANY),
                _ => value,
            })
        };
        indices.iter().map(load).collect()
    }

    fn compute(&mut self, body: &mut BodyBuilder<'_>, constant: &Dynamic<'_>) -> Result {
        let (classes, file, bootstrap) = (body.classes, constant.file, &constant.bootstrap.member);
        let type_ = classes.described(&constant.descriptor);
        let first = constant.arguments.first().map(|&index| file.constant(index)).transpose()?;
        let is_standard = bootstrap.class == "java/lang/invoke/ConstantBootstraps";
        let value = match (&*bootstrap.name, first) {
            ("nullConstant", _) if is_standard => Value::NONE,
            ("enumConstant" | "getStaticFinal", first) if is_standard => {
                let owner = if let Some(Constant::Class(owner)) = first { Some(classes.named(&owner)) } else { type_ };
                let field = owner.map(|owner| classes.resolve_field(owner, &constant.name, &constant.descriptor));
                field.map_or(Value::NONE, |field| Target::Field { field, is_write: false }.invoke(body, &[]).0)
            }
            ("invoke", Some(Constant::MethodHandle(handle))) if is_standard => {
                let arguments = self.boxed(body, file, &constant.arguments[1..])?;
                invoke_with_arguments(body, Target::of(classes, body.method.class, &handle), arguments)
            }
            _ => {
                let type_ = type_.map_or(Value::NONE, |type_| body.class_object(type_));
                self.bootstrap(body, constant, type_)?
            }
        };
        Ok(convert(body, value, ANY, &constant.descriptor))
    }

    /// Calls the bootstrap method of a constant or call site whose type is the object `type_`.
    pub(super) fn bootstrap(&mut self, body: &mut BodyBuilder<'_>, site: &Dynamic<'_>, type_: Value) -> Result {
        let lookup = "java/lang/invoke/MethodHandles.lookup()Ljava/lang/invoke/MethodHandles$Lookup;";
        let mut arguments = vec![body.call_jdk(lookup, &[Value::NONE]), body.text(&site.name), type_];
        arguments.extend(self.boxed(body, site.file, &site.arguments)?);
        Ok(invoke_with_arguments(body, Target::of(body.classes, body.method.class, &site.bootstrap), arguments))
    }
}

/// As `MethodHandle.invokeWithArguments`: the trailing arguments of a method of variable arity go into an array.
fn invoke_with_arguments(body: &mut BodyBuilder<'_>, target: Target, mut arguments: Vec<Value>) -> Value {
    let classes = body.classes;
    if let Target::Method(call) = target
        && let method = &classes[call.method]
        && method.is(Flags::VARARGS)
        && let Some((position, last)) = descriptor::parameters(&method.descriptor).enumerate().last()
        && let Some(array) = classes.described(last)
    {
        let takes_receiver = !method.is(Flags::STATIC) && !method.name.starts_with('<');
        let trailing = arguments.split_off(arguments.len().min(position + usize::from(takes_receiver)));
        arguments.push(body.array_holding(array, &trailing));
    }
    let (result, type_) = target.invoke(body, &arguments.into_iter().map(|value| (value, ANY)).collect::<Vec<_>>());
    convert(body, result, type_, ANY)
}
