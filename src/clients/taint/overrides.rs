//! What the JDK gets out of the application's own collections and exceptions, by calling methods that they override.
//!
//! Transfers read elements. So where such an object goes to a modelled call, what those methods give becomes its elements.

use super::model::{Model, Values};
use super::survey::{Sought, Standing};
use crate::facts::{Signature, Type};

const ITERATOR: &str = "java.util.Iterator iterator()";

/// A type of the JDK, and a method through which an object of that type gives what it holds.
const GIVERS: [(&str, &str); 6] = [
    ("java.lang.Iterable", ITERATOR),
    ("java.util.List", "java.lang.Object get(int)"),
    ("java.util.Iterator", "java.lang.Object next()"),
    ("java.util.Enumeration", "java.lang.Object nextElement()"),
    ("java.util.concurrent.RecursiveTask", "java.lang.Object compute()"),
    ("java.lang.Throwable", "java.lang.String getMessage()"),
];

pub(super) struct Overrides {
    /// These call whichever of those methods an object has.
    element: Signature,
    iterator: Signature,
    objects: Sought,
}

impl Overrides {
    pub fn new(model: &mut Model<'_>) -> Overrides {
        let (survey, facts) = (model.survey, &mut model.facts);
        let names = &survey.facts.names;
        let [element, iterator] = ["<element>", "<iterator>"].map(|name| facts.names.signatures.intern(name));
        let mut rows = Vec::new();
        for (supertype, name) in GIVERS {
            let Some(signature) = names.signatures.find(name) else { continue };
            let is_own = |class: Type| {
                names.types.get(class).is_some_and(|name| {
                    survey.standing(class) == Standing::Own && survey.supertypes(name).iter().any(|it| it == supertype)
                })
            };
            let own = facts.lookup.iter().filter(|row| row.1 == signature && is_own(row.0));
            rows.extend(own.map(|row| (row.0, if name == ITERATOR { iterator } else { element }, row.2)));
        }
        let objects = Sought::of_classes(survey, &rows.iter().map(|row| row.0).collect());
        facts.lookup.extend(rows);
        Overrides { element, iterator, objects }
    }

    /// Makes those calls on the receiver and the arguments of a modelled call.
    pub fn ask(&mut self, model: &mut Model<'_>, values: &Values<'_>) {
        let (survey, vars) = (model.survey, values.base.into_iter().chain(values.arguments.iter().map(|it| it.1)));
        for var in vars.filter(|&var| self.objects.may_be_in(survey, var)) {
            let [held, iterator] = [(); 2].map(|()| model.var(values.spot));
            model.call(values.spot, var, self.element, held);
            model.call(values.spot, var, self.iterator, iterator);
            model.call(values.spot, iterator, self.element, held);
            model.facts.load.push((held, iterator, model.element));
            model.facts.store.push((var, model.element, held));
        }
    }
}
