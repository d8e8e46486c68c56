//! Reflection: the calls that find and use classes and members at run time.

use super::body::{BodyBuilder, Call, Value};

/// Adds the model of a reflective call, if this is one, and gives its result.
pub(super) fn call(_body: &mut BodyBuilder<'_>, _call: Call, _inputs: &[Value]) -> Option<Value> {
    None
}

/// A piece of a concatenated string.
pub(super) enum Piece<'a> {
    Constant(&'a str),
    Computed(Value),
}

impl BodyBuilder<'_> {
    /// The string that joins `pieces`.
    pub(super) fn concatenation(&mut self, _pieces: &[Piece<'_>]) -> Value {
        self.allocate(self.classes.named(super::classes::STRING))
    }
}
