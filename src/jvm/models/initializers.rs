//! What a class initialiser shows about a `static final` field, without running anything.

use rustc_hash::{FxHashMap, FxHashSet};

use super::synthetic::field_named;
use crate::jvm::bytecode::Instruction;
use crate::jvm::class_file::Constant;
use crate::jvm::classes::{ClassId, Classes, Flags, MemberId};

/// What the only assignment of a field gives it.
enum Assigned {
    EmptyArray,
    /// What a call returns.
    Result {
        /// The string constants of the same statement.
        texts: Vec<String>,
        /// How many of the initialiser's classes have been named by then.
        classes: usize,
    },
    Other,
}

/// The assignments of one class initialiser.
#[derive(Default)]
pub(in crate::jvm) struct Assignments {
    by_field: FxHashMap<String, Assigned>,
    /// The classes that it names, in order.
    classes: Vec<ClassId>,
}

impl Assignments {
    /// Bad code gives none here, and is reported when the initialiser is translated.
    fn read(classes: &Classes, class: ClassId) -> Option<Assignments> {
        let (file, code) = classes.code(classes.initializer(class)?)?;
        let (mut found, mut texts, mut is_named) = (Assignments::default(), Vec::new(), FxHashSet::default());
        for (position, (_, instruction)) in code.instructions.iter().enumerate() {
            match *instruction {
                Instruction::Constant { index, .. } => match file.constant(index).ok()? {
                    Constant::Text(text) => texts.push(text.into_owned()),
                    Constant::Class(name) => {
                        found.classes.extend(Some(classes.named(&name)).filter(|&it| is_named.insert(it)))
                    }
                    _ => {}
                },
                Instruction::Field { field, is_static: true, is_write: true } => {
                    let texts = std::mem::take(&mut texts);
                    let assigned = match &code.instructions[..position] {
                        [.., (_, Instruction::Invoke(..))] => Assigned::Result { texts, classes: found.classes.len() },
                        [.., (_, Instruction::Goto(_)), _, _] => Assigned::Other,
                        [.., (_, Instruction::Integer(0)), (_, Instruction::NewArrayOf(_))] => Assigned::EmptyArray,
                        _ => Assigned::Other,
                    };
                    let entry = found.by_field.entry(file.field(field).ok()?.name.into_owned());
                    entry.and_modify(|earlier| *earlier = Assigned::Other).or_insert(assigned);
                }
                Instruction::Field { is_write: true, .. } => texts.clear(),
                _ => {}
            }
        }
        Some(found)
    }

    fn of(classes: &Classes, field: MemberId) -> Option<(&Assignments, &Assigned)> {
        let class = classes[field].is(Flags::FINAL).then_some(field.class)?;
        let all =
            classes[class].assignments.get_or_init(|| Assignments::read(classes, class).unwrap_or_default().into());
        Some((all, all.by_field.get(&*classes[field].name)?))
    }
}

/// Whether the field holds a new array of length 0.
pub(super) fn holds_empty_array(classes: &Classes, field: MemberId) -> bool {
    matches!(Assignments::of(classes, field), Some((_, Assigned::EmptyArray)))
}

/// The fields that an offset, `VarHandle` or updater may stand for; none if the initialiser does not show it.
///
/// Whatever helper computes the value, the same statement gives it the field's name as a constant. The field's
/// class is the initialiser's own, or one that it names.
pub(super) fn fields_behind(classes: &Classes, handle: MemberId) -> Vec<MemberId> {
    let mut fields = Vec::new();
    if let Some((all, Assigned::Result { texts, classes: named })) = Assignments::of(classes, handle) {
        for name in texts {
            for &owner in all.classes[..*named].iter().chain([&handle.class]) {
                let field = classes.superclasses(owner).find_map(|owner| field_named(classes, owner, name));
                fields.extend(field.filter(|field| !fields.contains(field)));
            }
        }
    }
    fields
}
