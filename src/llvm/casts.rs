//! Evidence that a function is called through a pointer of another type. Opaque pointers show no casts.
//!
//! It follows a function's address through assignments, direct calls, and stores and loads at equal offsets or of
//! equal members. That is far narrower than the points-to sets of a program with its own allocator, in which any
//! function reaches any call.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Facts, Heap, IdVec, Var};
use crate::groups::{Groups, grouped};

/// A trail of more variables has merged with those of other pointers, and is followed through memory only once.
const WIDEST: usize = 256;

/// The tag of a struct or the name of a global variable, and an offset in it.
pub type Member<'m> = (&'m str, i32);

/// The variables that are loaded from members, and those that are stored into them.
#[derive(Default)]
pub struct MemberAccesses<'m> {
    pub loaded: Vec<(Var, Member<'m>)>,
    pub stored: Vec<(Member<'m>, Var)>,
}

pub struct Trails<'m> {
    sources: Groups<Var, Var>,
    functions: Groups<Var, Heap>,
    /// The offset from which each variable is loaded.
    loaded_at: FxHashMap<Var, i32>,
    stored_at: Groups<i32, Var>,
    loaded_from: FxHashMap<Var, Member<'m>>,
    stored_into: Groups<Member<'m>, Var>,
}

/// The functions that some pointers lead back to.
pub struct Origins {
    pub passed: FxHashSet<Heap>,
    pub through_memory: FxHashSet<Heap>,
    /// Through memory any number of times, as long as the trail stays narrow.
    pub closely_followed: FxHashSet<Heap>,
    pub through_members: FxHashSet<Heap>,
}

impl<'m> Trails<'m> {
    pub fn new(facts: &Facts, members: &MemberAccesses<'m>, is_function: impl Fn(Heap) -> bool) -> Self {
        let (mut callees, mut offsets) =
            (IdVec::filled(None, facts.names.sites.len()), IdVec::filled(0, facts.names.vars.len()));
        facts.scall.iter().for_each(|&(callee, site, _)| callees[site] = Some(callee));
        facts.field_address.iter().for_each(|&(to, _, offset, ..)| offsets[to] = offset);
        let formals: FxHashMap<_, _> = facts.formal_arg.iter().map(|&(method, at, var)| ((method, at), var)).collect();
        let returned = grouped(facts.formal_return.iter().copied());
        let arguments = facts
            .actual_arg
            .iter()
            .filter_map(|&(site, at, actual)| Some((*formals.get(&(callees[site]?, at))?, actual)));
        let results = facts.actual_return.iter().flat_map(|&(site, result)| {
            callees[site].iter().flat_map(|callee| returned.of(callee)).map(move |&value| (result, value))
        });
        Trails {
            sources: grouped(facts.moves.iter().copied().chain(arguments).chain(results)),
            functions: grouped(facts.alloc.iter().filter(|row| is_function(row.1)).map(|&(var, heap, _)| (var, heap))),
            loaded_at: facts.load.iter().map(|&(to, base, _)| (to, offsets[base])).collect(),
            stored_at: grouped(facts.store.iter().map(|&(base, _, from)| (offsets[base], from))),
            loaded_from: members.loaded.iter().copied().collect(),
            stored_into: grouped(members.stored.iter().copied()),
        }
    }

    fn with_sources(&self, vars: impl Iterator<Item = Var>) -> FxHashSet<Var> {
        let (mut seen, mut pending) = (FxHashSet::default(), vars.collect::<Vec<_>>());
        while let Some(var) = pending.pop() {
            if seen.insert(var) {
                pending.extend(self.sources.of(&var));
            }
        }
        seen
    }

    /// `vars`, and what may have been stored where they are loaded from.
    fn through_memory(&self, vars: &FxHashSet<Var>) -> FxHashSet<Var> {
        let offsets: FxHashSet<_> = vars.iter().filter_map(|var| self.loaded_at.get(var)).collect();
        self.with_sources(offsets.into_iter().flat_map(|offset| self.stored_at.of(offset)).chain(vars).copied())
    }

    /// `vars`, and all that leads to them through members, however many.
    fn through_members(&self, vars: &[Var]) -> FxHashSet<Var> {
        let (mut seen, mut members, mut pending) = (FxHashSet::default(), FxHashSet::default(), vars.to_vec());
        while let Some(var) = pending.pop() {
            if seen.insert(var) {
                let member = self.loaded_from.get(&var).filter(|&member| members.insert(member));
                pending
                    .extend(self.sources.of(&var).iter().chain(member.map_or(&[][..], |it| self.stored_into.of(it))));
            }
        }
        seen
    }

    pub fn origins(&self, pointers: &[Var]) -> Origins {
        let near = self.with_sources(pointers.iter().copied());
        let far = self.through_memory(&near);
        let (mut narrow, mut next) = (FxHashSet::default(), far.clone());
        while next.len() > narrow.len() && next.len() <= WIDEST {
            narrow = next;
            next = self.through_memory(&narrow);
        }
        let [passed, through_memory, closely_followed, through_members] =
            [near, far, narrow, self.through_members(pointers)]
                .map(|vars| vars.iter().flat_map(|var| self.functions.of(var)).copied().collect());
        Origins { passed, through_memory, closely_followed, through_members }
    }
}
