//! What other code tells the application's objects, and gets from them, by calling the methods that they override.
//!
//! No rule says which call runs which override. So a modelled call that has such an object, as a writer, a listener or a
//! mapper is, runs all of them with all its input. Later calls on the same receiver add theirs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::is_function_type;
use super::model::{CHARACTERS, Model, OBJECT, Typed, Values};
use super::operand::{Access, Operand, Root};
use super::pattern::plain_type;
use super::survey::{Call, Sought, Standing};
use crate::facts::{Method, Signature, Site, Type, Var};
use crate::groups::Groups;

/// Overrides that are called on an object wherever it goes.
const OF_ANY_OBJECT: [&str; 6] = ["clone", "compareTo", "equals", "finalize", "hashCode", "toString"];
/// An argument of one of these types is only kept or read, which transfers say.
const COLLECTIONS: [&str; 6] = [
    "java.lang.Iterable",
    "java.util.Collection",
    "java.util.Iterator",
    "java.util.List",
    "java.util.Map",
    "java.util.Set",
];

pub(super) struct Listeners {
    /// Each class with each of its overrides.
    overrides: Vec<(Type, Method)>,
    /// The most parameters that one has.
    arity: u32,
    objects: Sought,
    /// For a declared type, the signature that calls every override of its objects, and those objects.
    of_types: FxHashMap<Type, (Signature, Sought)>,
    /// The receivers of the calls that are given such objects.
    registries: Sought,
}

/// Whether other code knows more about a value of that declared type than that it is an object or a function.
fn has_own_methods(class: Option<&str>) -> bool {
    class.is_some_and(|class| class != OBJECT && !is_function_type(class))
}

fn may_be_listener(class: Option<&str>) -> bool {
    has_own_methods(class) && !class.is_some_and(|class| COLLECTIONS.contains(&class))
}

impl Listeners {
    pub fn new(model: &mut Model<'_>, arguments: &Groups<Site, (u32, Var)>) -> Listeners {
        let (survey, whole) = (model.survey, model.survey.facts);
        let is_override = |&&(caller, site, callee): &&(Method, Site, Method)| {
            // A servlet gets its input from sources.
            let is_virtual = |class| !plain_type(&whole.names[class]).starts_with("javax.servlet.");
            survey.follows(callee)
                && !survey.follows(caller)
                && survey.standing_of(callee) == Standing::Own
                && survey.receiver_type(site).is_some_and(is_virtual)
        };
        let mut overrides: FxHashSet<_> =
            survey.solution.call_graph().iter().filter(is_override).map(|it| it.2).collect();
        overrides.retain(|&method| !OF_ANY_OBJECT.contains(&survey.name(method).name));
        let arity = overrides.iter().map(|&method| survey.name(method).parameter_types().count()).max().unwrap_or(0);
        let overrides: Vec<_> =
            whole.lookup.iter().filter(|row| overrides.contains(&row.2)).map(|row| (row.0, row.2)).collect();
        let mut listeners = Listeners {
            objects: Sought::of_classes(survey, &overrides.iter().map(|row| row.0).collect()),
            overrides,
            arity: arity as u32,
            of_types: FxHashMap::default(),
            registries: Sought::default(),
        };
        let takes_listener = |call: &&Call<'_>| {
            let typed = |&(index, var): &(u32, Var)| (var, call.callee.parameter_types().nth(index as usize));
            let mut given = arguments.of(&call.site).iter().map(typed).filter(|it| may_be_listener(it.1));
            survey.needs_model(call) && given.any(|it| listeners.signature(model, it).is_some())
        };
        let sets: FxHashSet<_> =
            survey.calls.iter().filter(takes_listener).filter_map(|it| survey.set_of(it.base?)).collect();
        listeners.registries = Sought::new(sets.into_iter().flat_map(|set| survey.solution.set(set)).copied());
        listeners
    }

    /// What calls the overrides of the objects in a variable, if it may have any.
    fn signature(&mut self, model: &mut Model<'_>, (var, class): Typed<'_>) -> Option<Signature> {
        let survey = model.survey;
        let class = class.filter(|_| self.objects.may_be_in(survey, var))?;
        let declared = survey.facts.names.types.find(class)?;
        let (signature, objects) = self.of_types.entry(declared).or_insert_with(|| {
            let signature = model.facts.names.signatures.intern(&format!("<overrides of {class}>"));
            let fitting: Vec<_> = self.overrides.iter().filter(|row| survey.is_kind_of(row.0, declared)).collect();
            model.facts.lookup.extend(fitting.iter().map(|row| (row.0, signature, row.1)));
            (signature, Sought::of_classes(survey, &fitting.iter().map(|row| row.0).collect()))
        });
        objects.may_be_in(survey, var).then_some(*signature)
    }

    /// Adds what a modelled call does with such objects.
    pub fn tell<'a>(&mut self, model: &mut Model<'a>, values: &mut Values<'a>) {
        let (survey, spot) = (model.survey, values.spot);
        let [receiver, arguments] = [Root::This, Root::Arguments(0)].map(|it| model.roots(values, &Operand::plain(it)));
        let registry = values.base.filter(|&base| self.registries.may_be_in(survey, base));
        if let Some(registry) = registry.filter(|_| !arguments.is_empty()) {
            let (events, labels) = (model.part("events"), model.labels(spot, &arguments));
            model.facts.store.push((registry, events, labels));
        }
        let candidates = (receiver.iter().filter(|root| has_own_methods(root.1)))
            .chain(arguments.iter().filter(|root| may_be_listener(root.1)));
        let listeners: Vec<_> = candidates.filter_map(|&it| Some((it.0, self.signature(model, it)?))).collect();
        if listeners.is_empty() {
            return;
        }

        let (told, events) = (model.labels(spot, &[receiver, arguments].concat()), model.part("events"));
        model.facts.load.extend(registry.map(|registry| (told, registry, events)));
        // Each parameter is also a place to write to, as the array is that a reader fills.
        let heap = model.new_heap("shadow", model.shadow);
        let (buffer, given, answer) = (model.allocate(spot, heap), model.var(spot), model.var(spot));
        model.facts.moves.extend([(given, told), (given, buffer)]);
        let written = model.labels(spot, &[(buffer, None)]);
        model.carry(written, answer);
        for (listener, signature) in listeners {
            let site = model.call(spot, listener, signature, answer);
            model.facts.actual_arg.extend((0..self.arity).map(|index| (site, index, given)));
            model.facts.actual_arg.push((site, CHARACTERS, told));
            model.facts.call_throw.extend(values.channels.iter().map(|&channel| (site, channel)));
            model.facts.store.push((listener, model.element, written));
        }
        for path in [Vec::new(), vec![Access::Elements(None)]] {
            let result = Operand { root: Root::Result, path };
            let roots = model.roots(values, &result);
            model.write(values, roots, &result, answer);
        }
    }
}
