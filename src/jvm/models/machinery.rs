//! The JDK's methods that are left out: any program seems to reach them, few do, and behind them lie thousands more.
//!
//! Each is a gap, and gives an object of its declared type.

use super::natives::stand_in;
use super::runtime::Activity;
use crate::jvm::body::{BodyBuilder, Call, Value};
use crate::jvm::descriptor;

/// Writes the body of the method in place of its bytecode, and says so, if it is one of these.
pub(in crate::jvm) fn leave_out(body: &mut BodyBuilder<'_>) -> bool {
    let (classes, method) = (body.classes, &body.classes[body.method]);
    let (purpose, kept) = match (&*classes[body.method.class].name, &*method.name) {
        ("java.util.jar.JarFile", "initializeVerifier")
        | ("java.util.jar.JarVerifier", "beginEntry" | "processEntry") => {
            ("checking the signatures of jars", Value::NONE)
        }
        ("java.security.ProtectionDomain", "toString") => ("printing the security policy", Value::NONE),
        // Java 8's takes no providers from services, and is cheap.
        ("sun.security.jca.ProviderConfig", "doLoadProvider") if classes.exists("java/lang/Module") => {
            ("loading security providers that only the JDK asks for", Activity::SecurityProviders.kept(body))
        }
        _ => return false,
    };
    body.gap("left-out", purpose.to_owned(), None);
    let made = classes.described(descriptor::result(&method.descriptor)).map_or(Value::NONE, |it| stand_in(body, it));
    [kept, made].into_iter().for_each(|result| body.give(result));
    true
}

/// Whether the program itself asks for an algorithm or provider that may lie outside `java.base`.
pub(super) fn asks_for_security_providers(body: &BodyBuilder<'_>, call: Call) -> bool {
    let (class, method) = (&*body.classes[call.method.class].name, &*body.classes[call.method].name);
    let packages = ["java.security.", "javax.crypto.", "javax.net.ssl.", "javax.security.", "javax.xml.crypto."];
    !body.in_jdk()
        && matches!(method, "getInstance" | "getDefault" | "getProvider" | "getProviders" | "createSaslClient")
        && !matches!(class, "java.security.MessageDigest" | "java.security.SecureRandom")
        && packages.iter().any(|package| class.starts_with(package))
}
