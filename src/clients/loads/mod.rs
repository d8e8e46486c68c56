//! `check loads`: the loads whose value an earlier store or load has, and what keeps it from the others.

mod addresses;
mod clobbers;
mod restrict;

use rustc_hash::FxHashMap;

use super::{Finding, Findings, Level, Place, Rule, Step};
use crate::error::{Error, Result};
use crate::facts::{Facts, Id, IdVec, Method, Text, Var};
use crate::flow::{Action, BUDGET, Flow, Point, Setting, has_control_flow};
use crate::solution::Solution;
use crate::wording::counted;
use crate::{Analysis, Solver};
use addresses::{Addresses, Extent};
use clobbers::{Blocker, Clobbers};

const FORWARDED: &str = "load-forwarded";
const BLOCKED: &str = "load-blocked";
/// The search from a load may pass this many points. Longer ones share the spare steps of their method.
const NEAR: usize = 256;
const SPARE_STEPS: usize = 1 << 24;

/// The loads that every path within their method reaches from a store or load of the same address.
///
/// `solution` is that of any analysis with sets. The check adds flow sensitivity itself.
pub fn loads(facts: &Facts, solution: &Solution) -> Result<Findings> {
    if !has_control_flow(facts) {
        return Err(Error::new("these facts have no control flow, so loads have no order")
            .help("`check loads` takes C, LLVM IR, the textbook notation, or facts with ProgramPoint rows"));
    }
    if solution.timelines.is_some() {
        // Its sets of a script's variables are only the last ones.
        let andersen = Solver::new(Analysis::default()).field_insensitive(solution.field_insensitive);
        return loads(facts, &andersen.solve(facts)?);
    }
    let setting = Setting::new(facts, solution);
    let flow = Flow::solve(&setting, setting.budget(BUDGET), &|_| false);
    let store_place =
        |&(from, file, line, base, _): &(Var, Text, u32, Option<Var>, _)| Some(((base?, from), (file, line)));
    let mut check = Check {
        setting: &setting,
        addresses: Addresses::new(&setting, &flow),
        clobbers: Clobbers::new(&setting, &flow),
        texts: facts.point_text.iter().map(|&(method, point, text)| ((method, point), text)).collect(),
        store_places: facts.store_location.iter().filter_map(store_place).collect(),
        visited: IdVec::filled(None, setting.control.points.len()),
        spare_steps: 0,
        given_up: 0,
        list: Vec::new(),
    };
    let mut methods: Vec<_> = flow.reachable().filter(|&method| setting.control.body(method).is_ordered).collect();
    methods.sort_by_key(|&method| setting.calls.depth(method));
    methods.into_iter().for_each(|method| check.method(method));
    let blocked = check.list.iter().filter(|finding| finding.rule == BLOCKED).count() as u64;
    let forwarded = counted(check.list.len() as u64 - blocked, "load");
    let mut summary = format!("{forwarded} can be forwarded; {} blocked", counted(blocked, "load"));
    if check.given_up > 0 {
        summary += &format!("; {} not followed, in very large functions", counted(check.given_up, "load"));
    }
    Ok(Findings {
        rules: vec![
            Rule::new(FORWARDED, Level::Note, "A load's value is known from an earlier store or load."),
            Rule::new(BLOCKED, Level::Note, "A load's value would be known, but for a store that may alias it."),
        ],
        columns: vec!["load", "verdict", "statement", "source", "blocker"],
        summary,
        list: check.list,
    })
}

struct Check<'a> {
    setting: &'a Setting<'a>,
    addresses: Addresses<'a>,
    clobbers: Clobbers<'a>,
    texts: FxHashMap<(Method, u32), Text>,
    /// By base and value.
    store_places: FxHashMap<(Var, Var), (Text, u32)>,
    /// The last load whose search came by.
    visited: IdVec<Point, Option<Point>>,
    spare_steps: usize,
    /// How many searches ran out of steps.
    given_up: u64,
    list: Vec<Finding>,
}

/// The ways that lead back from a load to accesses of its address.
#[derive(Default)]
struct Paths {
    sources: Vec<Point>,
    between: Vec<Point>,
}

impl Check<'_> {
    fn method(&mut self, method: Method) {
        let Setting { facts, control, .. } = self.setting;
        let (mut first_accesses, mut loads) = (FxHashMap::default(), 0..);
        self.spare_steps = SPARE_STEPS;
        for point in control.body(method).points() {
            if let Some(extent) = self.addresses.read_at(point) {
                let (first, number) = (*first_accesses.entry(extent).or_insert(point), loads.next().unwrap_or(0));
                if let Some(paths) = self.paths(point, extent, first) {
                    self.judge(point, extent, paths, format!("{}/load/{number}", &facts.names[method]));
                }
            }
            if let Some(extent) = self.addresses.written_at(point) {
                first_accesses.entry(extent).or_insert(point);
            }
        }
    }

    /// `None` if some path from the method's entry has no such access, or gets ahead of the `first` that there is.
    ///
    /// A path that passes the definition of the address leads on to the entry without one, so all that are found
    /// use the same address at run time.
    fn paths(&mut self, load: Point, extent: Extent, first: Point) -> Option<Paths> {
        let control = &self.setting.control;
        let (mut paths, mut pending) = (Paths::default(), Vec::from_iter(control.before(load)));
        while let Some(point) = pending.pop() {
            if point < first {
                return None;
            }
            if self.visited[point].replace(load) == Some(load) {
                continue;
            }
            if self.addresses.written_at(point) == Some(extent) {
                paths.sources.push(point);
                continue;
            }
            paths.between.push(point);
            if paths.between.len() > NEAR {
                self.given_up += u64::from(self.spare_steps == 0);
                self.spare_steps = self.spare_steps.checked_sub(1)?;
            }
            if self.addresses.read_at(point) == Some(extent) {
                paths.sources.extend((point != load).then_some(point));
            } else if control.before(point).len() == 0 {
                return None;
            } else {
                // The earliest first, so that a search which fails does so soon.
                pending.extend(control.before(point).rev());
            }
        }
        paths.sources.sort_unstable();
        paths.between.sort_unstable_by_key(|&point| (point >= load, point.index().abs_diff(load.index())));
        (!paths.sources.is_empty()).then_some(paths)
    }

    fn judge(&mut self, load: Point, extent: Extent, paths: Paths, subject: String) {
        let mut is_apart =
            |point: &Point| self.addresses.written_at(*point).is_some_and(|other| other.is_apart(extent));
        let between: Vec<_> = paths.between.into_iter().filter(|point| !is_apart(point)).collect();
        let blocker = self.clobbers.find(load, &between);
        if let (None, &[source]) = (blocker, &paths.sources[..]) {
            self.addresses.forward(source, load);
        }
        let (statement, source) = (self.statement(load), paths.sources.iter().map(|&point| self.located(point)));
        let mut source: Vec<_> = source.collect();
        source.dedup();
        let source = source.join(" or ");
        let mut path: Vec<_> = paths.sources.iter().map(|&point| self.step(point, "has the value")).collect();
        path.dedup();
        let (rule, verdict, message) = match blocker {
            None => (FORWARDED, "forwarded", format!("{statement} has the value of {source}")),
            Some(blocker) => {
                let reason = self.explain(blocker, &mut path);
                (BLOCKED, "blocked", format!("{statement} would have the value of {source}, but {reason}"))
            }
        };
        let blocker = blocker.map_or(String::new(), |blocker| self.located(blocker.store));
        let cells = [&subject, verdict, &statement, &source, &blocker].map(|cell| cell.replace('`', "")).into();
        self.list.push(Finding { place: self.place(load), subject, rule: rule.into(), message, cells, path });
    }

    fn explain(&self, Blocker { store, call, is_concurrent }: Blocker, path: &mut Vec<Step>) -> String {
        let control = &self.setting.control;
        let is_wild = control.points[store].action == Action::Anything;
        let effect = if is_wild { "may change any memory" } else { "may alias" };
        path.extend(call.map(|call| self.step(call, "leads to what follows")));
        path.push(self.step(store, effect));
        let reason = format!("{} {effect}", self.located(store));
        match call {
            Some(call) => format!("{reason}, during {}", self.located(call)),
            None if control.points[store].method == control.background => format!("{reason}, at any time"),
            None if is_concurrent => format!("{reason}, from another thread or a handler"),
            None => reason,
        }
    }

    fn place(&self, point: Point) -> Option<Place> {
        let statement = self.setting.control.points[point];
        let without_point = || match statement.action {
            Action::Store(store) => self.store_places.get(&(store.base, store.value?)).copied(),
            _ => None,
        };
        let (file, line) = statement.place.or_else(without_point).filter(|&(_, line)| line > 0)?;
        Some(Place::new(self.setting.facts, file, line))
    }

    fn statement(&self, point: Point) -> String {
        let statement = self.setting.control.points[point];
        match (statement.number.and_then(|number| self.texts.get(&(statement.method, number))), statement.action) {
            (Some(&text), _) => format!("`{}`", &self.setting.facts.names[text]),
            (None, Action::Load(_)) => "the load".into(),
            (None, Action::Call(_)) => "the call".into(),
            (None, Action::Anything) => "the code".into(),
            (None, _) => "the store".into(),
        }
    }

    fn located(&self, point: Point) -> String {
        let (Setting { facts, control, .. }, statement) = (self.setting, self.statement(point));
        match (self.place(point), control.points[point].method) {
            (Some(place), _) => format!("{statement} at {place}"),
            (None, method) if method == control.background => "a store without a place".into(),
            (None, method) => format!("{statement} in `{}`", &facts.names[method]),
        }
    }

    fn step(&self, point: Point, effect: &str) -> Step {
        let place = self.place(point);
        let statement = if place.is_some() { self.statement(point) } else { self.located(point) };
        Step { statement: format!("{statement} {effect}"), place }
    }
}
