//! Why a solution has a fact, and where the trail ends if it does not.
//!
//! The solver records no derivations. An explanation is a search through the statements, which the solution guides:
//! it says which calls are made and which variables hold the object, context by context.

mod absent;
mod callers;
mod causes;
mod describe;
mod graph;
mod index;
mod link;
mod made;
mod network;
mod obstacles;
mod paths;
mod positions;
#[cfg(test)]
mod properties;
mod rows;
mod search;
mod spelling;
mod spread;
mod stops;
mod uncalled;
mod unified;

use std::cell::OnceCell;

use self::callers::Starts;
use self::graph::Graph;
use self::link::{Cell, Passage};
use self::positions::Positions;
use super::{Place, Step};
use crate::error::{Error, Result};
use crate::facts::{Facts, Field, Heap, Method, Site, Var};
use crate::groups::Groups;
use crate::solution::{Solution, Unresolved};

pub(crate) use paths::{ENDS, Leg};
pub(crate) use spelling::{model, short};

/// Something that points to objects.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Pointer {
    /// A variable.
    Var(Var),
    /// A static field.
    Static(Field),
}

impl From<Var> for Pointer {
    fn from(var: Var) -> Pointer {
        Pointer::Var(var)
    }
}

impl Pointer {
    fn cell(self) -> Cell {
        match self {
            Pointer::Var(var) => Cell::of(var),
            Pointer::Static(field) => Cell::Static(field),
        }
    }
}

/// One statement of a chain.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Hop {
    /// The statement as the source would have it.
    pub statement: String,
    /// What it does, as a sentence without its subject.
    pub effect: String,
    /// Where it is, if the facts say.
    pub place: Option<Place>,
    /// Whether that is the start of a method, rather than the line of a statement.
    pub is_whole_method: bool,
    /// The full name of the method that holds it.
    pub method: Option<String>,
    /// The elements of that method's context, newest first.
    pub context: Vec<String>,
    /// What is modelled, if the statement is in no source.
    pub model: Option<&'static str>,
    /// The rows of the facts that it stands for, such as `Move(to, from)`.
    pub facts: Vec<String>,
    /// The full name of what it leads from, which is what the hop before leads to.
    pub from: String,
    /// The full name of what it leads to.
    pub to: String,
    /// That, if it is a variable that the statement assigns.
    pub holder: Option<Var>,
}

/// The statements that lead to a fact, first to last.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Chain {
    /// One for each statement.
    pub hops: Vec<Hop>,
}

impl Hop {
    /// The hop as one sentence.
    pub fn step(&self) -> Step {
        let model = self.model.map(|model| format!(" (model of {model})")).unwrap_or_default();
        Step { statement: format!("`{}` {}{model}", self.statement, self.effect), place: self.place.clone() }
    }
}

impl Chain {
    /// The chain as the path of a finding.
    pub fn steps(&self) -> Vec<Step> {
        self.hops.iter().map(Hop::step).collect()
    }
}

/// Why a fact does not hold.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Trail {
    /// How far the object gets, or the calls do.
    pub chain: Chain,
    /// What ends the trail, and then what else is in the way. There is at least one.
    pub reasons: Vec<Step>,
}

/// Answers any number of questions about one solution.
///
/// ```
/// use pointsto::{Facts, Solver, clients::why::Explainer};
///
/// let mut facts = Facts::default();
/// let (p, q) = (facts.names.vars.intern("p"), facts.names.vars.intern("q"));
/// let apple = facts.names.heaps.intern("apple");
/// facts.alloc.push((p, apple, None));
/// facts.moves.push((q, p));
///
/// let solution = Solver::new("andersen".parse()?).keep_contexts(true).solve(&facts)?;
/// let chain = Explainer::new(&facts, &solution)?.points_to(q, apple).unwrap();
/// assert!(chain.hops.iter().map(|hop| &hop.statement).eq(["p = &apple", "q = p"]));
/// # Ok::<(), pointsto::Error>(())
/// ```
pub struct Explainer<'a> {
    graph: Graph<'a>,
    positions: Positions<'a>,
    starts: OnceCell<Starts>,
    /// The facts with the bodies of methods that cannot run.
    whole: &'a Facts,
    possible: OnceCell<uncalled::PossibleCalls<'a>>,
    unresolved: OnceCell<Groups<Site, &'a Unresolved>>,
}

impl<'a> Explainer<'a> {
    /// Indexes the facts. Their solver must have been told to [keep its contexts](crate::Solver::keep_contexts).
    pub fn new(facts: &'a Facts, solution: &'a Solution) -> Result<Explainer<'a>> {
        let fixpoint = solution.fixpoint.as_ref().ok_or_else(|| {
            Error::new("a solution without its contexts cannot be explained").help("solve with `keep_contexts(true)`")
        })?;
        let positions = Positions::new(facts);
        let graph = Graph::new(facts, solution, fixpoint, &positions.of_names);
        let (starts, possible, unresolved) = Default::default();
        Ok(Explainer { graph, positions, starts, whole: facts, possible, unresolved })
    }

    /// Looks for callers in `whole`: the solved facts, to which the bodies of unreachable methods have been added.
    #[must_use]
    pub(crate) fn with_unreachable_code(self, whole: &'a Facts) -> Self {
        Explainer { whole, possible: OnceCell::new(), ..self }
    }

    /// A short chain from the allocation of `heap` to `pointer`, or `None` if it does not point to that.
    pub fn points_to(&self, pointer: impl Into<Pointer>, heap: Heap) -> Option<Chain> {
        Some(Chain { hops: self.describe(&self.passages(pointer.into().cell(), heap)?) })
    }

    /// A shortest chain of calls from an entry to `method`, or `None` if that is not reachable.
    pub fn reachable(&self, method: Method) -> Option<Chain> {
        let causes = callers::chain(&self.graph, self.starts(), method)?;
        Some(Chain { hops: causes.into_iter().map(|cause| self.describe_cause(cause)).collect() })
    }

    fn starts(&self) -> &Starts {
        self.starts.get_or_init(|| Starts::new(self.graph.facts))
    }

    fn passages(&self, cell: Cell, heap: Heap) -> Option<Vec<Passage>> {
        self.graph.held(cell)?.binary_search(&heap).ok()?;
        search::chain(&self.graph, cell, heap)
    }
}
