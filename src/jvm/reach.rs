//! The pre-pass: rapid type analysis, which says what may run and so has to be translated.
//!
//! A virtual call may reach any instantiated subtype of the class that it names. A class with a missing
//! supertype may be a subtype of anything, so it meets every call for which it could have a method.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{ClassId, Classes, MemberId};
use crate::facts::Signature;

/// Where calls meet the classes that may receive them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Receiver {
    /// The class that a call names, and its subtypes.
    Class(ClassId),
    /// The calls of this name, and the classes with a missing supertype that have such a member.
    Named(Box<str>),
    /// The calls that a missing class may answer, and every class with a missing supertype.
    Missing,
}

#[derive(Default)]
struct Meeting {
    instances: Vec<ClassId>,
    calls: Vec<(Signature, MemberId)>,
}

#[derive(Default)]
pub(super) struct Reach {
    /// Reached and not yet translated.
    pub pending: VecDeque<MemberId>,
    /// Dispatch that has not been written yet: the receiver's class, the signature and the target.
    pub new_lookups: Vec<(ClassId, Signature, MemberId)>,
    /// Classes with an initialiser, or a parent with one, that have not been written yet.
    pub new_initialized: Vec<ClassId>,
    /// The instantiated classes, in the order in which they were met.
    pub instances: Vec<ClassId>,
    reached: FxHashSet<MemberId>,
    instantiated: FxHashSet<ClassId>,
    /// Each signature with the classes that its calls name, and once with `None`.
    called: FxHashSet<(Option<ClassId>, Signature)>,
    selected: FxHashSet<(ClassId, Signature)>,
    meetings: FxHashMap<Receiver, Meeting>,
    has_initializer: FxHashMap<ClassId, bool>,
}

impl Reach {
    pub fn is_reached(&self, method: MemberId) -> bool {
        self.reached.contains(&method)
    }

    pub fn method(&mut self, method: MemberId) {
        if self.reached.insert(method) {
            self.pending.push_back(method);
        }
    }

    pub fn instance(&mut self, classes: &Classes, class: ClassId) {
        if !self.instantiated.insert(class) {
            return;
        }
        self.instances.push(class);
        let ancestors = classes.ancestors(class).iter().copied();
        let mut receivers: Vec<_> = ancestors.clone().map(Receiver::Class).collect();
        if classes.missing_ancestor(class).is_some() {
            let members = ancestors.flat_map(|ancestor| &classes[ancestor].members);
            receivers.extend(members.map(|member| Receiver::Named(member.name.clone())).chain([Receiver::Missing]));
        }
        for receiver in receivers {
            let meeting = self.meetings.entry(receiver).or_default();
            meeting.instances.push(class);
            for (signature, resolved) in meeting.calls.clone() {
                self.dispatch(classes, class, signature, resolved);
            }
        }
    }

    pub fn virtual_call(&mut self, classes: &Classes, named: ClassId, signature: Signature, resolved: MemberId) {
        if !self.called.insert((Some(named), signature)) {
            return;
        }
        let mut receivers = vec![Receiver::Class(named)];
        if self.called.insert((None, signature)) {
            let by_name = || Receiver::Named(classes[resolved].name.clone());
            receivers.push(if classes.may_be_answered(resolved) { Receiver::Missing } else { by_name() });
        }
        for receiver in receivers {
            let meeting = self.meetings.entry(receiver).or_default();
            meeting.calls.push((signature, resolved));
            for class in meeting.instances.clone() {
                self.dispatch(classes, class, signature, resolved);
            }
        }
    }

    fn dispatch(&mut self, classes: &Classes, class: ClassId, signature: Signature, resolved: MemberId) {
        if self.selected.insert((class, signature))
            && let Some(target) = classes.select(class, resolved)
        {
            self.new_lookups.push((class, signature, target));
            self.method(target);
        }
    }

    /// Says whether initialising the class may run anything.
    pub fn initialize(&mut self, classes: &Classes, class: ClassId) -> bool {
        *self.has_initializer.entry(class).or_insert_with(|| {
            let runs_code = classes.ancestors(class).iter().any(|&ancestor| classes.initializer(ancestor).is_some());
            self.new_initialized.extend(runs_code.then_some(class));
            runs_code
        })
    }
}
