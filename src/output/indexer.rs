//! Builds the index that queries are answered from.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Relation;
use super::ranked::{Rank, Ranked};
use super::selection::{Selection, sorted};
use crate::clients::{Unknown, must_point_to};
use crate::facts::{Id, Method, Names, Text};
use crate::query::index::{Entry, FlowIndex, Index, MethodEntry, ObjectEntry, PackedSet, PointerEntry, SiteEntry};
use crate::query::names::split;
use crate::solution::SetId;
use crate::solution::timeline::LineEnd;

/// Everything is numbered in the order of names, so the index is as reproducible as the CSV files.
struct Indexer<'a> {
    selection: &'a Selection<'a>,
    heads: Names<Text>,
    files: Names<Text>,
    reachable: FixedBitSet,
}

fn number(id: impl Id) -> u32 {
    id.index() as u32
}

pub(super) fn build(selection: &Selection<'_>) -> Index {
    let reachable = selection.solution.reachable().iter().map(|method| method.index()).collect();
    let mut indexer = Indexer { selection, heads: Names::default(), files: Names::default(), reachable };
    let methods = indexer.methods();
    let (objects, object_numbers) = indexer.objects();
    let (pointers, sets, flow) = indexer.pointers(&object_numbers);
    let sites = indexer.sites();
    let texts = |names: &Names<Text>| names.ids().map(|text| names[text].to_owned()).collect();
    Index {
        relations: selection.options.relations.clone(),
        leaves_out_libraries: selection.extent.is_partial(),
        heads: texts(&indexer.heads),
        files: texts(&indexer.files),
        variable_count: Some(selection.vars.iter().count() as u32),
        calls: selection.calls.iter().map(|call| call.map(number)).collect(),
        methods,
        objects,
        pointers,
        sets,
        sites,
        flow,
    }
}

impl<'a> Indexer<'a> {
    fn entry(&mut self, name: &str, location: Option<&(&str, u32)>) -> Entry {
        let (head, tail) = split(name);
        Entry {
            head: number(self.heads.intern(head)),
            tail: tail.into(),
            location: location.map(|&(file, line)| (number(self.files.intern(file)), line)),
        }
    }

    /// The first location of each ranked name.
    fn locations<I: Id + Send>(&self, rows: &[(I, Text, u32)], ranked: &Ranked<I>) -> FxHashMap<I, (&'a str, u32)> {
        let mut first = FxHashMap::default();
        for &(id, file, line) in rows.iter().filter(|row| ranked.find(row.0).is_some()) {
            let location = (&self.selection.facts.names[file], line);
            first.entry(id).and_modify(|known: &mut (&str, u32)| *known = location.min(*known)).or_insert(location);
        }
        first
    }

    fn runs(&self, method: Option<Method>) -> bool {
        method.is_none_or(|method| self.reachable.contains(method.index()))
    }

    fn methods(&mut self) -> Vec<MethodEntry> {
        let Selection { facts, solution, methods, extent, .. } = self.selection;
        let locations = self.locations(&facts.method_location, methods);
        let mut entries: Vec<_> = methods
            .iter()
            .map(|(_, method)| MethodEntry {
                entry: self.entry(&facts.names[method], locations.get(&method)),
                reachable: self.runs(Some(method)),
                in_scope: extent.has_method(method),
                unresolved: 0,
            })
            .collect();
        solution.unresolved().iter().for_each(|place| entries[methods.rank(place.method).index()].unresolved += 1);
        entries
    }

    /// The objects that are written or allocated in scope, and the number of each by its rank.
    fn objects(&mut self) -> (Vec<ObjectEntry>, Vec<u32>) {
        let Selection { facts, heaps, extent, .. } = self.selection;
        let mut reachable = self.selection.written_heaps();
        let mut listed = reachable.clone();
        for &(_, heap, method) in facts.alloc.iter().filter(|row| row.2.is_none_or(|method| extent.has_method(method)))
        {
            listed.grow_and_insert(heaps.rank(heap).index());
            reachable.extend(self.runs(method).then(|| heaps.rank(heap).index()));
        }
        let locations = self.locations(&facts.heap_location, heaps);
        let (mut entries, mut numbers) = (Vec::new(), vec![0; listed.len()]);
        for rank in listed.ones() {
            let heap = heaps.id(Rank::new(rank));
            numbers[rank] = entries.len() as u32;
            let entry = self.entry(&facts.names[heap], locations.get(&heap));
            entries.push(ObjectEntry { entry, reachable: reachable.contains(rank) });
        }
        (entries, numbers)
    }

    fn pointers(&mut self, object_numbers: &[u32]) -> (Vec<PointerEntry>, Vec<PackedSet>, FlowIndex) {
        let selection = self.selection;
        let Selection { facts, solution, vars, fields, .. } = selection;
        if !selection.options.writes(Relation::VarPointsTo) && selection.static_fields.is_empty() {
            return Default::default();
        }
        let unknown = Unknown::find(facts, solution);
        let (mut sets, mut set_numbers) = (Vec::new(), FxHashMap::<SetId, u32>::default());
        let mut set_number = |set: SetId| {
            *set_numbers.entry(set).or_insert_with(|| {
                sets.push(PackedSet::new(selection.set(set).iter().map(|heap| object_numbers[heap.index()])));
                sets.len() as u32 - 1
            })
        };
        let locations = self.locations(&facts.var_location, vars);
        let mut entries = Vec::new();
        for (_, var) in vars.iter() {
            entries.push(PointerEntry {
                entry: self.entry(&facts.names[var], locations.get(&var)),
                set: set_number(solution.set_of(var)),
                reachable: self.runs(super::method_of(facts, solution, var)) || !solution.points_to(var).is_empty(),
                may_hold_unknown: unknown.may_be_in_var(var),
            });
        }
        for &(rank, set) in &selection.static_fields {
            let field = fields.id(rank);
            entries.push(PointerEntry {
                entry: self.entry(solution.field_name(facts, field), None),
                set: set_number(set),
                reachable: true,
                may_hold_unknown: unknown.may_be_in_static_field(field),
            });
        }
        let certain =
            sorted(must_point_to(facts, solution).into_iter().filter_map(|(var, _)| vars.find(var).map(number)));
        let mut flow = FlowIndex { certain, ..FlowIndex::default() };
        for (rank, var) in vars.iter() {
            let history = solution.timelines.as_ref().and_then(|timelines| timelines.of(var));
            let history = history.map(|history| history.renumbered(|set| set_number(SetId::new(set as usize))));
            flow.histories.extend(history.map(|history| (number(rank), history)));
        }
        flow.ends = self.line_ends();
        (entries, sets, flow)
    }

    fn line_ends(&mut self) -> Vec<LineEnd> {
        let Selection { facts, solution, .. } = self.selection;
        let ends = solution.timelines.iter().flat_map(|timelines| &timelines.ends);
        let by_name = sorted(ends.map(|&end| (&facts.names[Text::new(end.file as usize)], end)));
        sorted(by_name.into_iter().map(|(file, end)| LineEnd { file: number(self.files.intern(file)), ..end }))
    }

    fn sites(&mut self) -> Vec<SiteEntry> {
        let Selection { facts, solution, sites, extent, .. } = self.selection;
        let locations = self.locations(&facts.site_location, sites);
        let mut entries: Vec<_> = sites
            .iter()
            .map(|(_, site)| {
                let method = solution.owners().of_site(site).method();
                SiteEntry {
                    entry: self.entry(&facts.names[site], locations.get(&site)),
                    reachable: self.runs(method),
                    in_scope: method.is_none_or(|method| extent.has_method(method)),
                    unresolved: Vec::new(),
                }
            })
            .collect();
        for (site, kind) in sorted(solution.unresolved().iter().filter_map(|place| Some((place.site?, &place.kind)))) {
            entries[sites.rank(site).index()].unresolved.push(kind.clone());
        }
        entries
    }
}
