//! Where each statement is in the source.

use super::link::Statement;
use crate::clients::{Place, Places, Stated};
use crate::facts::{Facts, Heap, Var};
use crate::groups::{Groups, grouped};

pub(super) struct Positions<'a> {
    pub of_names: Places<'a>,
    allocations: Groups<Heap, Var>,
}

impl<'a> Positions<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let allocations = grouped(facts.alloc.iter().map(|&(var, heap, _)| (heap, var)));
        Positions { of_names: Places::new(facts), allocations }
    }

    /// Where the facts have no line for a statement, the file of its variable is better than a wrong line.
    fn in_file_of(&self, var: Var) -> Option<Place> {
        self.of_names.of_var(var).map(|place| Place { line: 0, ..place })
    }

    pub fn of_return(&self, returned: Var) -> Option<Place> {
        self.of_names.of_statement(Stated::Return(returned)).or_else(|| self.in_file_of(returned))
    }

    /// For a call, the place in the caller.
    pub fn of(&self, statement: Statement) -> Option<Place> {
        let names = &self.of_names;
        let assigned = |to, from| names.of_statement(Stated::Assign(to, from));
        match statement {
            Statement::Alloc { var, heap, .. } => names.of_statement(Stated::Alloc(var, heap)).or_else(|| {
                let own = names.of_heap(heap).filter(|_| self.allocations.of(&heap).len() == 1);
                own.or_else(|| names.of_var(var)).or_else(|| names.of_heap(heap))
            }),
            Statement::Move { to, from }
            | Statement::Cast { to, from, .. }
            | Statement::Load { to, base: from, .. }
            | Statement::FieldAddress { to, base: from, .. }
            | Statement::Reflect { to, from, .. } => assigned(to, from).or_else(|| names.of_var(to)),
            Statement::StaticLoad { to, .. } => assigned(to, to).or_else(|| names.of_var(to)),
            Statement::SameCell { var, .. } | Statement::Catch { var, .. } | Statement::Uncaught { var, .. } => {
                names.of_var(var)
            }
            Statement::Store { base, field, from } => {
                names.of_statement(Stated::Store(from, Some(base), field)).or_else(|| self.in_file_of(base))
            }
            Statement::StaticStore { field, from } => {
                names.of_statement(Stated::Store(from, None, Some(field))).or_else(|| self.in_file_of(from))
            }
            Statement::Throw { var, .. } => names.of_statement(Stated::Throw(var)).or_else(|| self.in_file_of(var)),
            Statement::Receiver { call, .. } => names.of_site(call.site),
            Statement::Argument { site, .. } | Statement::Return { site, .. } | Statement::Unwind { site, .. } => {
                names.of_site(site)
            }
        }
    }

    /// The variables that `heap` is allocated into.
    pub fn allocations(&self, heap: Heap) -> &[Var] {
        self.allocations.of(&heap)
    }
}
