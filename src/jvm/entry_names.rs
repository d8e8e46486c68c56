//! Finds the classes and methods that the user names as entries, in full or in any unambiguous short form.

use super::classes::{CONSTRUCTOR, ClassId, Classes, Flags, MemberId, Origin};
use super::descriptor;
use crate::error::{Error, Result};

const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";
/// The class files of Java 21, which first ran other mains than `public static void main(String[])`.
const FIRST_VERSION_WITH_INSTANCE_MAINS: u16 = 65;
const CANDIDATES_SHOWN: usize = 10;

/// Whether `typed` is `full` without some of its packages and outer classes. A `$` may be typed as a dot.
fn abbreviates(typed: &str, full: &str) -> bool {
    let dotted = |name: &str| name.replace(['$', '/'], ".");
    dotted(full).strip_suffix(&dotted(typed)).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The class of exactly that name, wherever it is, or else the application's that it abbreviates.
fn classes_named(classes: &Classes, typed: &str) -> Vec<ClassId> {
    let exact = classes.named(&descriptor::unspell_class(typed));
    if classes[exact].origin != Origin::Missing {
        return vec![exact];
    }
    classes.application.iter().copied().filter(|&class| abbreviates(typed, &classes[class].name)).collect()
}

/// The `main`, declared or inherited, that the launcher of Java 25 runs for the class.
pub(super) fn launched_method(classes: &Classes, class: ClassId) -> Option<MemberId> {
    let mut candidates =
        [WITH_ARGUMENTS, "()V"].into_iter().map(|descriptor| classes.resolve_method(class, "main", descriptor));
    let main = candidates.find(|&main| !classes[main].is(Flags::PRIVATE | Flags::ABSTRACT))?;
    let constructor = classes.declared(class, CONSTRUCTOR, "()V").filter(|&it| !classes[it].is(Flags::PRIVATE));
    (classes[main].is(Flags::STATIC) || classes[class].is_concrete() && constructor.is_some()).then_some(main)
}

/// Whether the class is meant to be launched. In an older class, another kind of `main` is just a method.
pub(super) fn is_evident_main(classes: &Classes, class: ClassId) -> bool {
    let has_main = |&owner: &ClassId| classes.members_named(owner, "main").next().is_some();
    let is_recent =
        || classes[class].file.as_ref().is_some_and(|it| it.major_version() >= FIRST_VERSION_WITH_INSTANCE_MAINS);
    classes.ancestors(class).iter().any(has_main)
        && launched_method(classes, class).is_some_and(|main| match classes[main].is(Flags::STATIC) {
            true => main.class == class && (*classes[main].descriptor == *WITH_ARGUMENTS || is_recent()),
            false => is_recent(),
        })
}

pub(super) fn main_class_named(classes: &Classes, typed: &str) -> Result<ClassId> {
    let runnable = |all: &[ClassId]| {
        let runnable = all.iter().filter(|&&class| launched_method(classes, class).is_some());
        runnable.map(|&class| (class, classes[class].name.clone())).collect()
    };
    only_match("class with a `main`", typed, runnable(&classes_named(classes, typed)), || {
        runnable(&classes.application)
    })
}

/// Takes `<a.B: void m(int)>`, `a.B.m(int)`, `B.m` or `m`.
pub(super) fn method_named(classes: &Classes, typed: &str) -> Result<MemberId> {
    let typed = &*without_type_arguments(typed);
    if let Some(method) = classes.method_spelled(typed).filter(|&method| classes[method].is_concrete_method()) {
        return Ok(method);
    }
    let (path, parameters) = match typed.split_once('(') {
        Some((path, rest)) => (path, Some(rest.trim_end_matches([')', '>']))),
        None => (typed, None),
    };
    let (class, name) = match path.strip_prefix('<').and_then(|path| path.split_once(':')) {
        Some((class, rest)) => (Some(class), rest.rsplit(' ').next().unwrap_or(rest)),
        None => path.rsplit_once('.').map_or((None, path), |(class, name)| (Some(class), name)),
    };
    let methods_of = |owners: &[ClassId]| -> Vec<_> {
        let members = owners.iter().flat_map(|&class| classes.members(class));
        members.filter(|(_, member)| member.is_concrete_method()).map(|(id, _)| (id, classes.spell(id))).collect()
    };
    let mut matches =
        methods_of(&class.map_or_else(|| classes.application.clone(), |class| classes_named(classes, class)));
    matches.retain(|(id, spelled)| *classes[*id].name == *name && parameters.is_none_or(|typed| takes(spelled, typed)));
    // A bridge only forwards to the method that the user means.
    if matches.iter().any(|&(id, _)| !classes[id].is(Flags::BRIDGE)) {
        matches.retain(|&(id, _)| !classes[id].is(Flags::BRIDGE));
    }
    only_match("method", typed, matches, || methods_of(&classes.application))
}

/// Drops each `<…>` that follows a name, and spells `...` as an array.
fn without_type_arguments(typed: &str) -> String {
    let (mut plain, mut depth) = (String::new(), 0);
    for c in typed.chars() {
        match c {
            '<' if depth > 0 || plain.ends_with(char::is_alphanumeric) => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ => plain.extend((depth == 0).then_some(c)),
        }
    }
    plain.replace("...", "[]")
}

fn takes(spelled: &str, typed: &str) -> bool {
    let declared = spelled.rsplit_once('(').map_or("", |(_, rest)| rest.trim_end_matches(")>"));
    declared.split(',').count() == typed.split(',').count()
        && declared.split(',').zip(typed.split(',')).all(|(declared, typed)| abbreviates(typed.trim(), declared))
}

type Named<T> = Vec<(T, String)>;

fn only_match<T: Copy>(kind: &str, typed: &str, matches: Named<T>, all: impl FnOnce() -> Named<T>) -> Result<T> {
    let (problem, mut candidates) = match matches[..] {
        [(only, _)] => return Ok(only),
        [] => (format!("`{typed}` names no {kind}"), all()),
        _ => (format!("`{typed}` names more than one {kind}"), matches),
    };
    if candidates.is_empty() {
        return Err(
            Error::new(problem).help("the inputs have none; use `--entry` or `--library`, or add the jar that has it")
        );
    }
    candidates.sort_by_cached_key(|(_, name)| std::cmp::Reverse(strsim::sorensen_dice(typed, name).to_bits()));
    let shown: String = candidates.iter().take(CANDIDATES_SHOWN).flat_map(|(_, name)| ["\n      ", name]).collect();
    let more = candidates.len().saturating_sub(CANDIDATES_SHOWN);
    let more = if more == 0 { String::new() } else { format!("\n      and {more} more") };
    Err(Error::new(problem).help(format!("name one of these:{shown}{more}")))
}
