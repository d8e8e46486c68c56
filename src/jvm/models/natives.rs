use crate::jvm::body::{BodyBuilder, Value};
use crate::jvm::classes::ClassId;

/// An object for a result of which only the declared type is known, if objects of just that type exist.
pub(super) fn stand_in(body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
    if body.classes[class].is_concrete() { body.supplied("native", class) } else { Value::NONE }
}
