//! Sanitisers. A source has a label for each group of kinds of sink, and a sanitiser filters out some by their type.

use std::collections::BTreeSet;

use super::ends::Source;
use super::labels::Labelling;
use super::matching::Match;
use super::model::SpotId;
use super::rulebook::Effect;
use crate::facts::{Id, Type, Var};
use crate::rules::taint::{KindGroup, SourceId};

/// Where a sanitiser's result keeps the labels that it has lost, for a decoder to find.
pub(super) const ENCODED: &str = ".encoded";

/// `to` gets the labels of `from`, other than those for `kinds`.
pub(super) struct Sieve<'a> {
    spot: SpotId,
    to: Var,
    from: Var,
    kinds: BTreeSet<&'a str>,
}

impl<'a> Labelling<'a> {
    /// The kinds that the rules sanitise for, if any does. None named means all.
    pub fn sanitized_kinds(&self, found: &[Match]) -> Option<BTreeSet<&'a str>> {
        let sanitizers = found.iter().filter(|it| it.only.is_none()).filter_map(|&it| {
            if let Effect::Sanitizer { kinds } = &self.model.matcher.rule(it).effect { Some(kinds) } else { None }
        });
        let sanitizers: Vec<_> = sanitizers.collect();
        let is_for_all = sanitizers.iter().any(|kinds| kinds.is_empty());
        let kinds = sanitizers.iter().flat_map(|kinds| kinds.iter()).filter(|_| !is_for_all);
        (!sanitizers.is_empty()).then(|| kinds.map(String::as_str).collect())
    }

    pub fn sanitize(&mut self, spot: SpotId, to: Var, from: Var, kinds: &BTreeSet<&'a str>) {
        self.supplier.supply(&mut self.model.facts, to);
        if !kinds.is_empty() {
            let from = self.model.labels(spot, &[(from, self.model.spots[spot].name.result)]);
            self.sieves.push(Sieve { spot, to, from, kinds: kinds.clone() });
        }
    }

    pub fn group_of(&self, kind: &str) -> KindGroup {
        KindGroup::new(self.singled_out.binary_search(&kind).unwrap_or(self.singled_out.len()))
    }

    /// Makes the labels, now that it is known which kinds of sink must be told apart.
    pub fn finish(&mut self) {
        let facts = &mut self.model.facts;
        facts.actual_return.retain(|row| !self.sanitized_calls.contains(row));
        facts.formal_return.retain(|row| !self.sanitized_methods.contains(row));
        let of_sinks: BTreeSet<_> = self.sinks.iter().map(|(_, sink)| sink.kind).collect();
        let is_singled_out = |kind: &&str| self.sieves.iter().any(|sieve| sieve.kinds.contains(kind));
        self.singled_out = of_sinks.into_iter().filter(is_singled_out).collect();

        let nothing = self.label_type("<no label>");
        let names = self.singled_out.clone().into_iter().chain(["other kinds"]);
        let groups: Vec<_> = names.map(|kind| (kind, self.label_type(&format!("<label for {kind}>")))).collect();
        let wrapper = self.label_type("<encoded value>");
        self.label_type("<label of no kind>");
        let input = self.label_type("<label of input>");
        self.model.facts.subtype.extend(groups.iter().map(|group| group.1).chain([wrapper]).map(|it| (it, input)));
        // A label is an array that takes nothing, so a store into a tainted value taints no other.
        let closed = groups.iter().map(|group| group.1).chain([self.unsieved]);
        self.model.facts.component_type.extend(closed.map(|class| (class, nothing)));

        let used: BTreeSet<_> = self.sinks.iter().map(|(_, sink)| self.group_of(sink.kind)).collect();
        self.groups = used.into_iter().map(|group| (group, groups[group.index()].1)).collect();
        (0..self.sources.len()).for_each(|source| self.make_labels(SourceId::new(source)));
        for Sieve { spot, to, from, kinds } in std::mem::take(&mut self.sieves) {
            let passing = self.label_type(&format!("<label but for {kinds:?}>"));
            let kept = groups.iter().filter(|(kind, _)| !kinds.contains(kind)).map(|group| group.1);
            self.model.facts.subtype.extend(kept.chain([self.unsieved, wrapper]).map(|class| (class, passing)));
            self.model.facts.filter.push((to, from, passing));
            if self.has_decoders {
                let (heap, encoded) =
                    (self.model.new_heap("encoded", wrapper), self.model.facts.names.fields.intern(ENCODED));
                let var = self.model.allocate(spot, heap);
                self.model.facts.store.push((var, encoded, from));
                self.model.facts.moves.push((to, var));
            }
        }
        self.model.facts.subtype.sort_unstable();
        self.model.facts.subtype.dedup();
    }

    pub fn make_labels(&mut self, id: SourceId) {
        let Source { spot, var, .. } = self.sources[id];
        for &(group, class) in &self.groups {
            let label = self.model.new_heap("label", class);
            self.model.facts.shared_heap.push((label,));
            self.model.facts.alloc.push((var, label, Some(self.model.spots[spot].method)));
            self.labels.push((label, id, group));
        }
    }

    fn label_type(&mut self, name: &str) -> Type {
        let class = self.model.facts.names.types.intern(name);
        self.model.facts.label_type.push((class,));
        self.model.facts.subtype.push((class, self.model.label));
        class
    }
}
