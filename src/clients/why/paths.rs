//! The paths of a check's findings, all at once. Each statement is put into words once, however many paths take it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::link::{Cell, strays};
use super::{Explainer, Hop, search};
use crate::clients::Step;
use crate::facts::{Heap, Var};

/// About how many steps are shown at each end of a chain that is too long to read.
pub(crate) const ENDS: usize = 100;

/// A part of a path.
#[derive(Clone)]
pub(crate) enum Leg {
    Hop(Rc<Hop>),
    /// The middle of a very long one.
    Gap,
}

impl Leg {
    pub fn step(&self) -> Step {
        match self {
            Leg::Hop(hop) => hop.step(),
            Leg::Gap => Step { statement: "many more steps follow, which are left out".to_owned(), place: None },
        }
    }
}

impl Explainer<'_> {
    /// For each variable, the path to it from the allocation of the object. It is empty if there is none.
    pub(crate) fn paths(&self, questions: impl Iterator<Item = (Var, Heap)>) -> Vec<Vec<Leg>> {
        let questions: Vec<_> = questions.map(|(var, heap)| (Cell::of(var), heap)).collect();
        let (mut paths, mut described) = (vec![Vec::new(); questions.len()], FxHashMap::<_, Vec<Leg>>::default());
        search::chains(&self.graph, &questions, ENDS, &mut |question, chain| {
            for (at, (passage, stray)) in chain.iter().zip(strays(&chain)).enumerate() {
                let link = passage.link;
                let named = (link.from == Cell::Nowhere || link.statement.makes_objects()).then_some(passage.heap);
                let key = (link, named, passage.through, passage.is_reversed, at == 0, stray);
                let legs = described.entry(key).or_insert_with(|| {
                    self.describe_passage(passage, at == 0, stray).into_iter().map(Rc::new).map(Leg::Hop).collect()
                });
                paths[question].extend(passage.follows_gap.then_some(Leg::Gap).into_iter().chain(legs.iter().cloned()));
            }
        });
        paths
    }
}
