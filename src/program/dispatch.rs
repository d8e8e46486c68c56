//! Lookup: which methods a virtual call runs, with inheritance and the defaults for absent rows.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hierarchy::{Hierarchy, Subtyping};
use crate::facts::{Facts, IdVec, Method, Signature, Type};
use crate::walk::reach;

pub type Targets = SmallVec<Method, 2>;

/// What a call asks for: a signature of the facts, on a receiver of a declared type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Selector {
    signature: Signature,
    receiver: Option<Type>,
}

/// The solver's signatures are selectors, numbered afresh.
pub struct Dispatch {
    selectors: IdVec<Signature, Selector>,
    ids: FxHashMap<Selector, Signature>,
    /// For each signature of the facts, sorted by type.
    definitions: IdVec<Signature, Vec<(Definer, Method)>>,
    known: RefCell<IdVec<Signature, FxHashMap<Type, Targets>>>,
    /// What some types of a very deep hierarchy inherit, so that each of their heirs need not walk it all.
    on_long_walks: RefCell<FxHashMap<(Signature, Type), Targets>>,
    /// Whether some receiver may have fitted the call without having a method for it.
    may_have_failed: IdVec<Signature, Cell<bool>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Definer {
    EveryType,
    Type(Type),
    /// A class that only a method's name mentions, so that no object is known to be of it.
    Unnamed,
}

impl Dispatch {
    pub fn new(facts: &Facts) -> Dispatch {
        let mut definitions = IdVec::filled(Vec::new(), facts.names.signatures.len());
        for &(ty, signature, method) in &facts.lookup {
            definitions[signature].push((Definer::Type(ty), method));
        }
        if facts.lookup.is_empty() && !facts.vcall.is_empty() {
            for method in facts.names.methods.ids() {
                for (class, signature) in readings(&facts.names[method]) {
                    let Some(signature) = facts.names.signatures.find(signature) else { continue };
                    let named = |class| facts.names.types.find(class).map_or(Definer::Unnamed, Definer::Type);
                    definitions[signature].push((class.map_or(Definer::EveryType, named), method));
                }
            }
        }
        facts.names.signatures.ids().for_each(|signature| definitions[signature].sort_unstable());
        Dispatch {
            selectors: IdVec::default(),
            ids: FxHashMap::default(),
            definitions,
            known: RefCell::default(),
            on_long_walks: RefCell::default(),
            may_have_failed: IdVec::default(),
        }
    }

    pub fn selector(&mut self, signature: Signature, receiver: Option<Type>) -> Signature {
        let selector = Selector { signature, receiver };
        *self.ids.entry(selector).or_insert_with(|| {
            self.may_have_failed.push(Cell::new(false));
            self.selectors.push(selector)
        })
    }

    /// The signature of the facts behind a selector.
    pub fn signature(&self, selector: Signature) -> Signature {
        self.selectors[selector].signature
    }

    #[inline]
    pub fn lookup(&self, hierarchy: &Hierarchy, ty: Type, selector: Signature) -> Targets {
        let mut known = self.known.borrow_mut();
        let known = known.grow_to(selector);
        if let Some(targets) = known.get(&ty) {
            return targets.clone();
        }
        // Under unification most receivers have nothing to do with the call, so only successes are remembered.
        let targets = self.resolve(hierarchy, ty, selector);
        match &targets {
            Some(targets) if targets.is_empty() => self.may_have_failed[selector].set(true),
            Some(targets) => drop(known.insert(ty, targets.clone())),
            None => {}
        }
        targets.unwrap_or_default()
    }

    /// The targets for an object of type `ty`, or `None` if it cannot be the call's receiver.
    fn resolve(&self, hierarchy: &Hierarchy, ty: Type, selector: Signature) -> Option<Targets> {
        let Selector { signature, receiver } = self.selectors[selector];
        if receiver.is_some_and(|declared| hierarchy.is_subtype(ty, declared) == Subtyping::No) {
            return None;
        }
        let mut targets: Targets = self.defined_by(signature, Definer::EveryType).collect();
        if ty == hierarchy.untyped {
            targets.extend(self.definitions[signature].iter().map(|&(_, method)| method));
        } else {
            targets.extend(self.inherited(hierarchy, ty, signature));
        }
        targets.sort_unstable();
        targets.dedup();
        Some(targets)
    }

    fn defined_by(&self, signature: Signature, definer: Definer) -> impl Iterator<Item = Method> {
        let all = &self.definitions[signature];
        let start = all.partition_point(|&(other, _)| other < definer);
        all[start..].iter().take_while(move |(other, _)| *other == definer).map(|&(_, method)| method)
    }

    /// The type's own definitions, or else those of its supertypes that are not overridden on the way.
    fn inherited(&self, hierarchy: &Hierarchy, ty: Type, signature: Signature) -> Targets {
        const LONG_WALK: usize = 64;
        let mut targets: Targets = self.defined_by(signature, Definer::Type(ty)).collect();
        if !targets.is_empty() {
            return targets;
        }
        let mut remembered = self.on_long_walks.borrow_mut();
        let (mut is_straight, mut straight) = (true, 0);
        let walk = reach([ty], |ty| {
            let before = targets.len();
            let known = remembered.get(&(signature, ty));
            targets.extend(self.defined_by(signature, Definer::Type(ty)).chain(known.into_iter().flatten().copied()));
            let next = if targets.len() > before || known.is_some() { &[] } else { hierarchy.supers(ty) };
            is_straight &= next.len() == 1;
            straight += usize::from(is_straight);
            next.iter().copied()
        });
        // The types before the first fork all inherit the same.
        if straight > LONG_WALK {
            remembered.extend(walk[..straight].iter().map(|&ty| ((signature, ty), targets.clone())));
        }
        targets
    }

    /// The types that may have a method for `selector`, unless they are more than `limit`.
    fn definers_and_heirs(&self, hierarchy: &Hierarchy, selector: Signature, limit: usize) -> Option<Vec<Type>> {
        let mut types = vec![hierarchy.untyped];
        for same_definer in self.definitions[self.signature(selector)].chunk_by(|a, b| a.0 == b.0) {
            match same_definer[0].0 {
                Definer::EveryType => types.extend(hierarchy.types().take(limit)),
                Definer::Type(ty) => types.extend(hierarchy.descendants(ty).iter().take(limit)),
                Definer::Unnamed => {}
            }
            if types.len() > limit {
                return None;
            }
        }
        types.sort_unstable();
        types.dedup();
        Some(types)
    }

    /// The same, for a caller that has more types than `limit` and will not ask about the others.
    pub fn only_receivers(&self, hierarchy: &Hierarchy, selector: Signature, limit: usize) -> Option<Vec<Type>> {
        self.definers_and_heirs(hierarchy, selector, limit).inspect(|_| self.may_have_failed[selector].set(true))
    }

    /// Every type that has a method for `selector`, with that method.
    pub fn candidates(&self, hierarchy: &Hierarchy, selector: Signature) -> Vec<(Type, Method)> {
        let targets = |ty| self.resolve(hierarchy, ty, selector).into_iter().flatten().map(move |target| (ty, target));
        self.definers_and_heirs(hierarchy, selector, usize::MAX).into_iter().flatten().flat_map(targets).collect()
    }

    /// Whether `ty` fits the call but has no method for it. A type with a missing supertype passes for any declared
    /// type, so it counts only where it is known to be one.
    pub fn lacks_method(&self, hierarchy: &Hierarchy, ty: Type, selector: Signature) -> bool {
        self.selectors[selector].receiver.is_none_or(|declared| hierarchy.is_subtype(ty, declared) == Subtyping::Yes)
            && self.resolve(hierarchy, ty, selector).is_some_and(|targets| targets.is_empty())
    }

    /// False if every receiver so far that fitted the call had a method for it.
    pub fn may_have_failed(&self, selector: Signature) -> bool {
        self.may_have_failed[selector].get()
    }
}

/// The ways to read a method's name as a signature, perhaps in a class: `run`, `T.run` and `<T: void run()>`.
pub fn readings(name: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    let dotted = name.match_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
    let bracketed = name.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')?.split_once(": "));
    dotted.chain(bracketed).map(|(class, signature)| (Some(class), signature)).chain([(None, name)])
}
