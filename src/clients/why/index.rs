//! The facts, looked up by what they give a value to.

use super::link::{Call, Part, Statement, Target};
use crate::facts::{Channel, ELEMENT_FIELD, Facts, Field, Heap, Method, POINTEE_FIELD, Site, Var};
use crate::groups::{Groups, grouped};

/// One way for a variable or channel to get objects.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Statement(Statement),
    Parameter(Method, u32),
    This(Method),
    /// What the call returns or throws.
    Outcome(Site),
}

pub(super) struct Index {
    pub of_vars: Groups<Var, Definition>,
    pub of_channels: Groups<Channel, Definition>,
    pub of_static_fields: Groups<Field, Statement>,
    pub of_parts: Groups<Part, Statement>,
    pub calls: Groups<Site, Call>,
    pub arguments: Groups<Site, (u32, Var)>,
    pub returned: Groups<Method, Var>,
    pub exits: Groups<Method, Channel>,
    pub parts: Parts,
}

/// Says which fields are one.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    are_one: bool,
    element: Option<Field>,
    pointee: Option<Field>,
}

impl Parts {
    /// Whether the program has pointers in the manner of C.
    pub fn has_pointee(self) -> bool {
        self.pointee.is_some()
    }

    /// The part of an object that a load or store uses.
    pub fn of(self, statement: Statement) -> Part {
        match statement {
            Statement::Load { field, .. } | Statement::Store { field, .. } => self.of_field(field),
            _ => self.of_field(self.pointee),
        }
    }

    /// Without a field, the elements.
    pub fn of_field(self, field: Option<Field>) -> Part {
        match field.filter(|&field| Some(field) != self.element) {
            _ if self.are_one => Part::Any,
            Some(field) => Part::Field(field),
            None => Part::Elements,
        }
    }
}

/// Every call of the facts.
pub(super) fn calls(facts: &Facts) -> impl Iterator<Item = Call> {
    let call = |site, method, target| Call { site, method, target };
    let virtual_calls = facts.vcall.iter().enumerate();
    (virtual_calls.map(move |(row, &(base, signature, at, by))| call(at, by, Target::Virtual { base, signature, row })))
        .chain(
            facts
                .special_call
                .iter()
                .map(move |&(base, callee, at, by)| call(at, by, Target::Special { base, callee })),
        )
        .chain(facts.scall.iter().map(move |&(callee, at, by)| call(at, by, Target::Static { callee })))
        .chain(
            facts
                .reflective_call
                .iter()
                .map(move |&(base, action, at, by)| call(at, by, Target::Reflective { base, action })),
        )
}

impl Index {
    pub fn new(facts: &Facts, address_taken: &[(Var, Heap)], field_insensitive: bool) -> Index {
        let [element, pointee] = [ELEMENT_FIELD, POINTEE_FIELD].map(|name| facts.names.fields.find(name));
        let parts = Parts { are_one: field_insensitive, element, pointee };
        let same_cells = address_taken.iter().map(|&(var, heap)| (var, Statement::SameCell { var, heap }));
        let stores =
            (facts.store.iter().map(|&(base, field, from)| Statement::Store { base, field: Some(field), from }))
                .chain(facts.array_store.iter().map(|&(base, from)| Statement::Store { base, field: None, from }))
                .chain(same_cells.clone().map(|(_, statement)| statement));
        let static_stores =
            facts.static_store.iter().map(|&(field, from)| (field, Statement::StaticStore { field, from }));

        let of_vars = (assignments(facts, field_insensitive)
            .chain(same_cells)
            .map(|(var, statement)| (var, Definition::Statement(statement))))
        .chain(facts.formal_arg.iter().map(|&(method, index, var)| (var, Definition::Parameter(method, index))))
        .chain(facts.this_var.iter().map(|&(method, var)| (var, Definition::This(method))))
        .chain(facts.actual_return.iter().map(|&(site, var)| (var, Definition::Outcome(site))));
        let uncaught = |&(channel, ty, var, rest): &(_, _, _, Option<Channel>)| {
            rest.map(|rest| (rest, Statement::Uncaught { channel, ty, var, rest }))
        };
        let of_channels = (facts.throw.iter().map(|&(channel, var)| (channel, Statement::Throw { channel, var })))
            .chain(facts.catch.iter().filter_map(uncaught))
            .map(|(channel, statement)| (channel, Definition::Statement(statement)))
            .chain(facts.call_throw.iter().map(|&(site, channel)| (channel, Definition::Outcome(site))));
        Index {
            of_vars: grouped(of_vars),
            of_channels: grouped(of_channels),
            of_static_fields: grouped(static_stores),
            of_parts: grouped(stores.map(|store| (parts.of(store), store))),
            calls: grouped(calls(facts).map(|call| (call.site, call))),
            arguments: grouped(facts.actual_arg.iter().map(|&(site, index, var)| (site, (index, var)))),
            returned: grouped(facts.formal_return.iter().copied()),
            exits: grouped(facts.method_throw.iter().copied()),
            parts,
        }
    }
}

/// The statements that assign a variable without a call.
fn assignments(facts: &Facts, is_copy: bool) -> impl Iterator<Item = (Var, Statement)> {
    use Statement::*;
    let cast = |is_filter| move |&(to, from, ty): &(_, _, _)| (to, Cast { to, from, ty, is_filter });
    (facts.alloc.iter().map(|&(var, heap, method)| (var, Alloc { var, heap, method })))
        .chain(facts.moves.iter().map(|&(to, from)| (to, Move { to, from })))
        .chain(facts.cast.iter().map(cast(false)))
        .chain(facts.filter.iter().map(cast(true)))
        .chain(facts.load.iter().map(|&(to, base, field)| (to, Load { to, base, field: Some(field) })))
        .chain(facts.array_load.iter().map(|&(to, base)| (to, Load { to, base, field: None })))
        .chain(facts.static_load.iter().map(|&(to, field, method)| (to, StaticLoad { to, field, method })))
        .chain(facts.reflect.iter().map(|&(to, from, aspect, name)| (to, Reflect { to, from, aspect, name })))
        .chain(facts.field_address.iter().map(move |&(to, base, offset, stride, count)| {
            (to, FieldAddress { to, base, offset, stride, count, is_copy })
        }))
        .chain(facts.catch.iter().map(|&(channel, ty, var, rest)| (var, Catch { channel, ty, var, rest })))
}
