//! The places nearest to a variable where an object is that it lacks, and what keeps the object from going on.
//!
//! The search goes backwards from the variable, without contexts, until it meets cells that hold the object.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Explainer;
use super::index::Definition;
use super::link::{Call, Cell, Link, Part, Statement};
use super::obstacles::MOST_REASONS;
use super::spelling::Spelling;
use crate::clients::Step;
use crate::facts::{Heap, Method, Site};
use crate::groups::{Groups, grouped};
use crate::solution::SetId;

/// How many cells with several ways in are visited at most, and how many more cells once there is an answer.
const MOST_FORKS: usize = 50_000;
const CELLS_FOR_BETTER: usize = 200;

/// A cell that holds the object, and why it goes no further.
pub(super) struct Stop {
    pub holder: Cell,
    pub reasons: Vec<Step>,
    /// Whether it is more than the analysis telling two things apart.
    is_telling: bool,
}

/// The objects that a load or store goes through, as something to compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bases {
    Set(SetId),
    One(Heap),
}

/// The stores into one part that no load has met.
struct Stores {
    by_bases: FxHashMap<Bases, Vec<Link>>,
    with_base: Groups<Heap, Bases>,
    /// The bases of the loads so far.
    loaded: FxHashSet<Heap>,
}

struct Search<'s, 'a> {
    explainer: &'s Explainer<'a>,
    heap: Heap,
    /// A channel comes with the handler that the object could not pass on its way from there.
    pending: VecDeque<(Cell, Option<Link>)>,
    /// The cells behind an obstacle that the object does not even reach.
    later: VecDeque<(Cell, Option<Link>)>,
    seen: FxHashSet<Cell>,
    loads: FxHashSet<(Part, Bases)>,
    stores: FxHashMap<Part, Stores>,
    stops: Vec<Stop>,
    gaps: Vec<Step>,
}

impl Explainer<'_> {
    /// The best stops first, and the unresolved calls that were met.
    pub(super) fn stops(&self, target: Cell, heap: Heap) -> (Vec<Stop>, Vec<Step>) {
        let (later, loads, stores, stops, gaps) = Default::default();
        let (pending, seen) = (VecDeque::from([(target, None)]), FxHashSet::from_iter([target]));
        let mut search = Search { explainer: self, heap, pending, later, seen, loads, stores, stops, gaps };
        let (mut forks, mut after_answer) = (0, 0);
        while let Some((cell, handler)) = search.pending.pop_front().or_else(|| search.later.pop_front()) {
            forks += usize::from(search.expand(cell, handler) > 1);
            after_answer += usize::from(!search.stops.is_empty());
            if forks == MOST_FORKS
                || after_answer == CELLS_FOR_BETTER
                || search.stops.iter().any(|stop| stop.is_telling)
            {
                break;
            }
        }
        search.stops.sort_by_key(|stop| !stop.is_telling);
        search.stops.truncate(MOST_REASONS);
        (search.stops, search.gaps)
    }
}

impl Search<'_, '_> {
    fn holds(&self, cell: Cell) -> bool {
        self.explainer.graph.held(cell).is_some_and(|held| held.binary_search(&self.heap).is_ok())
    }

    /// Reasons may take a search of their own, so they are worked out only if they could be shown.
    fn stop(&mut self, holder: Cell, is_telling: bool, reasons: impl FnOnce(&Self) -> Vec<Step>) {
        if self.stops.iter().filter(|stop| stop.is_telling == is_telling).count() < MOST_REASONS {
            let reasons = reasons(self);
            self.stops.push(Stop { holder, reasons, is_telling });
        }
    }

    /// Gives the number of ways into the cell.
    fn expand(&mut self, to: Cell, handler: Option<Link>) -> usize {
        let links = self.explainer.links(to);
        for &link in &links {
            match link.from {
                Cell::Nowhere => {}
                Cell::Part(part) => self.load(link, part),
                _ if link.statement.makes_objects() => {}
                _ => self.follow(link, handler),
            }
        }
        if let Cell::Var(_, var) = to {
            self.explainer.results_in(var).into_iter().for_each(|site| self.unresolved_call(site));
            for definition in self.explainer.graph.index.of_vars.of(&var) {
                if let Definition::Parameter(method, index) = *definition {
                    self.missing_calls(method, index);
                }
            }
        }
        links.len()
    }

    fn follow(&mut self, link: Link, handler: Option<Link>) {
        let (explainer, heap) = (self.explainer, self.heap);
        let is_open = explainer.graph.admits(link.statement, heap);
        let obstacle = if is_open { handler } else { Some(link) };
        if self.holds(link.from) {
            let is_telling =
                obstacle.is_some_and(|it| matches!(it.statement, Statement::Cast { is_filter: false, .. }));
            self.stop(link.from, is_telling, |search| {
                vec![obstacle.map_or_else(|| search.kept_apart(link), |obstacle| search.wrong_type(obstacle))]
            });
        } else if self.seen.insert(link.from) {
            let handler = obstacle.filter(|_| matches!(link.from, Cell::Channel(..)));
            if is_open || handler.is_some() { &mut self.pending } else { &mut self.later }
                .push_back((link.from, handler));
        }
    }

    fn kept_apart(&self, link: Link) -> Step {
        let why = if self.explainer.graph.is_refined() {
            "only at another point of the control flow"
        } else {
            "only in other contexts"
        };
        let statement = match link.statement {
            Statement::Return { callee, .. } => {
                format!("does not get it: {} returns it {why}", self.explainer.method(callee))
            }
            _ => format!("passes it on {why}"),
        };
        self.explainer.reason(link.statement, statement)
    }

    fn wrong_type(&self, Link { statement, .. }: Link) -> Step {
        let (explainer, graph) = (self.explainer, &self.explainer.graph);
        let (spell, own) = (Spelling::new(graph), graph.fixpoint.semantics.type_of(self.heap));
        let own = if graph.is_named(own) { format!("its type `{}`", spell.type_(own)) } else { "its type".to_owned() };
        let rest = match statement {
            Statement::Cast { ty, is_filter: false, .. } => {
                format!("stops it: {own} fails the cast to `{}`", spell.type_(ty))
            }
            Statement::Cast { ty, .. } => format!("stops it: {own} is no `{}`", spell.type_(ty)),
            Statement::Catch { ty, .. } => format!("does not catch it: {own} is no `{}`", spell.type_(ty)),
            Statement::Receiver { callee, .. } => format!("does not run {} on {own}", explainer.method(callee)),
            _ => "catches it first".to_owned(),
        };
        explainer.reason(statement, rest)
    }

    fn bases(&self, link: &Link) -> Option<Bases> {
        match link.statement {
            Statement::SameCell { heap, .. } => Some(Bases::One(heap)),
            statement => Some(Bases::Set(self.explainer.graph.solution.set_of(statement.base()?))),
        }
    }

    fn members(&self, bases: Bases) -> Vec<Heap> {
        match bases {
            Bases::Set(set) => self.explainer.graph.solution.set(set).to_vec(),
            Bases::One(heap) => vec![heap],
        }
    }

    /// Goes on with the stores that a load meets. If it is the first of its part, the others of the object are stops.
    fn load(&mut self, load: Link, part: Part) {
        let Some(bases) = self.bases(&load).filter(|&bases| self.loads.insert((part, bases))) else { return };
        let (explainer, heap, read) = (self.explainer, self.heap, self.members(bases));
        let all = if self.stores.contains_key(&part) { Vec::new() } else { explainer.links(load.from) };
        let mut stores = self.stores.remove(&part).unwrap_or_else(|| self.index(&all));
        let (mut met, mut refusing) = (Vec::new(), FxHashSet::default());
        for base in read.into_iter().filter(|&base| stores.loaded.insert(base)) {
            let written = stores.with_base.of(&base);
            if explainer.graph.fixpoint.semantics.is_storable(heap, base) {
                met.extend(written.iter().filter_map(|bases| stores.by_bases.remove(bases)).flatten());
            } else {
                refusing.extend(written.iter().copied());
            }
        }
        met.sort_unstable_by(|a, b| a.by_name(b, &explainer.graph.facts.names));
        met.into_iter().for_each(|store| self.follow(store, None));
        for store in all {
            let unmet = self.bases(&store).filter(|bases| stores.by_bases.contains_key(bases));
            if let Some(bases) = unmet.filter(|_| self.holds(store.from)) {
                let is_refused = refusing.contains(&bases);
                self.stop(store.from, is_refused, |search| search.not_read(store, load, is_refused));
            }
        }
        self.stores.insert(part, stores);
    }

    fn index(&self, stores: &[Link]) -> Stores {
        let mut by_bases = FxHashMap::<Bases, Vec<Link>>::default();
        for (bases, &store) in stores.iter().filter_map(|store| Some((self.bases(store)?, store))) {
            by_bases.entry(bases).or_default().push(store);
        }
        let members = by_bases.keys().flat_map(|&bases| self.members(bases).into_iter().map(move |base| (base, bases)));
        Stores { with_base: grouped(members), by_bases, loaded: FxHashSet::default() }
    }

    /// Why `load` does not get the object from `store`.
    fn not_read(&self, store: Link, load: Link, is_refused: bool) -> Vec<Step> {
        let (explainer, spell) = (self.explainer, Spelling::new(&self.explainer.graph));
        let mut bases = [load, store].into_iter().filter_map(|link| link.statement.base());
        let empty = bases.find(|&base| explainer.graph.solution.points_to(base).is_empty());
        let reading = spell.statement(load.statement);
        let rest = match empty {
            Some(base) => format!("would lead to `{reading}`, but `{}` is empty", spell.value(base)),
            None if is_refused => "stops it: the array takes no element of its type".to_owned(),
            None if store.statement.base().is_none() => format!("holds it, but is no variable that `{reading}` reads"),
            None => format!("stores it in no object that `{reading}` reads"),
        };
        let cause = empty.and_then(|base| explainer.why_empty(base));
        [explainer.reason(store.statement, rest)].into_iter().chain(cause).collect()
    }

    /// The object may be handed to code that the analysis does not see.
    fn unresolved_call(&mut self, site: Site) {
        let (explainer, index) = (self.explainer, &self.explainer.graph.index);
        let empty = |call: &Call| call.base().filter(|&base| explainer.graph.solution.points_to(base).is_empty());
        let (gap, empty) = (explainer.gap(site), index.calls.of(&site).iter().find_map(empty));
        if gap.is_none() && empty.is_none() {
            return;
        }
        let reasons = |with_cause: bool| match empty {
            Some(base) => {
                let receiver = Spelling::new(&explainer.graph).value(base);
                let empty = explainer.at_site(site, format!("calls nothing, as its receiver `{receiver}` is empty"));
                [empty].into_iter().chain(with_cause.then(|| explainer.why_empty(base)).flatten()).collect()
            }
            None => Vec::from_iter(gap),
        };
        let given = index.arguments.of(&site).iter().map(|argument| argument.1);
        let given = given.chain(index.calls.of(&site).iter().filter_map(|call| call.base())).map(Cell::of);
        match given.filter(|&it| self.holds(it)).min_by_key(|it| it.name(&explainer.graph.facts.names)) {
            Some(holder) => self.stop(holder, true, |_| reasons(true)),
            None => {
                let reasons = reasons(self.gaps.is_empty());
                self.gaps.extend(reasons);
            }
        }
    }

    /// The object may be an argument of a call that does not run the method.
    fn missing_calls(&mut self, method: Method, index: u32) {
        let (explainer, graph) = (self.explainer, &self.explainer.graph);
        for call in explainer.possible().calls_of(method).into_iter().filter(|call| graph.runs(call.method)) {
            let arguments = graph.index.arguments.of(&call.site).iter().filter(|argument| argument.0 == index);
            if let Some(holder) = arguments.map(|argument| Cell::of(argument.1)).find(|&it| self.holds(it))
                && graph.callees(call.site, None).all(|edge| edge.callee != method)
            {
                let calls_nothing = graph.callees(call.site, None).next().is_none();
                self.stop(holder, calls_nothing, |_| explainer.why_not_called(call, method));
            }
        }
    }
}
