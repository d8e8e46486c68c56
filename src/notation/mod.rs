//! The textbook notation: pointer statements to facts. docs/notation.md describes it.

mod parse;

use std::path::Path;

use crate::error::{Error, Result};
use crate::facts::text_file::read_text;
use crate::facts::{Facts, Heap, Method, POINTEE_FIELD, Text, Var};
use parse::{Place, Statement, Value};

/// The one method that holds every statement.
const MAIN: &str = "main";

/// Adds the statements of a `.pts` file to `facts`. After an error, `facts` is unchanged.
pub fn read(path: &Path, facts: &mut Facts) -> Result<()> {
    let text = read_text(path)?;
    let statements = parse::statements(&text, path)?;
    if statements.is_empty() {
        return Err(Error::new("this file has no statements").at(path.display()).help(parse::FORMS));
    }
    let file = facts.names.texts.intern(&path.file_name().unwrap_or_default().to_string_lossy());
    let main = facts.names.methods.intern(MAIN);
    // The field's presence is what makes the variable `x` and the object `x` one cell. A row of its own keeps it
    // present when the facts are written out, even if no statement has a `*`.
    let pointee = facts.names.fields.intern(POINTEE_FIELD);
    facts.field_owner.push((pointee, facts.names.types.intern("pointer")));
    facts.entry.push((main,));
    facts.method_location.push((main, file, statements[0].line));
    let mut program = Program { facts, file, main, located: Default::default(), counts: Default::default() };
    statements.iter().for_each(|statement| program.add(statement));
    Ok(())
}

struct Program<'a> {
    facts: &'a mut Facts,
    file: Text,
    main: Method,
    /// The variables that an earlier statement assigns.
    located: rustc_hash::FxHashSet<Var>,
    /// For each type, how many numbers have been tried for its objects.
    counts: rustc_hash::FxHashMap<&'a str, usize>,
}

impl<'a> Program<'a> {
    fn add(&mut self, &Statement { place, value, line }: &Statement<'a>) {
        match (place, value) {
            (Place::Var(to), value) => {
                let to = self.facts.names.vars.intern(to);
                if self.located.insert(to) {
                    self.facts.var_location.push((to, self.file, line));
                }
                self.assign(to, value, line);
            }
            (Place::Field(base, field), Value::Read(Place::Var(from))) => {
                let names = &mut self.facts.names;
                self.facts.store.push((names.vars.intern(base), names.fields.intern(field), names.vars.intern(from)));
            }
            (Place::Field(..), _) => unreachable!("the parser lets a store take only a variable"),
        }
    }

    fn assign(&mut self, to: Var, value: Value<'a>, line: u32) {
        let names = &mut self.facts.names;
        match value {
            Value::Read(Place::Var(from)) => self.facts.moves.push((to, names.vars.intern(from))),
            Value::Read(Place::Field(base, field)) => {
                self.facts.load.push((to, names.vars.intern(base), names.fields.intern(field)));
            }
            Value::Address(name) => {
                let is_new = names.heaps.find(name).is_none();
                let heap = names.heaps.intern(name);
                self.facts.heap_location.extend(is_new.then_some((heap, self.file, line)));
                self.facts.alloc.push((to, heap, Some(self.main)));
            }
            Value::New(type_name) => {
                let heap = self.new_heap(type_name);
                self.facts.heap_type.push((heap, self.facts.names.types.intern(type_name)));
                self.facts.heap_location.push((heap, self.file, line));
                self.facts.alloc.push((to, heap, Some(self.main)));
            }
            Value::Null => {}
        }
    }

    /// `new T/0`, `new T/1` and so on, past those that another file has made.
    fn new_heap(&mut self, type_name: &'a str) -> Heap {
        let count = self.counts.entry(type_name).or_default();
        loop {
            let name = format!("new {type_name}/{count}");
            *count += 1;
            if self.facts.names.heaps.find(&name).is_none() {
                return self.facts.names.heaps.intern(&name);
            }
        }
    }
}
