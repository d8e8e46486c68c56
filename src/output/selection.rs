//! The rows of a scope in the order in which they are written, still as numbers and shared sets.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::ranked::{Rank, Ranked};
use super::scope::Extent;
use super::{Options, Relation};
use crate::facts::{Facts, Field, Heap, Id, IdVec, Method, Site, Var};
use crate::solution::{SetId, Solution};

pub(super) struct Selection<'a> {
    pub facts: &'a Facts,
    pub solution: &'a Solution,
    pub options: &'a Options,
    pub extent: Extent<'a>,
    /// The variables in scope, empty ones included.
    pub vars: Ranked<Var>,
    pub heaps: Ranked<Heap>,
    pub fields: Ranked<Field>,
    pub methods: Ranked<Method>,
    /// The sites of the calls in scope, resolved or not, and of all unresolved places.
    pub sites: Ranked<Site>,
    /// The objects whose fields are in scope.
    pub bases: FixedBitSet,
    pub static_fields: Vec<(Rank, SetId)>,
    /// `[caller, site, callee]`
    pub calls: Vec<[Rank; 3]>,
    pub reachable: Vec<Rank>,
    /// The members by name, of the sets that are written.
    sets: IdVec<SetId, Vec<Rank>>,
}

impl<'a> Selection<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution, options: &'a Options) -> Self {
        let names = &facts.names;
        let extent = Extent::new(facts, solution, options.scope);
        let calls = || solution.call_graph().iter().filter(|&&(caller, _, callee)| extent.has_call(caller, callee));
        let rank_vars = || {
            let is_wanted = options.writes(Relation::VarPointsTo) || options.writes(Relation::PointsToAt);
            let temporaries = facts.temporary.iter().filter(|_| options.scope == super::Scope::App);
            let temporaries: FixedBitSet = temporaries.map(|&(var,)| var.index()).collect();
            let is_written = |var: Var| is_wanted && !temporaries.contains(var.index()) && extent.has_var(var);
            let vars = names.vars.ids().filter(|&var| is_written(var));
            Ranked::new(vars, |var| &names[var])
        };
        let rank_others = || {
            let in_scope =
                |&site: &Site| solution.owners().of_site(site).method().is_some_and(|m| extent.has_method(m));
            let sites = names.sites.ids().filter(in_scope).chain(calls().map(|&(_, site, _)| site));
            let sites = sites.chain(solution.unresolved().iter().filter_map(|place| place.site));
            (
                Ranked::new(names.heaps.ids(), |heap| &names[heap]),
                Ranked::new(names.methods.ids(), |method| &names[method]),
                Ranked::new(sites, |site| &names[site]),
                if options.writes(Relation::FieldPointsTo) { extent.objects() } else { FixedBitSet::new() },
            )
        };
        let (vars, (heaps, methods, sites, bases)) = rayon::join(rank_vars, rank_others);

        let statics = solution.static_fields().iter();
        let statics =
            statics.filter(|&&(field, _)| options.writes(Relation::StaticFieldPointsTo) && extent.has_field(field));
        let cells = bases.ones().flat_map(|base| solution.fields(Heap::new(base))).chain(statics.clone());
        let fields = Ranked::new(cells.clone().map(|&(field, _)| field), |field| solution.field_name(facts, field));

        let mut is_written = IdVec::<SetId, bool>::default();
        for set in cells.map(|&(_, set)| set).chain(vars.iter().map(|(_, var)| solution.set_of(var))) {
            *is_written.grow_to(set) = true;
        }
        let histories = solution.timelines.iter().flat_map(|it| &it.histories).filter(|row| vars.find(row.0).is_some());
        histories
            .flat_map(|(_, history)| history.sets())
            .for_each(|set| *is_written.grow_to(SetId::new(set as usize)) = true);
        let by_name = |(set, &is_written): (usize, &bool)| {
            let members = if is_written { solution.set(SetId::new(set)) } else { &[] };
            sorted(members.iter().map(|&heap| heaps.rank(heap)))
        };
        let sets: Vec<_> = is_written.as_slice().par_iter().enumerate().map(by_name).collect();

        let reachable = solution.reachable().iter().filter(|&&method| extent.has_method(method));
        Selection {
            static_fields: sorted(statics.map(|&(field, set)| (fields.rank(field), set))),
            calls: sorted(calls().map(|&(from, site, to)| [methods.rank(from), sites.rank(site), methods.rank(to)])),
            reachable: sorted(reachable.map(|&method| methods.rank(method))),
            sets: sets.into_iter().collect(),
            facts,
            solution,
            options,
            extent,
            vars,
            heaps,
            fields,
            methods,
            sites,
            bases,
        }
    }

    /// The members of a written set, by name.
    pub fn set(&self, set: SetId) -> &[Rank] {
        &self.sets[set]
    }

    /// The sets that are written, with empty ones for those between them.
    pub fn sets(&self) -> impl Iterator<Item = &[Rank]> {
        self.sets.iter().map(|(_, members)| members.as_slice())
    }

    pub fn var_sets(&self) -> impl Iterator<Item = (Rank, SetId)> + Clone {
        self.vars.iter().map(|(rank, var)| (rank, self.solution.set_of(var)))
    }

    /// `(base, field, held)`
    pub fn field_sets(&self) -> impl Iterator<Item = (Rank, Rank, SetId)> + Clone {
        self.heaps.iter().filter(|(_, base)| self.bases.contains(base.index())).flat_map(|(rank, base)| {
            sorted(self.solution.fields(base).iter().map(|&(field, set)| (rank, self.fields.rank(field), set)))
        })
    }
}

/// The distinct items, in order.
pub(super) fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
