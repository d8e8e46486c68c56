//! Input in the message of an exception that other code makes, as `Integer.parseInt` does.
//!
//! The call throws the labels themselves, which stand for the exception. They have no class, so they are steered past
//! the handlers that could not get such an exception.

use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::Labelling;
use super::model::{Model, OBJECT, Values};
use super::operand::{Operand, Root};
use super::slice::new_var;
use super::survey::{Standing, Survey};
use crate::facts::Type;

/// The classes, with their subclasses, whose messages are not made of any argument's text.
const WITHOUT_INPUT: [&str; 7] = [
    "java.lang.ArithmeticException",
    "java.lang.ClassCastException",
    "java.lang.Error",
    "java.lang.IndexOutOfBoundsException",
    "java.lang.InterruptedException",
    "java.lang.NullPointerException",
    "java.lang.UnsupportedOperationException",
];
const CATCHING_ALL: [&str; 3] = [OBJECT, "java.lang.Throwable", "java.lang.Exception"];

/// Where the front end keeps what a container's handlers throw, for its handlers of exceptions.
const THROWN_TO_CONTAINER: &str = "<pointsto.Outside: java.lang.Object thrown>";

/// Whether a handler of that class may get an exception of other code with input in it.
fn may_quote(survey: &Survey<'_>, class: Type) -> bool {
    survey.standing(class) != Standing::Own
        && !survey.supertypes(&survey.facts.names[class]).iter().any(|it| WITHOUT_INPUT.contains(&&**it))
}

impl Model<'_> {
    /// Puts a handler for labels in front of each one that would take them wrongly, or wrongly pass them on.
    pub fn steer_thrown_labels(&mut self) {
        let (survey, facts, mut answers) = (self.survey, &mut self.facts, FxHashMap::default());
        for (mut channel, class, var, rest) in std::mem::take(&mut facts.catch) {
            let is_taker = *answers.entry(class).or_insert_with(|| may_quote(survey, class));
            if !is_taker || CATCHING_ALL.contains(&&survey.facts.names[class]) {
                let others = facts.names.channels.push_new(&[&format!("<taint {}>", facts.names.channels.len())]);
                let labels = if is_taker { var } else { new_var(facts) };
                facts.catch.push((std::mem::replace(&mut channel, others), self.label, labels, Some(others)));
                facts.throw.extend(rest.filter(|_| !is_taker).map(|rest| (rest, labels)));
            }
            facts.catch.push((channel, class, var, rest));
        }
    }

    /// Gives the labels that reach the container to the parameters that take its exceptions.
    pub fn hand_thrown_labels_over(&mut self) {
        let (survey, whole) = (self.survey, self.survey.facts);
        let Some(thrown) = whole.names.fields.find(THROWN_TO_CONTAINER) else { return };
        let uncaught = self.facts.names.fields.intern("<supplied exceptions>");
        for &(_, from) in whole.static_store.iter().filter(|row| row.0 == thrown) {
            let labels = new_var(&mut self.facts);
            self.carry(labels, from);
            self.facts.static_store.push((uncaught, labels));
        }
        let drivers: FxHashSet<_> = whole.static_load.iter().filter(|row| row.1 == thrown).map(|row| row.2).collect();
        let calls = survey.calls.iter().filter(|call| drivers.contains(&call.caller));
        let handlers: FxHashSet<_> = calls.flat_map(|call| survey.targets(call.site)).collect();
        for &(method, index, var) in whole.formal_arg.iter().filter(|row| handlers.contains(&row.0)) {
            let class = survey.name(method).parameter_types().nth(index as usize).unwrap_or_default();
            let is_thrown =
                survey.supertypes(class).iter().any(|it| it.ends_with("Exception") || it.ends_with("Throwable"));
            if is_thrown
                && survey.follows(method)
                && whole.names.types.find(class).is_some_and(|it| may_quote(survey, it))
            {
                self.facts.static_load.push((var, uncaught, method));
            }
        }
    }
}

impl<'a> Labelling<'a> {
    /// Has a call throw the input in its receiver and its arguments.
    pub fn throw_input(&mut self, values: &Values<'a>) {
        let model = &mut self.model;
        let mut roots = model.roots(values, &Operand::plain(Root::Arguments(0)));
        if !values.name.is_constructor() {
            roots.extend(model.roots(values, &Operand::plain(Root::This)));
        }
        if roots.is_empty() || values.channels.is_empty() {
            return;
        }
        let holds_text = |class: &str| class.ends_with("[]") || class == "java.lang.CharSequence";
        let (holders, others): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| root.1.is_some_and(holds_text));
        let held = (!holders.is_empty()).then(|| model.labels(values.spot, &holders));
        let thrown = model.var(values.spot);
        model.facts.filter.extend(others.iter().map(|root| root.0).chain(held).map(|var| (thrown, var, self.input)));
        model.facts.throw.extend(values.channels.iter().map(|&channel| (channel, thrown)));
    }
}
