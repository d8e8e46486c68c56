//! The one-statement methods that `rules/batches.rs` hands large sets to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CellKind, Program, Statements};
use crate::facts::{IdVec, Method, Signature, Site, Var};

/// A stand-in for `value = base.field` or for `base.field = value`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Accessor {
    pub method: Method,
    pub base: Var,
    pub value: Var,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Virtual(Signature),
    Special(Method),
}

/// What passes between a caller and a callee, besides the receiver.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Passed {
    Argument(u32),
    Result,
    Exception,
}

pub(super) fn add(program: &mut Program, statements: &mut Statements) {
    add_accessors(program, statements);
    add_forwarders(program, statements);
}

fn add_accessors(program: &mut Program, statements: &mut Statements) {
    let mut accessor = || {
        let method = program.add_method();
        let [base, value] = [(); 2].map(|()| program.add_var(method, CellKind::Including));
        Accessor { method, base, value }
    };
    let (mut readers, mut writers) = (FxHashMap::default(), FxHashMap::default());
    for &(to, base, field) in &statements.load {
        statements.batched_load.push((to, base, *readers.entry(field).or_insert_with(&mut accessor)));
    }
    for &(base, field, from) in &statements.store {
        statements.batched_store.push((base, *writers.entry(field).or_insert_with(&mut accessor), from));
    }
    statements.load.extend(readers.into_iter().map(|(field, reader)| (reader.value, reader.base, field)));
    statements.store.extend(writers.into_iter().map(|(field, writer)| (writer.base, field, writer.value)));
}

/// A forwarder is `stand_in(args) { return this.callee(args); }`, with as many arguments as its callers pass.
fn add_forwarders(program: &mut Program, statements: &mut Statements) {
    let virtual_calls =
        statements.vcall.iter().map(|&(base, signature, site, _)| (base, Callee::Virtual(signature), site));
    let special_calls =
        statements.special_call.iter().map(|&(base, target, site, _)| (base, Callee::Special(target), site));
    let calls: Vec<_> = virtual_calls.chain(special_calls).collect();

    let mut forwarders = FxHashMap::default();
    let mut of_site: IdVec<Site, smallvec::SmallVec<(Method, Site), 1>> =
        IdVec::filled(Default::default(), program.site_count);
    for (base, callee, site) in calls {
        let forwarder = *forwarders.entry(callee).or_insert_with(|| {
            let (method, inner_site) = (program.add_method(), program.add_site());
            let this = program.add_var(method, CellKind::Including);
            statements.this_var.push((method, this));
            match callee {
                Callee::Virtual(signature) => statements.vcall.push((this, signature, inner_site, method)),
                Callee::Special(target) => statements.special_call.push((this, target, inner_site, method)),
            }
            (method, inner_site)
        });
        statements.batched_call.push((base, site, forwarder.0));
        of_site[site].push(forwarder);
    }

    let arguments = statements.actual_arg.iter().map(|&(site, index, _)| (site, Passed::Argument(index)));
    let results = statements.actual_return.iter().map(|&(site, _)| (site, Passed::Result));
    let exceptions = statements.call_throw.iter().map(|&(site, _)| (site, Passed::Exception));
    let needed: FxHashSet<_> = arguments
        .chain(results)
        .chain(exceptions)
        .flat_map(|(site, passed)| of_site[site].iter().map(move |&forwarder| (forwarder, passed)))
        .collect();
    for ((method, inner_site), passed) in needed {
        let var = program.add_var(method, CellKind::Including);
        match passed {
            Passed::Argument(index) => {
                statements.formal_arg.push((method, index, var));
                statements.actual_arg.push((inner_site, index, var));
            }
            Passed::Result => {
                statements.formal_return.push((method, var));
                statements.actual_return.push((inner_site, var));
            }
            Passed::Exception => {
                statements.method_throw.push((method, var));
                statements.call_throw.push((inner_site, var));
            }
        }
    }
}
