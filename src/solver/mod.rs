//! Running an analysis on facts.

mod analysis;
mod counts;
mod progress;
#[cfg(test)]
mod properties;
#[cfg(test)]
pub(crate) mod random_program;
mod selection;
mod unresolved;
mod warnings;

use std::sync::Arc;

pub use analysis::Analysis;
use analysis::Kind;
use progress::Subject;
pub use progress::{Growth, Part, Progress};

use crate::engine::{Derived, Domain};
use crate::error::{Error, Result};
use crate::facts::{Facts, IdVec, Method, Owners, Signature, Site};
use crate::program::{Batching, Program, Reading, Statements, reflection};
use crate::solution::fixpoint::Fixpoint;
use crate::solution::semantics::Semantics;
use crate::solution::{Counts, Solution};
use crate::{flow, rules};

/// Below these sizes, a set costs less to handle at each statement than to hand to a stand-in.
const BATCHING: Batching = Batching { access: 3, call: 3 };
/// Without contexts, a few receivers have hardly more callees than one.
const BATCHING_WITHOUT_CONTEXTS: Batching = Batching { call: 16, ..BATCHING };

/// Which statement of the rules runs. Both give the same solution.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Engine {
    /// The ascent rules, a set of objects at a time.
    #[default]
    Sets,
    /// The crepe rules, a tuple at a time: for cross-checking small programs.
    Textbook,
}

/// An analysis with its options. Any number of solves may run at once, each on its own thread.
///
/// ```
/// use pointsto::{Facts, Solver};
///
/// let mut facts = Facts::default();
/// let (p, q) = (facts.names.vars.intern("p"), facts.names.vars.intern("q"));
/// let apple = facts.names.heaps.intern("apple");
/// facts.alloc.push((p, apple, None));
/// facts.moves.push((q, p));
///
/// let solution = Solver::new("1-object".parse()?).solve(&facts)?;
/// assert_eq!(solution.points_to(q), [apple]);
/// # Ok::<(), pointsto::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solver {
    analysis: Analysis,
    engine: Engine,
    field_insensitive: bool,
    keep_contexts: bool,
    progress: Option<Arc<Progress>>,
    /// Tests choose their own.
    batching: Option<Batching>,
    flow_budget: Option<usize>,
}

impl Solver {
    /// A solver for `analysis`, with the default options.
    pub fn new(analysis: Analysis) -> Solver {
        Solver {
            analysis,
            engine: Engine::default(),
            field_insensitive: false,
            keep_contexts: false,
            progress: None,
            batching: None,
            flow_budget: None,
        }
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Solver {
        Solver { engine, ..self }
    }

    /// Gives all fields of an object one cell, which the solution calls `*`.
    #[must_use]
    pub fn field_insensitive(self, field_insensitive: bool) -> Solver {
        Solver { field_insensitive, ..self }
    }

    /// Keeps the relations with their contexts too, for [`Solution::contexts`].
    #[must_use]
    pub fn keep_contexts(self, keep_contexts: bool) -> Solver {
        Solver { keep_contexts, ..self }
    }

    /// Limits the steps that `flow-sensitive` spends on ordering accesses. What does not fit keeps Andersen's sets.
    #[must_use]
    pub fn flow_budget(self, steps: usize) -> Solver {
        Solver { flow_budget: Some(steps), ..self }
    }

    /// Reports to `progress` while solving.
    #[must_use]
    pub fn progress(self, progress: Arc<Progress>) -> Solver {
        Solver { progress: Some(progress), ..self }
    }

    /// The solver that finds out which methods this one needs translated, if that is another one.
    ///
    /// Contexts only take results away, so the cheaper analysis finds all that theirs will need. CHA and RTA have
    /// no sets with which to tell what reflection names.
    pub(crate) fn scout(&self) -> Option<Solver> {
        let scouts_itself = matches!(self.analysis.0, Kind::Insensitive | Kind::FlowSensitive | Kind::Steensgaard);
        (!scouts_itself).then(|| Solver {
            analysis: Analysis::default(),
            engine: Engine::Sets,
            keep_contexts: false,
            ..self.clone()
        })
    }

    /// Whether it has yet to choose its contexts from the solution of its [`scout`](Self::scout).
    pub(crate) fn has_to_select(&self) -> bool {
        matches!(self.analysis.0, Kind::Selective(.., None))
    }

    /// This solver, with the contexts that suit the program of which `coarse` is the context-insensitive solution.
    pub(crate) fn selected(&self, facts: &Facts, coarse: &Solution) -> Solver {
        let Kind::Selective(flavour, depths, None) = self.analysis.0 else { return self.clone() };
        let policy = Arc::new(selection::select(facts, coarse, flavour, depths));
        Solver { analysis: Analysis(Kind::Selective(flavour, depths, Some(policy))), ..self.clone() }
    }

    fn batching(&self) -> Batching {
        let has_contexts = !matches!(self.analysis.0, Kind::Insensitive | Kind::FlowSensitive);
        self.batching.unwrap_or(if has_contexts { BATCHING } else { BATCHING_WITHOUT_CONTEXTS })
    }

    pub(crate) fn is_field_insensitive(&self) -> bool {
        self.field_insensitive
    }

    /// Whether classes that nothing instantiates count as receivers.
    pub(crate) fn assumes_every_class(&self) -> bool {
        matches!(self.analysis.0, Kind::Cha)
    }

    /// Takes the rules to their fixpoint.
    pub fn solve(&self, facts: &Facts) -> Result<Solution> {
        let has_points_to = self.analysis.has_points_to();
        if self.engine == Engine::Textbook && !has_points_to {
            return Err(Error::new(format!("the textbook engine has no rules for `{}`", self.analysis))
                .help("leave out `--engine textbook`, or choose an analysis with points-to sets"));
        }
        if let Some(scout) = self.scout().filter(|_| self.has_to_select()) {
            let selected = self.selected(facts, &scout.solve(facts)?);
            return selected.solve(facts);
        }
        let reading = Reading {
            plain_exceptions: matches!(self.analysis.0, Kind::Selective(..)),
            field_insensitive: self.field_insensitive,
            unifying: matches!(self.analysis.0, Kind::Steensgaard),
            batching: (self.engine == Engine::Sets && has_points_to).then(|| self.batching()),
        };
        let owners = Arc::new(Owners::new(facts, &[]));
        let (program, statements) = Program::new(facts, &owners, reading);
        let selectors = statements.vcall.iter().map(|&(_, selector, ..)| selector).collect::<Vec<_>>();
        let domain = match self.analysis.0 {
            Kind::Steensgaard => rules::steensgaard::domain(program),
            _ => Domain::new(program, self.analysis.policy()).in_waves(),
        };

        let solve = || {
            let derived = domain.enter(|| self.derive(statements, facts, &domain));
            let solution = self.project(&derived, &domain, facts, owners.clone(), &selectors);
            let rows = self.keep_contexts.then(|| derived.with_contexts(&domain, facts, &solution.points_to));
            (solution, rows)
        };
        let subject = Subject { analysis: &self.analysis, facts, owners: &owners };
        let (mut solution, rows) = match &self.progress {
            Some(progress) => progress.watch(domain.tally.clone(), subject, solve),
            None => solve(),
        };
        let semantics = || Semantics::new(domain.program, domain.policy, selectors, reading);
        solution.fixpoint = rows.map(|rows| Fixpoint::new(rows, semantics()));
        Ok(solution)
    }

    fn derive(&self, statements: Statements, facts: &Facts, domain: &Domain) -> Derived {
        match (&self.analysis.0, self.engine) {
            (Kind::Cha, _) => rules::hierarchy::solve(statements, facts, domain.program.possible_types(facts)),
            (Kind::Rta, _) => rules::hierarchy::solve(statements, facts, Vec::new()),
            (_, Engine::Sets) => rules::solve(statements),
            (_, Engine::Textbook) => rules::textbook::solve(statements),
        }
    }

    /// The solution without contexts. `selectors` holds the solver's signature for each VCall row of the facts.
    fn project(
        &self,
        derived: &Derived,
        domain: &Domain,
        facts: &Facts,
        owners: Arc<Owners>,
        selectors: &[Signature],
    ) -> Solution {
        let (mut edges, mut reachable) = (derived.call_edges(domain), derived.reachable_methods(domain));
        reflection::hide_relays(facts, &owners, &mut edges, &mut reachable);
        let mut solution = Solution {
            fixpoint: None,
            field_insensitive: self.field_insensitive,
            timelines: None,
            points_to: derived.points_to(domain, facts),
            field_names: domain.program.field_names.clone(),
            reachable,
            call_graph: with_callers(facts, &edges),
            owners,
            counts: Counts::default(),
            unresolved: Vec::new(),
            warnings: Vec::new(),
        };
        if self.analysis.is_flow_sensitive() {
            flow::refine(facts, &mut solution, self.flow_budget);
            edges = solution.call_graph.iter().map(|&(_, site, callee)| (site, callee)).collect();
            edges.sort_unstable();
            edges.dedup();
        }
        solution.counts = counts::count(&solution, facts, &domain.program, &edges);
        solution.unresolved =
            unresolved::find(&solution, facts, &domain.program, selectors, self.analysis.has_points_to());
        solution.warnings = warnings::find(&solution, facts);
        solution
    }
}

/// Puts the calling method in front of each edge. A site that the facts place in several methods has each of them.
fn with_callers(facts: &Facts, edges: &[(Site, Method)]) -> Vec<(Method, Site, Method)> {
    let mut callees: IdVec<Site, &[(Site, Method)]> = IdVec::filled(&[], facts.names.sites.len());
    edges.chunk_by(|a, b| a.0 == b.0).for_each(|of_site| callees[of_site[0].0] = of_site);
    let mut calls: Vec<_> = (facts.vcall.iter().map(|&(_, _, site, caller)| (caller, site)))
        .chain(facts.special_call.iter().map(|&(_, _, site, caller)| (caller, site)))
        .chain(facts.reflective_call.iter().map(|&(_, _, site, caller)| (caller, site)))
        .chain(facts.scall.iter().map(|&(_, site, caller)| (caller, site)))
        .filter(|&(_, site)| !callees[site].is_empty())
        .collect();
    calls.sort_unstable();
    calls.dedup();
    calls.into_iter().flat_map(|(caller, site)| callees[site].iter().map(move |edge| (caller, site, edge.1))).collect()
}
