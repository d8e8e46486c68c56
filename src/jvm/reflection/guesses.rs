//! The class of an object that is made from an unknown name, guessed from the casts that the object goes on to.
//!
//! Points-to sets would carry it through any shared collection to every cast of the program. So it is followed only
//! as a plain `Object`: through results and, in the application, through parameters, fields and a class's collections.

use rustc_hash::{FxHashMap, FxHashSet};

use super::aspects::Aspect;
use super::lookup::{Name, Query, Scope};
use super::nearness::can_load;
use super::relays::Action;
use super::subjects::{Mention, Sort, Subject, View};
use crate::facts::{Id, Text};
use crate::jvm::body::{Body, BodyBuilder, Op, Value};
use crate::jvm::bytecode::Pc;
use crate::jvm::classes::{Class, ClassId, Classes, Flags, MemberId, Origin};
use crate::jvm::descriptor;
use crate::jvm::ledger::Ledger;
use crate::jvm::models::synthetic::ANY;
use crate::walk::reach;

/// A type with more subtypes in the libraries says nothing about them.
const MOST_LIBRARY_SUBTYPES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::jvm) struct Guess {
    method: MemberId,
    pc: Pc,
    wanted: Wanted,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    Classes,
    /// With that many parameters, if the number is known.
    Constructors(Option<usize>, View),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// The result of a reflective call.
    Made(MemberId, Pc),
    /// A value that is just one of some others.
    Copy(MemberId, Value),
    Result(MemberId),
    Parameter(MemberId, u32),
    Field(MemberId),
    /// What a top-level class and its nested ones hand to the JDK to get back later.
    Handed(Box<str>),
    Cast(ClassId),
    /// The receiver of a method that is looked up by this name.
    Receiver(Box<str>),
}

#[derive(Default)]
pub(super) struct Flows {
    next: FxHashMap<Place, Vec<Place>>,
    followed: FxHashSet<(Guess, Place)>,
    pub guesses: Vec<(Guess, Text)>,
    /// How many of those have been followed since one of the `visited` places last got a new flow.
    answered: usize,
    visited: FxHashSet<Place>,
}

impl Flows {
    fn add(&mut self, from: Place, to: Place) {
        if self.visited.contains(&from) {
            self.answered = 0;
        }
        self.next.entry(from).or_default().push(to);
    }
}

impl Guess {
    pub(super) fn spell(&self, classes: &Classes) -> String {
        format!("guess at {} in {}", self.pc, classes.spell(self.method))
    }
}

impl BodyBuilder<'_> {
    /// What the unknown ones among `subjects` may be, judging by the result of this instruction's relays.
    pub(super) fn guess(&mut self, wanted: Wanted, subjects: Value) -> Value {
        let guess = Guess { method: self.method, pc: self.position.pc, wanted };
        if self.in_jdk() { Value::NONE } else { self.aspect(Aspect::Guess(guess), subjects) }
    }
}

/// Reads off a body how plain objects pass through it.
struct Tracer<'a> {
    classes: &'a Classes,
    body: &'a Body,
    in_application: bool,
}

impl Tracer<'_> {
    fn handed(&self) -> Option<Place> {
        let top_level = self.classes[self.body.method.class].name.split('$').next();
        top_level.filter(|_| self.in_application).map(|name| Place::Handed(name.into()))
    }

    fn field(&self, field: MemberId) -> Option<Place> {
        (self.in_application && *self.classes[field].descriptor == *ANY).then_some(Place::Field(field))
    }

    fn is_jdk(&self, method: MemberId) -> bool {
        self.classes[method.class].origin == Origin::Jdk
    }

    /// The values that one is a plain copy of.
    fn copied(&self, value: Value) -> impl Iterator<Item = Value> {
        let inputs = &self.body.graph.inputs[value.index()];
        let copied = match self.body.graph.ops[value.index()] {
            Op::Merge => &inputs[..],
            Op::Computed => &inputs[..1],
            _ => &[],
        };
        copied.iter().copied()
    }

    fn source(&self, value: Value) -> Option<Place> {
        let (method, node) = (self.body.method, value.index());
        match self.body.graph.ops[node] {
            Op::Merge | Op::Computed => Some(Place::Copy(method, value)),
            Op::Each { .. } => Some(Place::Made(method, self.body.graph.positions[node].pc)),
            Op::Call(call, _) if descriptor::result(&self.classes[call.method].descriptor) == ANY => {
                if self.is_jdk(call.method) { self.handed() } else { Some(Place::Result(call.method)) }
            }
            Op::Parameter(index) if self.in_application => Some(Place::Parameter(method, index)),
            Op::Load(field) | Op::StaticLoad(field) => self.field(field),
            Op::ArrayLoad => self.handed(),
            _ => None,
        }
    }

    /// Each value that a node uses, with the place that it goes to.
    fn sinks(&self, node: usize, mut add: impl FnMut(Value, Option<Place>)) {
        let (classes, graph) = (self.classes, &self.body.graph);
        let inputs = &graph.inputs[node];
        match graph.ops[node] {
            Op::Cast(class) => add(inputs[0], Some(Place::Cast(class))),
            Op::Return if descriptor::result(&classes[self.body.method].descriptor) == ANY => {
                add(inputs[0], Some(Place::Result(self.body.method)));
                add(inputs[0], self.handed().filter(|_| classes[self.body.method].name.starts_with("lambda$")));
            }
            Op::Store(field) | Op::StaticStore(field) => add(inputs[inputs.len() - 1], self.field(field)),
            Op::Call(call, _) if self.in_application => {
                let keeps = classes[call.class].name.starts_with("java.util.")
                    || classes[call.class].name == "java.lang.ThreadLocal";
                let parameters = descriptor::parameters(&classes[call.method].descriptor).zip(0..);
                for ((_, index), &argument) in parameters.zip(&inputs[1..]).filter(|((type_, _), _)| *type_ == ANY) {
                    add(argument, if keeps { self.handed() } else { Some(Place::Parameter(call.method, index)) });
                }
            }
            Op::Each { action: Action::Invoke, .. } if self.in_application => {
                // The methods come through a filter.
                let methods = graph.inputs[inputs[0].index()].iter();
                for lookup in methods.flat_map(|&methods| reach([methods], |value| self.copied(value))) {
                    if let Op::Reflect(aspect) = &graph.ops[lookup.index()]
                        && let Aspect::Members(Query { name: Name::Is(name), .. }) = &**aspect
                    {
                        add(inputs[1], Some(Place::Receiver(name.clone())));
                    }
                }
            }
            _ => {}
        }
    }
}

impl Ledger {
    pub(in crate::jvm) fn trace_plain_objects(&mut self, classes: &Classes, body: &Body) {
        let (method, origin) = (body.method, classes[body.method.class].origin);
        if origin == Origin::Jdk {
            return;
        }
        let tracer = Tracer { classes, body, in_application: origin == Origin::Application };
        let mut flow = |from, to| self.catalog.flows.add(from, to);
        let (mut untraced, mut is_traced) = (Vec::new(), vec![false; body.graph.ops.len()]);
        for node in 0..body.graph.ops.len() {
            tracer.sinks(node, |value, sink| untraced.extend(sink.map(|sink| (value, sink))));
            while let Some((value, sink)) = untraced.pop() {
                let Some(source) = tracer.source(value) else { continue };
                if !std::mem::replace(&mut is_traced[value.index()], true) {
                    untraced.extend(tracer.copied(value).map(|input| (input, source.clone())));
                }
                flow(source, sink);
            }
        }
        let member = &classes[method];
        if member.descriptor.contains(ANY)
            && !member.is(Flags::STATIC | Flags::PRIVATE)
            && Sort::of(member) == Sort::Method
        {
            let ancestors = classes.ancestors(method.class)[1..].iter();
            for overridden in ancestors.filter_map(|&class| classes.declared(class, &member.name, &member.descriptor)) {
                if tracer.is_jdk(overridden) {
                    tracer.handed().into_iter().for_each(|handed| flow(Place::Result(method), handed));
                    continue;
                }
                flow(Place::Result(method), Place::Result(overridden));
                for (_, index) in descriptor::parameters(&member.descriptor).zip(0..).filter(|(type_, _)| *type_ == ANY)
                {
                    flow(Place::Parameter(overridden, index), Place::Parameter(method, index));
                }
            }
        }
    }

    pub(super) fn answer_guesses(&mut self, classes: &Classes) {
        while let Some(&(guess, text)) = self.catalog.flows.guesses.get(self.catalog.flows.answered) {
            self.catalog.flows.answered += 1;
            self.answer_guess(classes, guess, text);
        }
    }

    fn answer_guess(&mut self, classes: &Classes, guess: Guess, text: Text) {
        let flows = &mut self.catalog.flows;
        let (mut unvisited, mut seen) = (vec![Place::Made(guess.method, guess.pc)], FxHashSet::default());
        let mut candidates = Vec::new();
        while let Some(place) = unvisited.pop() {
            unvisited.extend(flows.next.get(&place).into_iter().flatten().filter(|&next| seen.insert(next)).cloned());
            if matches!(place, Place::Cast(_) | Place::Receiver(_)) && flows.followed.insert((guess, place.clone())) {
                candidates.extend(suggested_by(classes, &place));
            }
            flows.visited.insert(place);
        }
        if candidates.is_empty() {
            return;
        }
        let (unknown, found) = match guess.wanted {
            Wanted::Classes => (Subject::UnknownClass, candidates.into_iter().map(Subject::Class).collect()),
            Wanted::Constructors(count, view) => {
                let (sort, parameters) = (Sort::Constructor, count.map(|count| vec![None; count]));
                let query = Query { sort, scope: Scope::Declared, name: Name::Any, parameters, view, jdk_asker: None };
                let constructors = candidates.into_iter().filter_map(|class| query.group(classes, class, None));
                (Subject::UnknownMember(sort, view), constructors.map(Subject::Members).collect())
            }
        };
        let unknown = self.entry(classes, unknown, Mention::default());
        self.add_aspects(classes, unknown, text, found, Mention { for_program: true, ..Mention::LOADED }, None);
    }
}

fn suggested_by(classes: &Classes, place: &Place) -> Vec<ClassId> {
    match place {
        &Place::Cast(class) => subtypes(classes, class),
        Place::Receiver(name) => {
            let declares = |&class: &ClassId| {
                classes[class].origin != Origin::Jdk && classes.members_named(class, name).next().is_some()
            };
            classes.application.iter().copied().filter(|&class| classes.ancestors(class).iter().any(declares)).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether all sorts of classes have this type.
pub(super) fn says_nothing(class: &Class) -> bool {
    matches!(&*class.name, "java.lang.Object" | "java.io.Serializable" | "java.lang.Cloneable" | "java.lang.Comparable")
}

/// The application and library classes that an object of this declared type may have, unless it could be anything.
pub(super) fn subtypes(classes: &Classes, declared: ClassId) -> Vec<ClassId> {
    let class = &classes[declared];
    match class.origin {
        _ if says_nothing(class) || class.name.ends_with("[]") => Vec::new(),
        Origin::Application => classes.application_subtypes(declared).collect(),
        _ => {
            let all = classes.concrete_subtypes(declared);
            let is_own = |class| classes.origin(class) == Origin::Application;
            let are_few = all.iter().filter(|&&class| !is_own(class)).count() <= MOST_LIBRARY_SUBTYPES;
            all.into_iter().filter(|&class| is_own(class) || are_few && can_load(classes, class)).collect()
        }
    }
}
