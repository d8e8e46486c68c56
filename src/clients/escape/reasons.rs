//! The ways in which an object leaves its method, and their wording.

use crate::clients::unknown::Handover;
use crate::clients::{Places, Stated, Step};
use crate::facts::{ELEMENT_FIELD, Facts, Field, Heap, Method, POINTEE_FIELD, Var};
use crate::query::names::short_name;
use crate::solution::Solution;

/// The static fields in which the front ends' models keep objects, and what it means to be there.
const KEPT_BY_THE_RUNTIME: [(&str, &str); 5] = [
    ("<pointsto.Jvm: java.lang.Object Threads>", "runs as a thread"),
    ("<pointsto.Jvm: java.lang.Object Finalization>", "is given to the finalizer thread"),
    ("<pointsto.Jvm: java.lang.Object Uncaught>", "is thrown out of main, to the handler of uncaught exceptions"),
    ("<pointsto.Jvm: java.lang.Object internedStrings>", "is interned"),
    ("<pointsto.Outside: java.lang.Object objects>", "is returned to an unknown caller"),
];

/// The object in which the C front end keeps what threads get.
const THREAD_ARGUMENTS: &str = "<threads>";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reason {
    Static(Var, Field),
    Handed(Var, Handover),
    /// Unknown code gets it only if it is among the callers.
    Lent(Var, Handover),
    GlobalVariable(Var),
    /// It is one object for the whole program.
    Shared(Heap),
    /// It stands for what the facts cannot name.
    Open(Heap),
    NoMethod(Heap),
    Returned(Var),
    Thrown(Var),
    Parameter(Var),
}

impl Reason {
    pub fn var(self) -> Option<Var> {
        match self {
            Reason::Static(var, _) | Reason::Handed(var, _) | Reason::Lent(var, _) | Reason::GlobalVariable(var) => {
                Some(var)
            }
            Reason::Returned(var) | Reason::Thrown(var) | Reason::Parameter(var) => Some(var),
            Reason::Shared(_) | Reason::Open(_) | Reason::NoMethod(_) => None,
        }
    }

    pub fn heap(self) -> Option<Heap> {
        if let Reason::Shared(heap) | Reason::Open(heap) | Reason::NoMethod(heap) = self { Some(heap) } else { None }
    }

    /// The plainest reason comes first. The order owes nothing to ids, so it is the same for any order of the facts.
    pub fn order(self, facts: &Facts) -> (u8, &str, &str) {
        let names = &facts.names;
        let (kind, name) = match self {
            Reason::Static(_, field) => (0, &names[field]),
            Reason::GlobalVariable(_) | Reason::Returned(_) => (1, ""),
            Reason::Lent(var, how) => return Reason::Handed(var, how).order(facts),
            Reason::Open(heap) => (11, &names[heap]),
            Reason::Shared(heap) | Reason::NoMethod(heap) => (2, &names[heap]),
            Reason::Thrown(_) => (3, ""),
            Reason::Parameter(_) => (4, ""),
            Reason::Handed(_, Handover::Argument(site)) => (5, &names[site]),
            Reason::Handed(_, Handover::Result(method)) => (6, &names[method]),
            Reason::Handed(_, Handover::Thrown(method)) => (7, &names[method]),
            Reason::Handed(_, Handover::Within(method)) => (8, &names[method]),
            Reason::Handed(_, Handover::Stored(base)) => (9, &names[base]),
            Reason::Handed(_, Handover::Static(field)) => (10, &names[field]),
        };
        (kind, name, self.var().map_or("", |var| &names[var]))
    }
}

pub(super) struct Wording<'a> {
    facts: &'a Facts,
    solution: &'a Solution,
    pub places: Places<'a>,
}

impl<'a> Wording<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution) -> Self {
        Wording { facts, solution, places: Places::new(facts) }
    }

    /// What happens to the object, as in "is returned", and where.
    pub fn of(&self, reason: Reason) -> Step {
        let names = &self.facts.names;
        let (var, method) = (|var: Var| short_name(&names[var]), |method: Method| short_name(&names[method]));
        let in_static = |field: Field| match KEPT_BY_THE_RUNTIME.iter().find(|row| row.0 == &names[field]) {
            Some(row) => row.1.to_owned(),
            None => format!("is stored in the static field {}", short_name(&names[field])),
        };
        let statement = match reason {
            Reason::Static(_, field) => in_static(field),
            Reason::GlobalVariable(global) => format!("is in the global variable {}", var(global)),
            Reason::Open(_) => "belongs to unknown code".to_owned(),
            Reason::Shared(heap) if &names[heap] == THREAD_ARGUMENTS => "is given to other threads".to_owned(),
            Reason::Shared(_) => "is shared by the whole program".to_owned(),
            Reason::NoMethod(_) => "is allocated outside any method".to_owned(),
            Reason::Returned(_) => "is returned".to_owned(),
            Reason::Thrown(_) => "is thrown".to_owned(),
            Reason::Parameter(formal) => format!("is put into the parameter {}", var(formal)),
            Reason::Lent(_, Handover::Argument(site)) => {
                format!("is passed at {} to an object that an unknown caller may supply", short_name(&names[site]))
            }
            Reason::Handed(_, how) | Reason::Lent(_, how) => match how {
                Handover::Argument(site) => format!("is passed to unknown code at {}", short_name(&names[site])),
                Handover::Stored(base) => format!("is stored into {}, which unknown code may supply", var(base)),
                Handover::Result(from) => format!("is returned by {}, which unknown code may call", method(from)),
                Handover::Thrown(from) => format!("is thrown by {}, perhaps to unknown code", method(from)),
                Handover::Within(user) => format!("is used by {}, which is partly unknown", method(user)),
                Handover::Static(field) => in_static(field),
            },
        };
        let stated = match reason {
            Reason::Static(var, field) => Some(Stated::Store(var, None, Some(field))),
            Reason::Returned(var) | Reason::Handed(var, Handover::Result(_)) => Some(Stated::Return(var)),
            Reason::Thrown(var) | Reason::Handed(var, Handover::Thrown(_)) => Some(Stated::Throw(var)),
            _ => None,
        };
        let place = stated.and_then(|stated| self.places.of_statement(stated)).or_else(|| match reason {
            Reason::Handed(_, Handover::Argument(site)) | Reason::Lent(_, Handover::Argument(site)) => {
                self.places.of_site(site)
            }
            Reason::Handed(_, Handover::Within(method)) => self.places.of_method(method),
            Reason::Shared(heap) | Reason::Open(heap) | Reason::NoMethod(heap) => self.places.of_heap(heap),
            _ => reason.var().and_then(|var| self.places.of_var(var)),
        });
        Step { statement, place }
    }

    /// "is in field `f` of `holder`", at the holder's allocation.
    pub fn held_in(&self, holder: Heap, field: Field) -> Step {
        let name = short_name(&self.facts.names[holder]);
        let statement = match self.solution.field_name(self.facts, field) {
            ELEMENT_FIELD => format!("is an element of {name}"),
            POINTEE_FIELD => format!("is stored in {name}"),
            field => format!("is in the field {} of {name}", short_name(field)),
        };
        Step { statement, place: self.places.of_heap(holder) }
    }
}
