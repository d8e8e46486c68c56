//! What the front ends for class files and for Doop's facts agree on about the classes of lambdas.
//!
//! Types and methods are spelled as in the facts.

/// What the name of a lambda's class has between those of its host class and method.
pub(crate) const CLASS_INFIX: &str = "$$Lambda$";
/// The bit of `altMetafactory`'s flags.
pub(crate) const FLAG_SERIALIZABLE: i32 = 1;

const OBJECT: &str = "java.lang.Object";
/// Each primitive type, and the class of its boxes in `java.lang`.
pub(crate) const BOXES: [(&str, &str); 8] = [
    ("boolean", "Boolean"),
    ("char", "Character"),
    ("byte", "Byte"),
    ("short", "Short"),
    ("int", "Integer"),
    ("long", "Long"),
    ("float", "Float"),
    ("double", "Double"),
];

/// What a method is called in the names of its lambdas; the words are javac's.
pub(crate) fn host_name(method: &str) -> &str {
    match method {
        "<init>" => "new",
        "<clinit>" => "static",
        _ => method,
    }
}

/// `a.B$$Lambda$run$0`, or `a.B$$Lambda$run#2$0` in the second method of that name.
pub(crate) fn class_name(host: &str, method: &str, overload: usize, ordinal: usize) -> String {
    let overload = if overload == 0 { String::new() } else { format!("#{}", overload + 1) };
    format!("{host}{CLASS_INFIX}{method}{overload}${ordinal}")
}

/// The field that holds a captured value.
pub(crate) fn capture_name(index: usize) -> String {
    format!("arg${}", index + 1)
}

/// What happens to a value on its way between the interface's method and the target.
pub(crate) enum Conversion {
    Keep,
    /// No object comes out.
    Drop,
    Cast,
    /// This method boxes it, if it is static, or else unboxes it.
    Call(String),
}

impl Conversion {
    pub(crate) fn between(from: &str, to: &str) -> Conversion {
        let box_of = |type_: &str| BOXES.iter().find(|row| row.0 == type_).map(|row| row.1);
        match (box_of(from), box_of(to)) {
            _ if from == "void" || to == "void" => Conversion::Drop,
            (Some(_), Some(_)) => Conversion::Drop,
            (Some(class), None) => Conversion::Call(format!("<java.lang.{class}: java.lang.{class} valueOf({from})>")),
            (None, Some(class)) => {
                let class = if matches!(to, "boolean" | "char") { class } else { "Number" };
                Conversion::Call(format!("<java.lang.{class}: {to} {to}Value()>"))
            }
            (None, None) if from == to || to == OBJECT => Conversion::Keep,
            (None, None) => Conversion::Cast,
        }
    }
}
