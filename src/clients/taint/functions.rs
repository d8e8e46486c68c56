//! The functions that transfers call back, whatever their interface.

use rustc_hash::FxHashSet;

use super::model::{Model, OBJECT, Values};
use super::pattern::MethodName;
use super::slice::{new_site, new_var};
use crate::facts::{Signature, Var};

/// The most parameters that a function of the JDK has.
pub(super) const FUNCTION_ARITY: usize = 2;

pub(super) fn is_function_type(class: &str) -> bool {
    let others = ["java.lang.Runnable", "java.util.Comparator", "java.util.concurrent.Callable"];
    class.starts_with("java.util.function.") || class == "java.util.stream.Collector" || others.contains(&class)
}

/// Whether this may be the method of one of those types.
pub(super) fn is_function_method(name: &MethodName<'_>) -> bool {
    let stem = name.name.split("As").next().unwrap_or_default();
    matches!(stem, "apply" | "accept" | "test" | "compare")
        || name.parameters == Some("") && matches!(stem, "get" | "run" | "call")
}

impl Model<'_> {
    /// A shadow that is called stands for a function that the library made, perhaps of others, as `andThen` does.
    pub fn define_functions(&mut self) {
        let signatures = &self.survey.facts.names.signatures;
        let functional: FxHashSet<_> =
            signatures.ids().filter(|&it| is_function_method(&MethodName::parse(&signatures[it]))).collect();
        let functions = self.facts.lookup.iter().filter(|row| functional.contains(&row.1));
        let functions: Vec<_> = functions.map(|&(class, _, method)| (class, self.call_back, method)).collect();
        self.facts.lookup.extend(functions);

        let method = self.facts.names.methods.intern("<composed function>");
        // A shadow passes for any interface, but the JDK's functions take plain objects.
        let is_erased = |it: &Signature| MethodName::parse(&signatures[*it]).parameter_types().all(|it| it == OBJECT);
        let called = functional.into_iter().filter(is_erased).chain([self.call_back]);
        self.facts.lookup.extend(called.map(|signature| (self.shadow, signature, method)));
        let [this, parts, value] = [(); 3].map(|()| new_var(&mut self.facts));
        let (site, field) = (new_site(&mut self.facts), self.facts.names.fields.intern(".functions"));
        self.facts.this_var.push((method, this));
        self.facts.load.push((parts, this, field));
        self.facts.vcall.push((parts, self.call_back, site, method));
        for index in 0..FUNCTION_ARITY as u32 {
            self.facts.formal_arg.push((method, index, value));
            self.facts.actual_arg.push((site, index, value));
        }
        self.facts.actual_return.push((site, value));
        self.facts.formal_return.push((method, value));
    }

    /// The parameters and the result of a call of `function`.
    pub fn call_back(&mut self, values: &mut Values<'_>, function: Var) -> ([Var; FUNCTION_ARITY], Var) {
        if let Some(&(_, parameters, result)) = values.callbacks.iter().find(|made| made.0 == function) {
            return (parameters, result);
        }
        let (parameters, result) = ([(); FUNCTION_ARITY].map(|()| self.var(values.spot)), self.var(values.spot));
        let site = self.call(values.spot, function, self.call_back, result);
        self.facts.actual_arg.extend(parameters.iter().zip(0..).map(|(&var, index)| (site, index, var)));
        self.facts.call_throw.extend(values.channels.iter().map(|&channel| (site, channel)));
        values.callbacks.push((function, parameters, result));
        (parameters, result)
    }
}
