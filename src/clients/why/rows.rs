//! Rows of the facts as text, which show what a step stands on.

use super::link::{Call, Target};
use crate::facts::{Id, Symbols};

/// A row of the facts as text, such as `Move(to, from)`.
macro_rules! row {
    ($names:ident: $relation:ident($($cell:expr),+)) => {
        format!("{}({})", stringify!($relation), [$($crate::clients::why::rows::Shown::shown($cell, $names)),+].join(", "))
    };
}
pub(super) use row;

pub(super) trait Shown {
    fn shown(self, names: &Symbols) -> String;
}

impl<I: Id> Shown for I
where
    Symbols: std::ops::Index<I, Output = str>,
{
    fn shown(self, names: &Symbols) -> String {
        names[self].to_owned()
    }
}

impl Shown for u32 {
    fn shown(self, _: &Symbols) -> String {
        self.to_string()
    }
}

impl Shown for i32 {
    fn shown(self, _: &Symbols) -> String {
        self.to_string()
    }
}

impl<T: Shown> Shown for Option<T> {
    fn shown(self, names: &Symbols) -> String {
        self.map(|cell| cell.shown(names)).unwrap_or_default()
    }
}

pub(super) fn call_row(Call { site, method, target }: Call, names: &Symbols) -> String {
    match target {
        Target::Virtual { base, signature, .. } => row!(names: VCall(base, signature, site, method)),
        Target::Special { base, callee } => row!(names: SpecialCall(base, callee, site, method)),
        Target::Static { callee } => row!(names: SCall(callee, site, method)),
        Target::Reflective { base, action } => row!(names: ReflectiveCall(base, action, site, method)),
    }
}
