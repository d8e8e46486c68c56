//! Applies the rules to each call and method of the slice.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ends::{Sink, Source};
use super::listeners::Listeners;
use super::matching::Match;
use super::model::{Model, STRING, Spot, Values};
use super::operand::{Operand, Root};
use super::overrides::Overrides;
use super::rulebook::Effect;
use super::sieves::Sieve;
use super::slice::Supplier;
use super::survey::Call;
use crate::facts::{Channel, Heap, IdVec, Method, Site, Type, Var};
use crate::groups::{Groups, grouped};
use crate::rules::taint::{KindGroup, SinkId, SourceId};

pub(super) struct Labelling<'a> {
    pub model: Model<'a>,
    pub supplier: Supplier<'a>,
    overrides: Overrides,
    listeners: Listeners,
    pub sources: IdVec<SourceId, Source>,
    pub sinks: IdVec<SinkId, Sink<'a>>,
    pub labels: Vec<(Heap, SourceId, KindGroup)>,
    /// The kinds that some sanitiser singles out. Each is a group, and all the others are the last.
    pub singled_out: Vec<&'a str>,
    /// The groups that have sinks, each with the type of its labels.
    pub groups: Vec<(KindGroup, Type)>,
    pub sieves: Vec<Sieve<'a>>,
    pub has_decoders: bool,
    /// The type of the labels that pass every sieve.
    pub unsieved: Type,
    /// The supertype of all labels but marks.
    pub input: Type,
    pub marks: FxHashMap<&'a str, Heap>,
    pub sanitized_calls: FxHashSet<(Site, Var)>,
    pub sanitized_methods: FxHashSet<(Method, Var)>,
    arguments: Groups<Site, (u32, Var)>,
    results: Groups<Site, Var>,
    channels: Groups<Site, Channel>,
    parameters: Groups<Method, (u32, Var)>,
    returned: Groups<Method, Var>,
}

impl<'a> Labelling<'a> {
    pub fn new(mut model: Model<'a>, supplier: Supplier<'a>) -> Labelling<'a> {
        let overrides = Overrides::new(&mut model);
        let facts = &mut model.facts;
        let modelled = facts.modelled_value.iter();
        let arguments = modelled.clone().filter_map(|&(site, var, index)| Some((site, index?, var)));
        let results = modelled.filter(|row| row.2.is_none()).map(|row| (row.0, row.1));
        let arguments = facts.actual_arg.iter().copied().chain(arguments);
        let arguments = grouped(arguments.map(|(site, index, var)| (site, (index, var))));
        Labelling {
            results: grouped(facts.actual_return.iter().copied().chain(results)),
            channels: grouped(facts.call_throw.iter().copied()),
            parameters: grouped(facts.formal_arg.iter().map(|&(method, index, var)| (method, (index, var)))),
            returned: grouped(facts.formal_return.iter().copied()),
            unsieved: facts.names.types.intern("<label of no kind>"),
            input: facts.names.types.intern("<label of input>"),
            sources: IdVec::default(),
            sinks: IdVec::default(),
            labels: Vec::new(),
            singled_out: Vec::new(),
            groups: Vec::new(),
            sieves: Vec::new(),
            has_decoders: false,
            marks: FxHashMap::default(),
            sanitized_calls: FxHashSet::default(),
            sanitized_methods: FxHashSet::default(),
            listeners: Listeners::new(&mut model, &arguments),
            arguments,
            model,
            supplier,
            overrides,
        }
    }

    fn values(&mut self, spot: Spot<'a>, base: Option<Var>) -> Values<'a> {
        let (arguments, results, channels) = match spot.site {
            Some(site) => (self.arguments.of(&site), self.results.of(&site), self.channels.of(&site)),
            None => (self.parameters.of(&spot.method), self.returned.of(&spot.method), &[][..]),
        };
        let (arguments, results, channels) = (arguments.to_vec(), results.to_vec(), channels.to_vec());
        let (name, spot) = (spot.name, self.model.spots.push(spot));
        Values { spot, name, base, arguments, results, channels, shadow: None, callbacks: Vec::new() }
    }

    pub fn apply_to_call(&mut self, call: &Call<'a>, found: &[Match]) {
        let mut values = self.values(Spot { method: call.caller, site: Some(call.site), name: call.callee }, call.base);
        self.add_ends(&mut values, found, false);
        let sanitized_kinds = self.sanitized_kinds(found);
        if let Some(kinds) = &sanitized_kinds {
            for result in &mut values.results {
                let unsanitized = self.model.var(values.spot);
                self.sanitized_calls.insert((call.site, *result));
                self.model.facts.actual_return.push((call.site, unsanitized));
                self.sanitize(values.spot, std::mem::replace(result, unsanitized), unsanitized, kinds);
            }
        }

        let needs_model = self.model.survey.needs_model(call);
        let chosen = self.chosen_transfers(&values, found, needs_model);
        chosen.iter().for_each(|transfer| self.transfer(&mut values, transfer));
        if !needs_model || call.callee.result.is_none() && self.model.survey.is_in_place(call.site) {
            return;
        }
        // A driver has the objects of all handlers in one variable, and would mix what they hold.
        if !self.model.survey.is_driver(call.caller) {
            self.overrides.ask(&mut self.model, &values);
            self.listeners.tell(&mut self.model, &mut values);
        }
        let is_quiet = found.iter().any(|&it| matches!(self.model.matcher.rule(it).effect, Effect::Quiet));
        if !is_quiet && sanitized_kinds.is_none() {
            self.throw_input(&values);
        }
        let (result, is_complete) = (Operand::plain(Root::Result), chosen.iter().any(|it| it.complete));
        // Strings share their arrays in the first solution, so any array of characters would come back from any string.
        if !is_complete && !matches!(call.callee.result, Some("char[]" | "byte[]")) {
            self.results.of(&call.site).iter().for_each(|&it| _ = self.supplier.supply(&mut self.model.facts, it));
        }
        let is_handed_on = is_complete && chosen.iter().flat_map(|it| &it.moves).any(|(_, to)| to.contains(&result));
        let may_hold = call.callee.result.is_some_and(|class| class != STRING) && !call.callee.is_constructor();
        if may_hold && !is_handed_on && !self.model.roots(&values, &result).is_empty() {
            self.model.shadow(&mut values);
        }
    }

    pub fn apply_to_method(&mut self, method: Method, found: &[Match]) {
        let mut values = self.values(Spot { method, site: None, name: self.model.survey.name(method) }, None);
        self.add_ends(&mut values, found, true);
        if let Some(kinds) = self.sanitized_kinds(found) {
            for returned in values.results {
                let sanitized = self.model.var(values.spot);
                self.sanitized_methods.insert((method, returned));
                self.model.facts.formal_return.push((method, sanitized));
                self.sanitize(values.spot, sanitized, returned, &kinds);
                self.supplier.supply_from(&mut self.model.facts, sanitized, returned);
            }
        }
    }
}
