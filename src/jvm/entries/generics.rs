//! Declared types with their type arguments, which say what a collection holds.

use crate::jvm::classes::{ClassId, Classes, MemberId, OBJECT};
use crate::jvm::descriptor;

/// Type arguments that lie deeper are left out.
const MAX_DEPTH: usize = 8;

/// A reference type. A wildcard counts as its bound.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Generic {
    /// The erasure.
    pub class: ClassId,
    /// The type arguments, or an array's component.
    pub arguments: Vec<Generic>,
    pub is_variable: bool,
}

impl Generic {
    pub fn plain(classes: &Classes, class: ClassId) -> Generic {
        let component = classes[class].component.map(|component| Generic::plain(classes, component));
        Generic { class, arguments: component.into_iter().collect(), is_variable: false }
    }

    pub fn of_field(classes: &Classes, field: MemberId) -> Option<Generic> {
        let signature = classes.generic_signature(field);
        refine(classes, &classes[field].descriptor, signature.as_deref())
    }

    /// The type of each parameter; `None` for a primitive.
    pub fn of_parameters(classes: &Classes, method: MemberId) -> Vec<Option<Generic>> {
        let erased: Vec<_> = descriptor::parameters(&classes[method].descriptor).collect();
        let signature = classes.generic_signature(method).unwrap_or_default();
        let written: Vec<_> = types(signature.split(['(', ')']).nth(1).unwrap_or_default()).collect();
        // A signature leaves out the parameters that the compiler adds in front.
        let written = |index: usize| written.get((index + written.len()).checked_sub(erased.len())?).copied();
        erased.iter().enumerate().map(|(index, erased)| refine(classes, erased, written(index))).collect()
    }

    pub fn of_result(classes: &Classes, method: MemberId) -> Option<Generic> {
        let signature = classes.generic_signature(method).unwrap_or_default();
        let written = signature.split_once(')').and_then(|(_, rest)| types(rest).next());
        refine(classes, descriptor::result(&classes[method].descriptor), written)
    }

    /// The type arguments that a class and its supertypes give to their supertypes.
    pub fn bound_in(classes: &Classes, class: ClassId) -> Vec<Generic> {
        let signatures = classes.ancestors(class).iter().filter_map(|&ancestor| classes.generic_signature(ancestor));
        let mut bound = Vec::new();
        for signature in signatures {
            let supertypes = types(&signature).filter_map(|supertype| parse(classes, supertype, 0));
            bound.extend(supertypes.flat_map(|supertype| supertype.arguments).filter(|argument| !argument.is_variable));
        }
        bound
    }

    /// The type itself and all the types inside it.
    pub fn parts(&self) -> Vec<&Generic> {
        [self].into_iter().chain(self.arguments.iter().flat_map(Generic::parts)).collect()
    }

    pub fn spell(&self, classes: &Classes) -> String {
        let arguments: Vec<_> = self.arguments.iter().map(|argument| argument.spell(classes)).collect();
        let name = &classes[self.class].name;
        if arguments.is_empty() { name.clone() } else { format!("{name}<{}>", arguments.join(",")) }
    }
}

/// The JVM does not check a signature, so the descriptor decides the erasure.
fn refine(classes: &Classes, descriptor: &str, signature: Option<&str>) -> Option<Generic> {
    let class = classes.described(descriptor)?;
    Some(match signature.and_then(|signature| parse(classes, signature, 0)) {
        Some(generic) if generic.class == class || generic.is_variable => Generic { class, ..generic },
        _ => Generic::plain(classes, class),
    })
}

/// Splits signatures of types that follow each other. A list of type parameters counts as one.
fn types(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let element = rest.trim_start_matches(['[', '+', '-']);
        let first = element.chars().next()?;
        let mut depth = 0;
        let is_last = |c: char| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0 && (c == ';' || first == '<')
        };
        let length = if matches!(first, 'L' | 'T' | '<') { element.find(is_last)? } else { 0 };
        let type_;
        (type_, rest) = rest.split_at_checked(rest.len() - element.len() + length + 1)?;
        Some(type_)
    })
}

fn parse(classes: &Classes, signature: &str, depth: usize) -> Option<Generic> {
    let signature = signature.trim_start_matches(['+', '-']);
    let (kind, rest) = signature.split_at_checked(1).filter(|_| depth < MAX_DEPTH)?;
    match kind {
        "T" | "*" => Some(Generic { is_variable: kind == "T", ..Generic::plain(classes, classes.named(OBJECT)) }),
        "[" => Some(match parse(classes, rest, depth + 1) {
            Some(component) => {
                Generic { class: classes.array_of(component.class), arguments: vec![component], is_variable: false }
            }
            None => Generic::plain(classes, classes.named(signature.get(..2).filter(|_| rest.len() == 1)?)),
        }),
        "L" => {
            let rest = rest.strip_suffix(';')?;
            let (name, arguments) = rest.split_once('<').unwrap_or((rest, ""));
            // `Outer<A>.Inner` is left to the descriptor.
            let arguments = if arguments.is_empty() { "" } else { arguments.strip_suffix('>')? };
            let arguments = types(arguments).filter_map(|argument| parse(classes, argument, depth + 1));
            Some(Generic { class: classes.named(name), arguments: arguments.collect(), is_variable: false })
        }
        _ => None,
    }
}
