//! Which functions a call through a pointer may run.
//!
//! C allows only functions of the call's type, but programs cast. So types count only as far as the machine tells
//! them apart, and a function that does not fit is still called where `casts` finds a trail from it to the call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::casts::Trails;
use super::ir::{Call, Class};
use super::link;
use super::module::Function;
use super::objects::Emitter;
use crate::facts::{Signature, Type};
use crate::groups::grouped;

/// What a call passes and expects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    arguments: Vec<&'static str>,
    returns: &'static str,
}

/// The shapes of the calls through pointers; `None` is a call by unknown code, which may have any.
#[derive(Default)]
pub struct Shapes {
    ids: FxHashMap<Option<Shape>, (Signature, Type)>,
}

fn register(class: Class) -> &'static str {
    match class {
        Class::Pointer | Class::Word => "word",
        Class::Byte | Class::Narrow => "int",
        Class::Double | Class::Float => "float",
        Class::Void => "void",
    }
}

impl Shape {
    pub fn of(call: &Call) -> Shape {
        Shape {
            arguments: call.arguments.iter().map(|it| register(it.class)).collect(),
            returns: register(call.returns),
        }
    }

    /// Whether the call passes each parameter in its kind of register, and gets the result that it expects, if any.
    fn fits(&self, function: &Function) -> bool {
        let mut pairs = function.parameters.iter().zip(&self.arguments);
        self.works_with(function)
            && (function.is_variadic || function.parameters.len() == self.arguments.len())
            && pairs.all(|(formal, &argument)| register(formal.class) == argument)
    }

    /// A function does not mind spare arguments.
    fn supplies(&self, function: &Function) -> bool {
        function.parameters.len() <= self.arguments.len()
    }

    fn works_with(&self, function: &Function) -> bool {
        self.supplies(function) && ["void", register(function.returns)].contains(&self.returns)
    }
}

impl Shapes {
    /// The signature of a call of this shape, and the type of the objects that it may call.
    pub fn id(&mut self, shape: Option<Shape>, emitter: &mut Emitter) -> (Signature, Type) {
        *self.ids.entry(shape).or_insert_with_key(|shape| {
            let name = shape
                .as_ref()
                .map_or("(*)(...)".into(), |it| format!("{} (*)({})", it.returns, it.arguments.join(", ")));
            let names = &mut emitter.facts.names;
            let ids = (names.signatures.intern(&name), names.types.intern(&name));
            emitter.facts.subtype.push((ids.1, emitter.kinds.object));
            ids
        })
    }

    /// Says which of the shapes each function fits. Unknown code fits all.
    pub fn emit(&self, emitter: &mut Emitter) {
        let mut shapes: Vec<_> = self.ids.iter().collect();
        shapes.sort_unstable_by_key(|(_, ids)| **ids);
        let callees = emitter.prepared.address_taken.iter().copied().chain([link::unknown()]);
        let callees: Vec<_> = callees.filter_map(|symbol| Some((symbol, emitter.existing_heap(symbol)?))).collect();
        let heaps: FxHashSet<_> = callees.iter().map(|&(_, heap)| heap).collect();
        let trails = Trails::new(&emitter.facts, &emitter.members, |heap| heaps.contains(&heap));
        let pointers = grouped(emitter.facts.vcall.iter().map(|&(base, signature, ..)| (signature, base)));
        let origins: Vec<_> = shapes.iter().map(|(_, (signature, _))| trails.origins(pointers.of(signature))).collect();

        for (symbol, heap) in callees {
            let function = emitter.linked.symbols[symbol].function();
            let (ty, method) =
                (emitter.callable_type(symbol), emitter.method(function.map_or(link::external(), |_| symbol)));
            let facts = &mut emitter.facts;
            facts.subtype.push((ty, emitter.kinds.object));
            facts.component_type.extend(function.map(|_| (ty, emitter.kinds.nothing)));
            // A table of all kinds of functions casts each back to its own type, and the trail then shows that call.
            let is_cast_back = shapes.iter().zip(&origins).any(|((shape, _), origins)| {
                origins.through_members.contains(&heap)
                    && shape.as_ref().zip(function).is_some_and(|(it, f)| it.fits(f))
            });
            for (&(shape, &(signature, callable)), origins) in shapes.iter().zip(&origins) {
                let is_callable = match (shape, function) {
                    (Some(shape), Some(function)) => {
                        shape.fits(function)
                            || origins.passed.contains(&heap)
                            || (origins.through_memory.contains(&heap) && shape.works_with(function))
                            || (origins.closely_followed.contains(&heap) && shape.supplies(function))
                            || (origins.through_members.contains(&heap) && !is_cast_back && shape.supplies(function))
                    }
                    _ => shape.is_some() || function.is_some(),
                };
                if is_callable {
                    facts.subtype.push((ty, callable));
                    facts.lookup.push((ty, signature, method));
                }
            }
        }
    }
}
