//! Where the facts place each variable, object, site, method and statement.

use std::cell::OnceCell;

use super::Place;
use crate::facts::{Facts, Field, Heap, Id, IdVec, Method, Site, Text, Var};
use crate::groups::{Groups, grouped};

type Located<I> = IdVec<I, Option<(Text, u32)>>;

/// A statement that the facts may give a line of its own.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Stated {
    Alloc(Var, Heap),
    /// What gets a value, and what it gets it from or through.
    Assign(Var, Var),
    /// What is stored, its base and its field.
    Store(Var, Option<Var>, Option<Field>),
    Return(Var),
    Throw(Var),
}

pub(crate) struct Places<'a> {
    facts: &'a Facts,
    vars: Located<Var>,
    heaps: Located<Heap>,
    sites: Located<Site>,
    methods: Located<Method>,
    statements: OnceCell<Groups<Stated, (Text, u32)>>,
}

impl<'a> Places<'a> {
    pub fn new(facts: &'a Facts) -> Places<'a> {
        // Of several places the first by name counts, so that the order of rows does not.
        fn located<I: Id>(facts: &Facts, rows: &[(I, Text, u32)]) -> Located<I> {
            let mut places = Located::default();
            for &(id, file, line) in rows {
                let known = places.grow_to(id);
                *known = known.iter().copied().chain([(file, line)]).min_by_key(|at| (&facts.names[at.0], at.1));
            }
            places
        }
        Places {
            facts,
            vars: located(facts, &facts.var_location),
            heaps: located(facts, &facts.heap_location),
            sites: located(facts, &facts.site_location),
            methods: located(facts, &facts.method_location),
            statements: OnceCell::new(),
        }
    }

    fn find<I: Id>(&self, places: &Located<I>, id: I) -> Option<Place> {
        places.get(id)?.map(|(file, line)| Place::new(self.facts, file, line))
    }

    pub fn of_var(&self, var: Var) -> Option<Place> {
        self.find(&self.vars, var)
    }

    pub fn of_heap(&self, heap: Heap) -> Option<Place> {
        self.find(&self.heaps, heap)
    }

    pub fn of_site(&self, site: Site) -> Option<Place> {
        self.find(&self.sites, site)
    }

    pub fn of_method(&self, method: Method) -> Option<Place> {
        self.find(&self.methods, method)
    }

    pub fn of_statement(&self, statement: Stated) -> Option<Place> {
        let lines = self.statements.get_or_init(|| stated(self.facts)).of(&statement);
        lines.iter().map(|&(file, line)| Place::new(self.facts, file, line)).min()
    }
}

fn stated(facts: &Facts) -> Groups<Stated, (Text, u32)> {
    let store = |&(from, file, line, base, field): &(_, _, _, _, _)| (Stated::Store(from, base, field), (file, line));
    let rows = (facts.alloc_location.iter().map(|&(var, heap, file, line)| (Stated::Alloc(var, heap), (file, line))))
        .chain(facts.assign_location.iter().map(|&(to, from, file, line)| (Stated::Assign(to, from), (file, line))))
        .chain(facts.store_location.iter().map(store))
        .chain(facts.return_location.iter().map(|&(var, file, line)| (Stated::Return(var), (file, line))))
        .chain(facts.throw_location.iter().map(|&(var, file, line)| (Stated::Throw(var), (file, line))));
    grouped(rows)
}
