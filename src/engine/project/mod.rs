//! From the solver's numbered contexts and objects to a solution's plain data.

mod calls;
mod points_to;
mod with_contexts;

use super::{Context, Objects, Slot};
use crate::facts::{IdVec, Method, Site};

/// The relations that the rules derived.
#[derive(Default)]
pub struct Derived {
    pub vars: IdVec<Slot, Objects>,
    pub fields: IdVec<Slot, Objects>,
    pub calls: Vec<(Context, Site, Context, Method)>,
    pub reachable: Vec<(Context, Method)>,
    /// Whether, under unification, a cell holds one object that stands for its class.
    pub by_representative: bool,
}
