//! Characters and bytes. Facts have no variables for them, so all those of a method are one value.

use super::model::{CHARACTERS, Model};
use super::pattern::MethodName;
use super::slice::new_var;

/// Streams pass a character as an `int`.
fn takes_character(name: &MethodName<'_>) -> bool {
    name.parameter_types().any(|class| class == "char") || (name.name, name.parameters) == ("write", Some("int"))
}

fn gives_character(name: &MethodName<'_>) -> bool {
    name.result == Some("char") || (name.result, name.name, name.parameters) == (Some("int"), "read", Some(""))
}

impl Model<'_> {
    /// Has that value go with a character to other methods, and back.
    pub fn pass_characters(&mut self) {
        let survey = self.survey;
        for call in &survey.calls {
            let (takes, gives) = (takes_character(&call.callee), gives_character(&call.callee));
            if (takes || gives) && !survey.needs_model(call) {
                let characters = self.characters_of(call.caller);
                self.facts.actual_arg.extend(takes.then_some((call.site, CHARACTERS, characters)));
                self.facts.actual_return.extend(gives.then_some((call.site, characters)));
            }
        }
        for (method, name) in survey.methods().map(|method| (method, survey.name(method))) {
            if takes_character(&name) || gives_character(&name) {
                let characters = self.characters_of(method);
                self.facts.formal_arg.push((method, CHARACTERS, characters));
                self.facts.formal_return.extend(gives_character(&name).then_some((method, characters)));
            }
        }
    }

    /// Has it go into the fields and arrays that the method writes a character to, and out of those that it reads.
    pub fn keep_characters(&mut self) {
        let survey = self.survey;
        for &(method, base, field) in survey.facts.char_store.iter().filter(|row| survey.follows(row.0)) {
            let characters = self.characters_of(method);
            match base {
                Some(base) => self.facts.store.push((base, field.unwrap_or(self.element), characters)),
                None => self.facts.static_store.extend(field.map(|field| (field, characters))),
            }
        }
        for &(method, base, field) in survey.facts.char_load.iter().filter(|row| survey.follows(row.0)) {
            let (characters, held) = (self.characters_of(method), new_var(&mut self.facts));
            match base {
                Some(base) => {
                    self.facts.load.push((held, base, field.unwrap_or(self.element)));
                    self.carry(characters, base);
                }
                None => self.facts.static_load.extend(field.map(|field| (held, field, method))),
            }
            self.carry(characters, held);
        }
    }
}
