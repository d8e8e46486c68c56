//! Resolution, selection and initialisation order. Section numbers are those of the JVM specification.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::classes::{CONSTRUCTOR, ClassId, Classes, Flags, MemberId};

impl Classes {
    /// The field that a reference to `class.name` means (§5.4.3.2).
    pub fn resolve_field(&self, class: ClassId, name: &str, descriptor: &str) -> MemberId {
        let declared = |&class: &ClassId| self.declared(class, name, descriptor);
        let found = self.superclasses(class).find_map(|class| {
            let interfaces = self[class].interfaces.iter().flat_map(|&interface| self.ancestors(interface));
            [class].iter().chain(interfaces).find_map(declared)
        });
        found.unwrap_or_else(|| self.unresolved(class, name, descriptor))
    }

    /// The method that a reference to `class.name` means (§5.4.3.3 and §5.4.3.4).
    pub fn resolve_method(&self, class: ClassId, name: &str, descriptor: &str) -> MemberId {
        if name == CONSTRUCTOR {
            return self.declared(class, name, descriptor).unwrap_or_else(|| self.absent(class, name, descriptor));
        }
        let is_interface = self[class].is(Flags::INTERFACE);
        let in_superclass = self.superclasses(class).find_map(|owner| {
            let method = self.declared(owner, name, descriptor).or_else(|| self.signature_polymorphic(owner, name))?;
            // An interface sees only the public methods of `Object`.
            (owner == class || !is_interface || self[method].is(Flags::PUBLIC)).then_some(method)
        });
        let in_interface = || {
            let candidates = self.maximally_specific(class, name, descriptor);
            self.only_concrete(&candidates).or(candidates.first().copied())
        };
        in_superclass.or_else(in_interface).unwrap_or_else(|| self.unresolved(class, name, descriptor))
    }

    /// The method that `invokespecial class.name` runs from inside `caller`.
    pub fn resolve_special(&self, caller: ClassId, class: ClassId, name: &str, descriptor: &str) -> MemberId {
        let names_a_superclass = name != CONSTRUCTOR
            && !self[class].is(Flags::INTERFACE)
            && self.superclasses(caller).skip(1).any(|superclass| superclass == class);
        let start = self[caller].superclass.filter(|_| names_a_superclass).unwrap_or(class);
        self.resolve_method(start, name, descriptor)
    }

    /// Puts the member in the missing supertype, if any, so that references through its subclasses agree.
    fn unresolved(&self, class: ClassId, name: &str, descriptor: &str) -> MemberId {
        self.absent(self.missing_ancestor(class).unwrap_or(class), name, descriptor)
    }

    fn signature_polymorphic(&self, class: ClassId, name: &str) -> Option<MemberId> {
        let mut named = self.declares_polymorphic_methods(class).then(|| self.members_named(class, name))?;
        named.find(|&(id, _)| self.is_signature_polymorphic(id)).map(|(id, _)| id)
    }

    fn declares_polymorphic_methods(&self, class: ClassId) -> bool {
        matches!(&*self[class].name, "java.lang.invoke.MethodHandle" | "java.lang.invoke.VarHandle")
    }

    /// Whether calls to the method may have any descriptor (§2.9.3).
    pub fn is_signature_polymorphic(&self, method: MemberId) -> bool {
        self[method].flags.contains(Flags::NATIVE | Flags::VARARGS) && self.declares_polymorphic_methods(method.class)
    }

    /// The package from which alone `method` can be overridden directly, if it has package access.
    pub fn confining_package(&self, method: MemberId) -> Option<&str> {
        (!self[method].is(Flags::PUBLIC | Flags::PROTECTED)).then(|| self[method.class].package())
    }

    /// The method that a virtual call of `resolved` runs on an instance of `receiver` (§5.4.6).
    ///
    /// An abstract method is selected only where it hides a concrete one. That call cannot run either, but
    /// leaving it without a target would let the receiver inherit the hidden method.
    pub fn select(&self, receiver: ClassId, resolved: MemberId) -> Option<MemberId> {
        let (name, descriptor) = (&*self[resolved].name, &*self[resolved].descriptor);
        let mut overriders: SmallVec<MemberId, 4> =
            self.superclasses(receiver).filter_map(|class| self.overridable(class, name, descriptor)).collect();
        overriders.reverse();
        if let Some(package) = self.confining_package(resolved) {
            // Other packages can override only beneath an overrider that widens the access (§5.4.5).
            let mut is_widened = false;
            overriders.retain_mut(|&mut method| {
                let overrides = is_widened || self[method.class].package() == package;
                is_widened |= overrides && self.confining_package(method).is_none();
                overrides
            });
        }
        match overriders.last() {
            Some(&lowest) => overriders.iter().any(|&method| !self[method].is(Flags::ABSTRACT)).then_some(lowest),
            None => self
                .only_concrete(&self.maximally_specific(receiver, name, descriptor))
                .or_else(|| self.answering_method(receiver, resolved)),
        }
    }

    fn overridable(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MemberId> {
        self.declared(class, name, descriptor).filter(|&method| !self[method].is(Flags::PRIVATE | Flags::STATIC))
    }

    fn maximally_specific(&self, class: ClassId, name: &str, descriptor: &str) -> Vec<MemberId> {
        let interfaces = self.ancestors(class).iter().filter(|&&ancestor| self[ancestor].is(Flags::INTERFACE));
        let mut all: Vec<_> =
            interfaces.filter_map(|&interface| self.overridable(interface, name, descriptor)).collect();
        let mut overridden = FxHashSet::<ClassId>::default();
        for method in all.iter().filter(|_| all.len() > 1) {
            if !overridden.contains(&method.class) {
                overridden.extend(&self.ancestors(method.class)[1..]);
            }
        }
        all.retain(|method| !overridden.contains(&method.class));
        all
    }

    fn only_concrete(&self, methods: &[MemberId]) -> Option<MemberId> {
        let mut concrete = methods.iter().copied().filter(|&method| !self[method].is(Flags::ABSTRACT));
        concrete.next().filter(|_| concrete.next().is_none())
    }

    pub fn initializer(&self, class: ClassId) -> Option<MemberId> {
        self.declared(class, "<clinit>", "()V")
    }

    /// What is initialised before a class: its superclass, and its interfaces with default methods (§5.5).
    pub fn initialized_first(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let has_defaults = |&interface: &ClassId| {
            self[interface].is(Flags::INTERFACE)
                && self[interface].members.iter().any(|member| member.is_concrete_method() && !member.is(Flags::STATIC))
        };
        let interfaces = self[class].interfaces.iter().flat_map(|&interface| self.ancestors(interface));
        let parents = self[class].superclass.into_iter().chain(interfaces.copied().filter(has_defaults));
        parents.take_while(move |_| !self[class].is(Flags::INTERFACE))
    }
}
