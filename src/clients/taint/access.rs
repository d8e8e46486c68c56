//! Reads and writes what a rule's operands name, with ordinary statements.

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::is_function_type;
use super::model::{Model, STRING, Typed, Values};
use super::operand::{Access, Operand, Root};
use super::pattern::MethodName;
use super::survey::Standing;
use crate::facts::{Field, Var};

impl<'a> Model<'a> {
    /// The variables that an operand starts from, other than those of harmless types.
    pub fn roots(&mut self, values: &Values<'a>, operand: &Operand) -> Vec<Typed<'a>> {
        let name = values.name;
        let arguments = |wanted: &dyn Fn(u32, bool) -> bool| {
            let typed = values.arguments.iter().map(|&(at, var)| (at, (var, name.parameter_types().nth(at as usize))));
            typed.filter(|&(at, (_, class))| wanted(at, class.is_some_and(is_function_type))).map(|it| it.1).collect()
        };
        let mut roots: Vec<Typed<'a>> = match operand.root {
            Root::Result if name.is_constructor() => values.base.iter().map(|&base| (base, name.class)).collect(),
            Root::This => values.base.iter().map(|&base| (base, name.class)).collect(),
            Root::Result | Root::Return => values.results.iter().map(|&result| (result, name.result)).collect(),
            Root::Argument(index) | Root::Parameter(Some(index)) => arguments(&|at, _| at == index),
            Root::Arguments(first) => arguments(&|at, is_function| at >= first && !is_function),
            Root::Functions => arguments(&|_, is_function| is_function),
            Root::Parameter(None) => arguments(&|_, _| true),
            Root::Characters => vec![(self.characters_of(self.spots[values.spot].method), Some(STRING))],
            Root::Static => {
                let part = if let Some(Access::Part(part)) = operand.path.first() { part } else { "" };
                let heap = self.facts.names.heaps.intern(&format!("<static {part}>"));
                self.facts.heap_type.push((heap, self.shadow));
                self.facts.shared_heap.push((heap,));
                vec![(self.allocate(values.spot, heap), None)]
            }
        };
        roots.retain(|&(_, class)| !class.is_some_and(|class| self.matcher.is_harmless(class)));
        roots
    }

    pub fn read(&mut self, values: &mut Values<'a>, operand: &Operand) -> Vec<Typed<'a>> {
        let roots = self.roots(values, operand);
        self.follow(values, roots, operand.steps())
    }

    pub fn follow(&mut self, values: &mut Values<'a>, roots: Vec<Typed<'a>>, path: &[Access]) -> Vec<Typed<'a>> {
        let mut step = |(var, _), access| (self.access(values, var, access), None);
        roots.into_iter().map(|root| path.iter().fold(root, &mut step)).collect()
    }

    fn access(&mut self, values: &mut Values<'a>, base: Var, access: &Access) -> Var {
        let fields = match access {
            Access::Call(_) => return self.call_back(values, base).1,
            Access::Elements(key) => match self.keyed_field(values, *key) {
                Some(keyed) => vec![keyed, self.unkeyed_field()],
                None => vec![self.element],
            },
            Access::Part(part) => vec![self.part(part)],
            Access::Fields => self.fields_under(base),
        };
        let held = self.var(values.spot);
        if *access == Access::Fields {
            self.facts.moves.push((held, base));
        }
        self.carry(held, base);
        let base = if *access == Access::Fields { held } else { base };
        self.facts.load.extend(fields.into_iter().map(|field| (held, base, field)));
        held
    }

    /// Where the elements under a constant key are. Some maps ignore the case of their keys.
    fn keyed_field(&mut self, values: &Values<'_>, key: Option<u32>) -> Option<Field> {
        let key = self.constant_argument(values, key?)?.to_lowercase();
        Some(self.facts.names.fields.intern(&format!("[\"{key}\"]")))
    }

    /// Where the elements are whose key is not known.
    fn unkeyed_field(&mut self) -> Field {
        self.facts.names.fields.intern("[?]")
    }

    /// The fields of followed classes that can be reached from a variable through such fields.
    fn fields_under(&mut self, var: Var) -> Vec<Field> {
        let (whole, solution, start) = (self.survey.facts, self.survey.solution, self.survey.set_of(var));
        if let Some(known) = self.fields_under.get(&start) {
            return known.clone();
        }
        let mut pending = Vec::from_iter(start);
        let (mut seen, mut fields) = (FxHashSet::default(), FxHashMap::from_iter([(self.element, true)]));
        while let Some(set) = pending.pop() {
            for &(field, held) in solution.set(set).iter().flat_map(|&heap| solution.fields(heap)) {
                let class = || MethodName::parse(solution.field_name(whole, field)).class;
                fields.entry(field).or_insert_with(|| self.survey.standing_of_named(class()) == Some(Standing::Own));
                pending.extend(seen.insert(held).then_some(held));
            }
        }
        let fields = fields.into_iter().filter_map(|(field, is_wanted)| is_wanted.then_some(field)).collect();
        self.fields_under.entry(start).or_insert(fields).clone()
    }

    /// Puts `value` where `operand` says, starting from `roots`. What goes into an argument becomes its element.
    pub fn write(&mut self, values: &mut Values<'a>, mut roots: Vec<Typed<'a>>, operand: &Operand, value: Var) {
        let is_new = values.name.is_constructor() && matches!(operand.root, Root::This | Root::Result);
        let (last, before) = match (operand.steps().split_last(), &operand.root) {
            (Some((last, before)), _) => (last, before),
            (None, Root::Result | Root::Return | Root::Parameter(_) | Root::Characters) if !is_new => {
                return self.facts.moves.extend(roots.iter().map(|root| (root.0, value)));
            }
            (None, _) => {
                roots.iter().filter(|_| is_new).for_each(|root| self.carry(root.0, value));
                // A string does not change, and the same one may turn up anywhere.
                roots.retain(|&(_, class)| class != Some(STRING));
                (&Access::Elements(None), &[][..])
            }
        };
        if operand.root == Root::Result && !is_new && !roots.is_empty() {
            roots = vec![(self.shadow(values), None)];
        }
        for (base, _) in self.follow(values, roots, before) {
            let fields = match last {
                Access::Call(only) => {
                    let parameters = self.call_back(values, base).0.into_iter().zip(0..);
                    let chosen = parameters.filter(|&(_, index)| only.is_none_or(|only| only == index));
                    self.facts.moves.extend(chosen.map(|(parameter, _)| (parameter, value)));
                    continue;
                }
                Access::Elements(key) => {
                    vec![self.element, self.keyed_field(values, *key).unwrap_or_else(|| self.unkeyed_field())]
                }
                Access::Part(part) => vec![self.part(part)],
                Access::Fields => self.fields_under(base),
            };
            self.facts.store.extend(fields.into_iter().map(|field| (base, field, value)));
        }
    }
}
