//! What is in the way, as a reason: an empty variable, a call that runs another method, or code that is missing.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Explainer;
use super::graph::View;
use super::index::Definition;
use super::link::{Call, Cell, Link, Part, Statement};
use super::spelling::{Spelling, short};
use crate::clients::Step;
use crate::facts::{Method, Site, Var};
use crate::groups::grouped;
use crate::solution::Unresolved;

pub(super) const MOST_REASONS: usize = 3;
const NO_RECEIVER: &str = "no-receiver";

impl Explainer<'_> {
    /// The links into a cell without contexts, by name.
    pub(super) fn links(&self, to: Cell) -> Vec<Link> {
        let mut links = Vec::new();
        self.graph.links_into(to, View::Projected, &mut links);
        links.sort_unstable_by(|a, b| a.by_name(b, &self.graph.facts.names));
        links
    }

    pub(super) fn reason(&self, statement: Statement, rest: String) -> Step {
        let spelled = Spelling::new(&self.graph).statement(statement);
        Step { statement: format!("`{spelled}` {rest}"), place: self.positions.of(statement) }
    }

    pub(super) fn at_site(&self, site: Site, rest: String) -> Step {
        let statement = format!("`{}` {rest}", Spelling::new(&self.graph).site(site));
        Step { statement, place: self.positions.of_names.of_site(site) }
    }

    /// What is known to be missing at a call, other than a receiver.
    pub(super) fn gap(&self, site: Site) -> Option<Step> {
        let all = self.graph.solution.unresolved().iter();
        let by_site = self.unresolved.get_or_init(|| grouped(all.filter_map(|row| Some((row.site?, row)))));
        let rows = by_site.of(&site).iter().filter(|row| row.kind != NO_RECEIVER);
        let Unresolved { kind, detail, .. } = rows.min_by_key(|row| (&row.kind, &row.detail))?;
        Some(match kind.as_str() {
            "missing-class" => self.at_site(site, format!("needs the missing class `{detail}`; add it with `--lib`")),
            _ => self.at_site(site, format!("is unresolved ({kind}): {detail}")),
        })
    }

    /// The nearest cause of an empty set. A missing class or a cast is preferred to a value that is never set.
    pub(super) fn why_empty(&self, var: Var) -> Option<Step> {
        let (graph, spell) = (&self.graph, Spelling::new(&self.graph));
        let is_empty = |var: Var| graph.solution.points_to(var).is_empty();
        let (mut pending, mut seen, mut unset) = (VecDeque::from([var]), FxHashSet::from_iter([var]), None);
        let mut loaded = FxHashSet::from_iter([Cell::Part(Part::Elements)]);
        while let Some(var) = pending.pop_front() {
            let mut before = Vec::new();
            for site in self.results_in(var) {
                if let Some(gap) = self.gap(site) {
                    return Some(gap);
                }
                before.extend(
                    graph.index.calls.of(&site).iter().filter_map(|call| call.base()).filter(|&it| is_empty(it)),
                );
            }
            let links = self.links(Cell::of(var));
            if links.is_empty() && before.is_empty() {
                let place = self.positions.of_names.of_var(var);
                unset.get_or_insert(Step { statement: format!("`{}` is given no object", spell.value(var)), place });
            }
            for link in links {
                match (link.statement, link.from) {
                    (Statement::Cast { from, .. }, _) if !is_empty(from) => {
                        return Some(self.reason(link.statement, "stops every object that reaches it".into()));
                    }
                    (Statement::Load { base, .. }, _) if is_empty(base) => before.push(base),
                    (_, Cell::Var(_, from)) => before.extend(is_empty(from).then_some(from)),
                    (_, Cell::Static(_) | Cell::Part(_)) => {
                        unset.get_or_insert_with(|| {
                            self.reason(link.statement, "reads a place where no object is stored".into())
                        });
                        let stores = if loaded.insert(link.from) { self.links(link.from) } else { Vec::new() };
                        before.extend(stores.iter().filter_map(|it| it.from.var()).filter(|&from| is_empty(from)));
                    }
                    _ => {}
                }
            }
            pending.extend(before.into_iter().filter(|&var| seen.insert(var)));
        }
        unset
    }

    /// The calls whose result `var` takes, by name.
    pub(super) fn results_in(&self, var: Var) -> Vec<Site> {
        let site =
            |definition: &Definition| if let Definition::Outcome(site) = *definition { Some(site) } else { None };
        let mut sites: Vec<_> = self.graph.index.of_vars.of(&var).iter().filter_map(site).collect();
        sites.sort_unstable_by_key(|&site| &self.graph.facts.names[site]);
        sites
    }

    /// Why a reachable call does not run `callee`.
    pub(super) fn why_not_called(&self, call: Call, callee: Method) -> Vec<Step> {
        let (graph, spell) = (&self.graph, Spelling::new(&self.graph));
        let wanted = short(&self.whole.names[callee]);
        let mut others: Vec<_> =
            graph.callees(call.site, None).map(|edge| short(&graph.facts.names[edge.callee])).collect();
        others.sort_unstable();
        others.dedup();
        match call
            .base()
            .filter(|&base| graph.solution.points_to(base).is_empty() && !graph.fixpoint.rows.vars.is_empty())
        {
            Some(base) => {
                let empty = format!("would call `{wanted}`, but its receiver `{}` is empty", spell.value(base));
                [self.at_site(call.site, empty)].into_iter().chain(self.why_empty(base)).collect()
            }
            None if others.is_empty() => {
                vec![
                    self.gap(call.site)
                        .unwrap_or_else(|| self.at_site(call.site, format!("has no receiver that runs `{wanted}`"))),
                ]
            }
            None => {
                let more = if others.len() > MOST_REASONS { " and others" } else { "" };
                let shown = others[..others.len().min(MOST_REASONS)].join("`, `");
                vec![self.at_site(call.site, format!("has no receiver that runs `{wanted}`: it calls `{shown}`{more}"))]
            }
        }
    }
}
