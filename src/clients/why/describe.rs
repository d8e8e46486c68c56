//! Chains of statements as people read them.

use super::link::{Cell, Passage, Statement, strays};
use super::rows::{call_row, row};
use super::spelling::{Spelling, model, short};
use super::{Explainer, Hop};
use crate::clients::Place;
use crate::facts::{Field, Heap, Method, POINTEE_FIELD, Site, Var};
use crate::solution::CallingContext;

impl Explainer<'_> {
    /// An object's short name, with the place of its allocation.
    pub(super) fn object(&self, heap: Heap) -> String {
        let (name, place) = (short(self.graph.heap_name(heap)), self.positions.of_names.of_heap(heap));
        match place.filter(|place| place.line > 0) {
            Some(Place { file, line }) => format!("`{name}` ({}:{line})", file.rsplit('/').next().unwrap_or(&file)),
            None => format!("`{name}`"),
        }
    }

    pub(super) fn method(&self, method: Method) -> String {
        format!("`{}`", short(&self.graph.facts.names[method]))
    }

    pub(super) fn in_context(&self, name: &str, ctx: CallingContext) -> String {
        if ctx == CallingContext::EMPTY {
            name.to_owned()
        } else {
            format!("{name} @ {}", ctx.name(&self.graph.facts.names))
        }
    }

    fn cell(&self, cell: Cell, passage: &Passage) -> String {
        let name = cell.name(&self.graph.facts.names);
        match (cell, passage.through) {
            (Cell::Var(ctx, _) | Cell::Channel(ctx, _), _) => self.in_context(name, ctx),
            (Cell::Part(_), Some(base)) => format!("{name} of {}", self.graph.heap_name(base)),
            (Cell::Nowhere, _) => self.graph.heap_name(passage.heap).to_owned(),
            _ => name.to_owned(),
        }
    }

    pub(super) fn hop(&self, statement: String, effect: String, method: Option<Method>, ctx: CallingContext) -> Hop {
        let names = &self.graph.facts.names;
        Hop {
            statement,
            effect,
            method: method.map(|method| names[method].to_owned()),
            context: ctx.elements().map(|element| element.name(names).to_owned()).collect(),
            model: method.and_then(|method| model(&names[method])),
            ..Hop::default()
        }
    }

    pub(super) fn describe(&self, chain: &[Passage]) -> Vec<Hop> {
        let passages = chain.iter().zip(strays(chain)).enumerate();
        passages.flat_map(|(at, (passage, stray))| self.describe_passage(passage, at == 0, stray)).collect()
    }

    /// `stray` is the call that the object came in by, if it now leaves by another.
    pub(super) fn describe_passage(&self, passage: &Passage, is_first: bool, stray: Option<Site>) -> Vec<Hop> {
        let mut hops = self.hops(passage, is_first);
        if passage.is_reversed {
            hops.reverse();
            for hop in &mut hops {
                std::mem::swap(&mut hop.from, &mut hop.to);
                hop.holder = None;
                hop.effect = "unification also passes it against this statement".into();
            }
        } else if let (Some(last), Some(entered)) = (hops.last_mut(), stray) {
            let other = Spelling::new(&self.graph).site(entered);
            last.effect += &format!("; the analysis does not tell this call from `{other}`");
        }
        hops
    }

    fn hops(&self, passage: &Passage, is_first: bool) -> Vec<Hop> {
        let (graph, link) = (&self.graph, passage.link);
        let (names, spell) = (&graph.facts.names, Spelling::new(graph));
        let (statement, effect, facts) = self.words(passage);
        let method = match (link.statement, link.to, link.from) {
            (Statement::Alloc { method: Some(method), .. } | Statement::StaticLoad { method, .. }, ..) => Some(method),
            (it, ..) if let Some(site) = it.enters().or(it.leaves()) => {
                graph.index.calls.of(&site).iter().map(|call| call.method).min_by_key(|&method| &names[method])
            }
            (_, Cell::Var(_, var), _) | (_, _, Cell::Var(_, var)) => graph.solution.owners().of_var(var).method(),
            (_, Cell::Channel(_, channel), _) => graph.solution.owners().of_channel(channel).method(),
            _ => None,
        };
        let starts_here = link.statement.makes_objects() && (is_first || passage.through.is_none());
        let mut hop = Hop {
            place: self.positions.of(link.statement),
            from: self.cell(if starts_here { Cell::Nowhere } else { link.from }, passage),
            to: self.cell(link.to, passage),
            holder: link.to.var(),
            facts,
            ..self.hop(statement, effect, method, link.ctx)
        };
        hop.model = hop.model.or(match link.statement {
            Statement::Load { field, .. } | Statement::Store { field, .. } => field.and_then(|it| model(&names[it])),
            Statement::StaticLoad { field, .. } | Statement::StaticStore { field, .. } => model(&names[field]),
            Statement::Reflect { .. } => Some("reflection"),
            Statement::SameCell { .. } => Some("addresses of variables"),
            _ => None,
        });
        let Statement::Return { callee, returned, .. } = link.statement else { return vec![hop] };
        let result = self.in_context(&format!("result of {}", &names[callee]), link.callee_ctx);
        let returning = Hop {
            place: self.positions.of_return(returned),
            from: std::mem::replace(&mut hop.from, result.clone()),
            to: result,
            facts: vec![row!(names: FormalReturn(callee, returned))],
            ..self.hop(format!("return {}", spell.value(returned)), "returns it".into(), Some(callee), link.callee_ctx)
        };
        vec![returning, hop]
    }

    /// Such as ``field `next` of `Main.main/new Node/0` ``.
    fn part(&self, field: Option<Field>, base: Option<Heap>) -> String {
        let base = base.map_or_else(|| "an object of the base's class".to_owned(), |base| self.object(base));
        match field.map(|field| Spelling::new(&self.graph).field(field)) {
            _ if self.graph.fixpoint.semantics.field_insensitive => format!("the one cell for all fields of {base}"),
            Some(POINTEE_FIELD) => base,
            Some(field) => format!("field `{field}` of {base}"),
            None => format!("an element of {base}"),
        }
    }

    /// The statement, what it does to the object, and its rows.
    fn words(&self, passage: &Passage) -> (String, String, Vec<String>) {
        let (names, spell) = (&self.graph.facts.names, Spelling::new(&self.graph));
        let Passage { link, heap, through, .. } = *passage;
        let made = || match through {
            Some(origin) if origin == heap => "stays in the same cell".to_owned(),
            Some(origin) => format!("gives `{}` for {}", short(&names[heap]), self.object(origin)),
            None => format!("gives `{}`", short(&names[heap])),
        };
        let (effect, facts): (String, _) = match link.statement {
            Statement::Alloc { var, heap: named, method } => {
                let (name, expression) = (short(&names[heap]), spell.expression(link.statement));
                let effect = match expression.starts_with("new ") {
                    _ if expression == name => "gives the object".to_owned(),
                    true => format!("allocates `{name}`"),
                    false => format!("gives `{name}`"),
                };
                (effect, vec![row!(names: Alloc(var, named, method))])
            }
            Statement::Move { to, from } if spell.is_version(from, to) => {
                ("holds it".into(), vec![row!(names: Move(to, from))])
            }
            Statement::Move { to, from } => ("copies it".into(), vec![row!(names: Move(to, from))]),
            Statement::Cast { to, from, ty, is_filter: false } => {
                ("lets it pass".into(), vec![row!(names: Cast(to, from, ty))])
            }
            Statement::Cast { to, from, ty, .. } => {
                (format!("takes it as a `{}`", spell.type_(ty)), vec![row!(names: Filter(to, from, ty))])
            }
            Statement::Load { to, base, field } => {
                let row =
                    if field.is_some() { row!(names: Load(to, base, field)) } else { row!(names: ArrayLoad(to, base)) };
                (format!("reads it from {}", self.part(field, through)), vec![row])
            }
            Statement::Store { base, field, from } => {
                let row = if field.is_some() {
                    row!(names: Store(base, field, from))
                } else {
                    row!(names: ArrayStore(base, from))
                };
                (format!("stores it in {}", self.part(field, through)), vec![row])
            }
            Statement::StaticLoad { to, field, method } => {
                ("reads it from the static field".into(), vec![row!(names: StaticLoad(to, field, method))])
            }
            Statement::StaticStore { field, from } => {
                ("stores it in the static field".into(), vec![row!(names: StaticStore(field, from))])
            }
            Statement::SameCell { var, .. } => {
                (format!("is the cell that `&{}` points to", spell.local(var)), Vec::new())
            }
            Statement::Reflect { to, from, aspect, name } => {
                (made(), vec![row!(names: Reflect(to, from, aspect, name))])
            }
            Statement::FieldAddress { to, base, offset, stride, count, is_copy } => (
                if is_copy { "copies it, as all fields are one".into() } else { made() },
                vec![row!(names: FieldAddress(to, base, offset, stride, count))],
            ),
            Statement::Argument { site, index, actual, callee, formal } => (
                format!("passes it to {}", self.parameter(callee, formal)),
                vec![row!(names: ActualArg(site, index, actual)), row!(names: FormalArg(callee, index, formal))],
            ),
            Statement::Receiver { call, callee, this } => (
                format!("passes it to {}", self.parameter(callee, this)),
                vec![call_row(call, names), row!(names: ThisVar(callee, this))],
            ),
            Statement::Return { site, result, callee, .. } => {
                (format!("gets it from {}", self.callee(callee)), vec![row!(names: ActualReturn(site, result))])
            }
            Statement::Throw { channel, var } => ("throws it".into(), vec![row!(names: Throw(channel, var))]),
            Statement::Unwind { site, arriving, callee, leaving } => (
                format!("throws it out of {}", self.callee(callee)),
                vec![row!(names: MethodThrow(callee, leaving)), row!(names: CallThrow(site, arriving))],
            ),
            Statement::Catch { channel, ty, var, rest } => {
                ("catches it".into(), vec![row!(names: Catch(channel, ty, var, rest))])
            }
            Statement::Uncaught { channel, ty, var, rest } => {
                ("does not catch it".into(), vec![row!(names: Catch(channel, ty, var, rest))])
            }
        };
        (spell.statement(link.statement), effect, facts)
    }

    pub(super) fn callee(&self, callee: Method) -> String {
        model(&self.graph.facts.names[callee])
            .map_or_else(|| self.method(callee), |model| format!("the model of {model}"))
    }

    fn parameter(&self, callee: Method, var: Var) -> String {
        match model(&self.graph.facts.names[callee]) {
            Some(_) => self.callee(callee),
            None => format!("`{}` of {}", Spelling::new(&self.graph).local(var), self.method(callee)),
        }
    }
}
