//! Every class of the program, loaded on first use by whichever thread asks.
//!
//! Arrays, missing classes and synthetic classes are classes like any other, so a name always has an id.
//! Invariant: ids depend on the threads' timing, so nothing may be named or ordered by them.

mod class;
mod loading;
mod subtyping;

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

pub(super) use noak::AccessFlags as Flags;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) use self::class::{Class, Content, Member, Origin};
use self::subtyping::SubtypeIndex;
pub(super) use self::subtyping::Subtypes;
use super::bytecode::Code;
use super::class_file::ClassFile;
use super::class_path::{Found, Source, left_out};
use super::descriptor;
use super::entries::Container;
use super::resources::Resources;
use crate::error::{Error, Result, Warning};
use crate::facts::{Id, ids};
use crate::groups::{Groups, grouped};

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
    /// For a large class, the positions of its members by the hashes of their names.
    members_by_name: OnceLock<Box<Groups<u64, u32>>>,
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
    /// Why the classes that no code has asked for could not be read.
    unreadable: boxcar::Vec<Error>,
    subtypes: OnceLock<SubtypeIndex>,
    application_subtypes: OnceLock<Subtypes>,
    /// The class path, sorted by name.
    sorted: OnceLock<Vec<ClassId>>,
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

    /// The classes on the class path whose internal names start with `prefix`, unloaded and sorted by name.
    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = ClassId> + use<'a> {
        let sorted = self.sorted.get_or_init(|| {
            let mut sorted: Vec<_> = self.on_class_path.iter().map(|(name, &class)| (&**name, class)).collect();
            sorted.sort_unstable();
            sorted.into_iter().map(|(_, class)| class).collect()
        });
        let rest = &sorted[sorted.partition_point(|&class| self.internal_name(class) < prefix)..];
        rest.iter().copied().take_while(move |&class| self.internal_name(class).starts_with(prefix))
    }

    /// The application and library classes, unloaded, in the order of the class path.
    pub fn outside_jdk(&self) -> impl Iterator<Item = (ClassId, &Source)> {
        (0..self.on_class_path.len()).map(ClassId::new).filter_map(|class| match &self.slots[class.index()].source {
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

    /// Keeps an error for [`Classes::left_out`]. The JVM too minds a damaged class only when it is used.
    pub fn or_leave_out<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.unreadable.push(error)).ok()
    }

    /// A warning for each class that was passed over, in the order in which they were met.
    pub fn left_out(&self) -> impl Iterator<Item = Warning> {
        self.unreadable.iter().map(|(_, error)| left_out(error.clone()))
    }

    /// Fails if a class that was asked for could not be read.
    pub fn check(&self) -> Result<()> {
        self.errors.iter().map(|(_, error)| error).min_by_key(|error| error.to_string()).cloned().map_or(Ok(()), Err)
    }

    pub fn members(&self, class: ClassId) -> impl Iterator<Item = (MemberId, &Member)> {
        self[class].members.iter().zip(0..).map(move |(member, index)| (MemberId { class, index }, member))
    }

    /// The members of that name that the class itself declares, in order.
    pub fn members_named<'a>(&'a self, class: ClassId, name: &'a str) -> impl Iterator<Item = (MemberId, &'a Member)> {
        const MOST_SCANNED: usize = 128;
        let members = &self[class].members;
        let (scanned, indexed) = if members.len() <= MOST_SCANNED {
            (0..members.len() as u32, &[][..])
        } else {
            let hash = |name: &str| FxBuildHasher.hash_one(name);
            let index = || Box::new(grouped(members.iter().map(|member| hash(&member.name)).zip(0..)));
            (0..0, self.slots[class.index()].members_by_name.get_or_init(index).of(&hash(name)))
        };
        let member = move |index: u32| (MemberId { class, index }, &members[index as usize]);
        scanned.chain(indexed.iter().copied()).map(member).filter(move |(_, member)| *member.name == *name)
    }

    pub fn constructors(&self, class: ClassId) -> impl Iterator<Item = MemberId> {
        self.members_named(class, CONSTRUCTOR).map(|(id, _)| id)
    }

    /// The member that the class itself declares.
    pub fn declared(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MemberId> {
        self.members_named(class, name).find(|(_, member)| *member.descriptor == *descriptor).map(|(id, _)| id)
    }

    /// The bytecode of a method that has some and that can be decoded, with its file.
    pub fn code(&self, method: MemberId) -> Option<(&ClassFile, Code<'_>)> {
        let Content::Bytecode(index) = self[method].content else { return None };
        let file = self[method.class].file.as_deref()?;
        Some((file, file.code(index).ok()?))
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
        members_by_name: OnceLock::new(),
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
