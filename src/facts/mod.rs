//! Programs as relations: the only thing that a front end hands to the solver.

mod application;
pub mod cell;
mod doop;
mod folder;
mod ids;
pub(crate) mod lambda;
mod layouts;
mod lint;
mod names;
mod owners;
mod schema;
mod table;
pub(crate) mod text_file;

pub(crate) use folder::{FactFiles, TABLE_EXTENSIONS};
pub use folder::{is_fact_folder, read_folder, write_folder};
pub use ids::{Channel, Field, Heap, Id, Method, Signature, Site, Text, Type, Var};
pub(crate) use ids::{IdVec, ids};
pub use layouts::{Layouts, Step};
pub use names::Names;
pub use owners::{Owner, Owners};
pub use schema::{ELEMENT_FIELD, EXTERNAL_METHOD, Facts, POINTEE_FIELD, RELATIONS};
pub use table::{Cell, Column, Kind, Relation, Symbols};
