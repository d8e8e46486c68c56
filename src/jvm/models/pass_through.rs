//! Library methods that hand back the object they were given, such as `Objects.requireNonNull`.
//!
//! Thousands of calls share each of them, so their real result would hold the arguments of all.

use rustc_hash::FxHashSet;

use super::synthetic::ANY;
use crate::jvm::body::Call;
use crate::jvm::bytecode::{Instruction, Invoke, Pc, Slot};
use crate::jvm::classes::{Classes, Flags, MemberId};
use crate::jvm::descriptor;

/// The position among the call's inputs of the argument that it always returns, if it has only one possible target.
pub(super) fn returned_input(classes: &Classes, call: Call) -> Option<usize> {
    let method = &classes[call.method];
    let has_one_target =
        call.kind != Invoke::Virtual || method.is(Flags::FINAL) || classes[call.method.class].is(Flags::FINAL);
    // A method on a narrower type mixes little, and may be one that taint rules name.
    if !has_one_target || !method.descriptor.ends_with(ANY) || descriptor::result(&method.descriptor) != ANY {
        return None;
    }
    let returned = usize::from((*method.returned_slot.get_or_init(|| returned_slot(classes, call.method)))?);
    let mut slot = usize::from(!method.is(Flags::STATIC));
    for (index, parameter) in descriptor::parameters(&method.descriptor).enumerate() {
        if slot == returned {
            return Some(index + 1);
        }
        slot += descriptor::slots(parameter);
    }
    None
}

/// The local that every `return` of the method reads, if nothing assigns to it.
fn returned_slot(classes: &Classes, method: MemberId) -> Option<Slot> {
    let (_, code) = classes.code(method)?;
    let jumps = code.instructions.iter().flat_map(|(_, instruction)| instruction.exits().0).copied();
    let targets: FxHashSet<Pc> = jumps.chain(code.handlers.iter().map(|(_, handler)| handler.target)).collect();
    let mut returned = None;
    for pair in code.instructions.windows(2) {
        match *pair {
            [(_, Instruction::Load(slot)), (pc, Instruction::ReturnReference)]
                if *returned.get_or_insert(slot) == slot && !targets.contains(&pc) => {}
            [_, (_, Instruction::ReturnReference)] => return None,
            _ => {}
        }
    }
    returned.filter(|&slot| !code.instructions.iter().any(|it| matches!(it.1, Instruction::Store(to) if to == slot)))
}
