//! The analyses, in Datalog.
//!
//! Read `textbook.rs` first, then the core in `andersen.rs`. A sensitivity only builds contexts, so all of them run the one ascent
//! program below, which is the core with a module for each language feature.

mod andersen;
mod batches;
pub mod call_site;
mod class_init;
pub mod context_insensitive;
mod exceptions;
mod field_addresses;
pub mod hierarchy;
mod inputs;
pub mod object;
mod reflection;
pub mod selection;
pub mod selective;
pub mod steensgaard;
pub mod taint;
pub mod taint_contexts;
pub mod textbook;
pub mod type_sensitive;
mod waves;

use crate::engine::aspects::{aspects, relays};
use crate::engine::functions::*;
use crate::engine::providers::{lists, rows, sets, table};
use crate::engine::shifts::shifted;
use crate::engine::{Context, Derived, Object, Objects};
use crate::facts::{Field, Heap, Method, Signature, Site, Text, Type, Var};
use crate::program::{Accessor, Selection, Shift, Statements};

ascent::ascent! {
    struct PointsToRules;
    include_source!(self::inputs::inputs);
    include_source!(self::andersen::andersen);
    include_source!(self::exceptions::exceptions);
    include_source!(self::class_init::class_init);
    include_source!(self::reflection::reflection);
    include_source!(self::field_addresses::field_addresses);
    include_source!(self::batches::batches);
    include_source!(self::waves::waves);
}

macro_rules! give {
    ($statements:ident to $rules:ident: $($relation:ident)*) => { $($rules.$relation = $statements.$relation;)* };
}
use give;

/// Runs the rules to their fixpoint.
pub fn solve(statements: Statements) -> Derived {
    let mut rules = PointsToRules::default();
    give!(statements to rules: entry alloc moves cast load store static_load static_store);
    give!(statements to rules: vcall scall special_call formal_arg actual_arg formal_return actual_return this_var);
    give!(statements to rules: throw call_throw plain_call_throw catch method_throw);
    give!(statements to rules: initializes_class initializes_parent class_initializer);
    give!(statements to rules: reflect select reflective_call field_address);
    give!(statements to rules: batched_load batched_store batched_call);
    rules.run();
    Derived {
        vars: rules.__var_points_to_ind_common.into_cells(),
        fields: rules.__field_points_to_ind_common.into_cells(),
        calls: rules.__call_graph_ind_common.into_rows(),
        reachable: rules.__reachable_ind_common.into_rows(),
        by_representative: true,
    }
}
