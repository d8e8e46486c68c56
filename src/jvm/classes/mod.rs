//! Every class of the program, loaded on first use by whichever thread asks.
//!
//! Arrays, missing classes and synthetic classes are classes like any other, so a name always has an id.
//! Invariant: ids depend on the threads' timing, so nothing may be named or ordered by them.

mod class;
mod loading;
mod subtyping;

use std::collections::hash_map::Entry;
use std::ops::Index;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

pub(super) use noak::AccessFlags as Flags;
use rustc_hash::FxHashMap;

pub(super) use self::class::{Class, Content, Member, Origin};
use self::subtyping::SubtypeIndex;
use super::class_path::{Found, Source};
use super::descriptor;
use super::entries::Container;
use super::resources::Resources;
use crate::error::{Error, Result};
use crate::facts::{Id, ids};

pub(super) const OBJECT: &str = "java/lang/Object";
pub(super) const STRING: &str = "java/lang/String";
pub(super) const CONSTRUCTOR: &str = "<init>";

ids! {
    /// A class, interface or array type.
    ClassId;
}

/// A field or method.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct MemberId {
    pub class: ClassId,
    /// A position among the class's members or, from `FIRST_ABSENT`, among the absent ones.
    index: u32,
}

/// Beyond the most fields and methods that a class file can hold.
const FIRST_ABSENT: u32 = 1 << 17;

impl MemberId {
    /// Whether code names this member although no class that we have declares it.
    pub fn is_absent(self) -> bool {
        self.index >= FIRST_ABSENT
    }

    /// Its position in [`Class::members`].
    pub fn position(self) -> usize {
        self.index as usize
    }
}

struct Slot {
    name: Arc<str>,
    source: Option<(Origin, Source)>,
    class: OnceLock<Box<Class>>,
    ancestors: OnceLock<Box<[ClassId]>>,
    missing_ancestor: OnceLock<Option<ClassId>>,
}

#[derive(Default)]
pub(super) struct Classes {
    slots: boxcar::Vec<Slot>,
    /// Never changes, so that the common look-up takes no lock.
    on_class_path: FxHashMap<Arc<str>, ClassId>,
    others: RwLock<FxHashMap<Arc<str>, ClassId>>,
    absent_members: boxcar::Vec<Member>,
    absent_ids: Mutex<FxHashMap<(ClassId, String, String), MemberId>>,
    /// Why classes could not be loaded; until `check` is called they count as missing.
    errors: boxcar::Vec<Error>,
    subtypes: OnceLock<SubtypeIndex>,
    pub application: Vec<ClassId>,
    /// The classes of the inputs that the JDK's hide.
    pub hidden_by_jdk: Vec<Arc<str>>,
    pub resources: Resources,
    /// Set when the entries are chosen, if there is one.
    pub container: OnceLock<Container>,
}

impl Classes {
    /// Of several classes with one name, the first counts.
    pub fn new(class_path: Vec<Found>, resources: Resources) -> Classes {
        let mut classes = Classes { resources, ..Classes::default() };
        classes.on_class_path.reserve(class_path.len());
        for Found { name, origin, source } in class_path {
            match classes.on_class_path.entry(name.clone()) {
                Entry::Vacant(vacant) => {
                    let id = *vacant.insert(push_slot(&classes.slots, name, Some((origin, source))));
                    classes.application.extend((origin == Origin::Application).then_some(id));
                }
                Entry::Occupied(first) => {
                    let first_is_jdk = matches!(classes.slots[first.get().index()].source, Some((Origin::Jdk, _)));
                    classes.hidden_by_jdk.extend((origin == Origin::Application && first_is_jdk).then_some(name));
                }
            }
        }
        classes
    }

    /// The class with an internal name, such as `a/B` or `[La/B;`. It is not loaded yet.
    pub fn named(&self, name: &str) -> ClassId {
        let other = || self.others.read().unwrap_or_else(PoisonError::into_inner).get(name).copied();
        self.on_class_path.get(name).copied().or_else(other).unwrap_or_else(|| {
            let mut others = self.others.write().unwrap_or_else(PoisonError::into_inner);
            *others.entry(name.into()).or_insert_with_key(|name| push_slot(&self.slots, name.clone(), None))
        })
    }

    /// The class on the class path with that internal name. Unlike [`Classes::named`], it keeps no other name.
    pub fn find(&self, name: &str) -> Option<ClassId> {
        self.on_class_path.get(name).copied()
    }

    /// Whether the class path has a class with that internal name.
    pub fn exists(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Such as `a/B`. This loads nothing.
    pub fn internal_name(&self, class: ClassId) -> &str {
        &self.slots[class.index()].name
    }

    /// Where on the class path the class was found. This loads nothing.
    pub fn origin(&self, class: ClassId) -> Origin {
        self.slots[class.index()].source.as_ref().map_or(Origin::Missing, |&(origin, _)| origin)
    }

    /// Every class on the class path, unloaded, in its order.
    pub fn on_class_path(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.on_class_path.len()).map(ClassId::new)
    }

    /// The application and library classes, unloaded, in the order of the class path.
    pub fn outside_jdk(&self) -> impl Iterator<Item = (ClassId, &Source)> {
        self.on_class_path().filter_map(|class| match &self.slots[class.index()].source {
            Some((Origin::Application | Origin::Library, source)) => Some((class, source)),
            _ => None,
        })
    }

    /// The class that a reference type's descriptor names.
    pub fn described(&self, descriptor: &str) -> Option<ClassId> {
        descriptor::class_name(descriptor).map(|name| self.named(name))
    }

    /// Adds a synthetic class, unless it has been added before. No class file may have its name.
    pub fn define(&self, name: &str, class: impl FnOnce() -> Class) -> ClassId {
        let id = self.named(name);
        self.slots[id.index()].class.get_or_init(|| Box::new(class()));
        id
    }

    pub fn array_of(&self, component: ClassId) -> ClassId {
        self.named(&descriptor::array_of(&self.slots[component.index()].name))
    }

    /// Keeps an error for [`Classes::check`].
    pub fn or_report<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    /// Fails if a class that was asked for could not be read.
    pub fn check(&self) -> Result<()> {
        self.errors.iter().map(|(_, error)| error).min_by_key(|error| error.to_string()).cloned().map_or(Ok(()), Err)
    }

    pub fn members(&self, class: ClassId) -> impl Iterator<Item = (MemberId, &Member)> {
        self[class].members.iter().zip(0..).map(move |(member, index)| (MemberId { class, index }, member))
    }

    /// The member that the class itself declares.
    pub fn declared(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MemberId> {
        self.members(class)
            .find(|(_, member)| *member.name == *name && *member.descriptor == *descriptor)
            .map(|(id, _)| id)
    }

    /// Stands for a member that was not found.
    pub fn absent(&self, class: ClassId, name: &str, descriptor: &str) -> MemberId {
        let mut ids = self.absent_ids.lock().unwrap_or_else(PoisonError::into_inner);
        *ids.entry((class, name.to_owned(), descriptor.to_owned())).or_insert_with(|| {
            let member = Member::new(name, descriptor, Flags::PUBLIC | Flags::ABSTRACT, Content::None);
            MemberId { class, index: FIRST_ABSENT + self.absent_members.push(member) as u32 }
        })
    }

    /// `<a.B: void put(int)>` or `<a.B: a.C item>`.
    pub fn spell(&self, id: MemberId) -> String {
        let mut spelled = String::with_capacity(128);
        spelled.extend(["<", &self[id.class].name, ": "]);
        descriptor::spell_member(&self[id].name, &self[id].descriptor, &mut spelled);
        spelled + ">"
    }

    /// The method that [`Classes::spell`] gives this name.
    pub fn method_spelled(&self, spelled: &str) -> Option<MemberId> {
        let (class, signature) = spelled.strip_prefix('<')?.strip_suffix('>')?.split_once(": ")?;
        let (name, descriptor) = descriptor::unspell_signature(signature)?;
        self.declared(self.named(&descriptor::unspell_class(class)), name, &descriptor)
    }
}

fn push_slot(slots: &boxcar::Vec<Slot>, name: Arc<str>, source: Option<(Origin, Source)>) -> ClassId {
    ClassId::new(slots.push(Slot {
        name,
        source,
        class: OnceLock::new(),
        ancestors: OnceLock::new(),
        missing_ancestor: OnceLock::new(),
    }))
}

impl Index<ClassId> for Classes {
    type Output = Class;
    fn index(&self, id: ClassId) -> &Class {
        let slot = &self.slots[id.index()];
        slot.class.get_or_init(|| Box::new(self.load(slot)))
    }
}

impl Index<MemberId> for Classes {
    type Output = Member;
    fn index(&self, id: MemberId) -> &Member {
        match id.index.checked_sub(FIRST_ABSENT) {
            Some(absent) => &self.absent_members[absent as usize],
            None => &self[id.class].members[id.index as usize],
        }
    }
}
