//! What a class initialiser shows about a `static final` field, without running anything.

use crate::jvm::bytecode::Instruction;
use crate::jvm::class_file::{ClassFile, Constant};
use crate::jvm::classes::{Classes, Content, Flags, MemberId};

use super::synthetic::field_named;

/// Gives `read` the initialiser's instructions up to the only assignment of the field, without that.
fn before_assignment<T>(
    classes: &Classes,
    field: MemberId,
    read: impl FnOnce(&ClassFile, &[&Instruction]) -> Option<T>,
) -> Option<T> {
    let initializer = classes.initializer(field.class).filter(|_| classes[field].is(Flags::FINAL))?;
    let (Content::Bytecode(index), Some(file)) = (&classes[initializer].content, &classes[field.class].file) else {
        return None;
    };
    let code = file.code(*index).ok()?;
    let instructions: Vec<_> = code.instructions.iter().map(|(_, instruction)| instruction).collect();
    let assigns = |&position: &usize| match *instructions[position] {
        Instruction::Field { field: named, is_static: true, is_write: true } => {
            file.member(named).is_ok_and(|named| *named.name == *classes[field].name)
        }
        _ => false,
    };
    let [only] = (0..instructions.len()).filter(assigns).collect::<Vec<_>>()[..] else { return None };
    read(file, &instructions[..only])
}

/// Whether the field holds a new array of length 0.
pub(super) fn holds_empty_array(classes: &Classes, field: MemberId) -> bool {
    let is_empty = |_: &ClassFile, before: &[&Instruction]| match before {
        [.., Instruction::Goto(_), _, _] => None,
        [.., Instruction::Zero, Instruction::NewArrayOf(_)] => Some(()),
        _ => None,
    };
    before_assignment(classes, field, is_empty).is_some()
}

/// The fields that an offset, `VarHandle` or updater may stand for; none if the initialiser does not show it.
///
/// Whatever helper computes the value, the same statement gives it the field's name as a constant. The field's
/// class is the initialiser's own, or one that it names.
pub(super) fn fields_behind(classes: &Classes, handle: MemberId) -> Vec<MemberId> {
    let find = |file: &ClassFile, before: &[&Instruction]| {
        let Some(Instruction::Invoke(..)) = before.last() else { return None };
        let constant = |instruction: &&Instruction| match **instruction {
            Instruction::Constant { index, .. } => file.constant(index).ok(),
            _ => None,
        };
        let named = before.iter().filter_map(constant).filter_map(|constant| match constant {
            Constant::Class(name) => Some(classes.named(&name)),
            _ => None,
        });
        let owners: Vec<_> = named.chain([handle.class]).collect();
        let is_assignment = |it: &&Instruction| matches!(it, Instruction::Field { is_write: true, .. });
        let mut fields = Vec::new();
        for name in before.rsplit(is_assignment).next()?.iter().filter_map(constant) {
            let Constant::Text(name) = name else { continue };
            for &owner in &owners {
                let field = classes.superclasses(owner).find_map(|owner| field_named(classes, owner, &name));
                fields.extend(field.filter(|field| !fields.contains(field)));
            }
        }
        Some(fields)
    };
    before_assignment(classes, handle, find).unwrap_or_default()
}
