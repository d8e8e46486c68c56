//! What the JVM does by itself: start-up, the main thread, finalizers, the exceptions that it throws and so on.
//!
//! Each such activity is the initialiser of a synthetic class, which the first method that can observe it sets off.
//! So a program pays only for what it uses, and needs no entry besides its own.

use super::synthetic::{self, call_of, hidden_field};
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Flags, MemberId, OBJECT};

const THROWABLE: &str = "java/lang/Throwable";
const SYSTEM_LOADER: &str = "java/lang/ClassLoader.getSystemClassLoader()Ljava/lang/ClassLoader;";

/// What instructions, linking and the JVM's own natives throw without declaring it, all in `java.lang`.
const THROWN_BY_THE_JVM: [&str; 23] = [
    "ArithmeticException",
    "ArrayIndexOutOfBoundsException",
    "ArrayStoreException",
    "ClassCastException",
    "IllegalArgumentException",
    "IllegalMonitorStateException",
    "NegativeArraySizeException",
    "NullPointerException",
    "AbstractMethodError",
    "BootstrapMethodError",
    "ClassCircularityError",
    "ClassFormatError",
    "IllegalAccessError",
    "InstantiationError",
    "InternalError",
    "NoClassDefFoundError",
    "NoSuchFieldError",
    "NoSuchMethodError",
    "OutOfMemoryError",
    "StackOverflowError",
    "UnsatisfiedLinkError",
    "UnsupportedClassVersionError",
    "VerifyError",
];

#[derive(Clone, Copy, Debug)]
pub(super) enum Activity {
    /// Opens the standard streams and sets the properties.
    StartUp,
    /// Keeps the threads, and makes the main one.
    Threads,
    /// Keeps what `main` throws.
    Uncaught,
    /// Keeps the exceptions that the JVM throws.
    Exceptions,
    /// Keeps what class initialisers throw.
    FailedInitializers,
    /// Keeps the class loaders that the JVM asks for classes.
    ClassLoading,
    Finalization,
    /// Keeps the JDK's internal cleaners, which the JVM runs instead of queueing them.
    Cleaning,
    Shutdown,
    /// Keeps the security providers that are services.
    SecurityProviders,
}

impl Activity {
    pub fn start(self, body: &mut BodyBuilder<'_>) {
        let initializer = || vec![synthetic::static_method("<clinit>()V", move |body| self.run(body))];
        body.add(Op::Initialize(synthetic::define(body.classes, &format!("pointsto/Jvm${self:?}"), initializer)), &[]);
    }

    fn field(self, classes: &Classes) -> MemberId {
        hidden_field(classes, &format!("{self:?}"))
    }

    /// Leaves objects for the activity, should it start.
    pub fn keep(self, body: &mut BodyBuilder<'_>, objects: Value) {
        body.add(Op::StaticStore(self.field(body.classes)), &[objects]);
    }

    pub fn start_with(self, body: &mut BodyBuilder<'_>, objects: Value) {
        self.start(body);
        self.keep(body, objects);
    }

    /// Starts the activity, and gives the objects that it keeps.
    pub fn objects(self, body: &mut BodyBuilder<'_>) -> Value {
        self.start(body);
        self.kept(body)
    }

    /// The same, without starting it.
    pub fn kept(self, body: &mut BodyBuilder<'_>) -> Value {
        body.read_static(self.field(body.classes))
    }

    fn run(self, body: &mut BodyBuilder<'_>) {
        let kept = self.kept(body);
        match self {
            Activity::StartUp => {
                body.call_jdk("java/lang/System.initPhase1()V", &[Value::NONE]);
                body.call_jdk("java/lang/System.initializeSystemClass()V", &[Value::NONE]);
            }
            Activity::Threads => {
                let (root, name) = (body.construct_jdk("java/lang/ThreadGroup()V", &[]), body.some_string());
                let in_group = |class| format!("java/lang/{class}(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
                let group = body.construct_jdk(&in_group("ThreadGroup"), &[root, name]);
                let main = body.construct_jdk(&in_group("Thread"), &[group, name]);
                let loader = body.call_jdk(SYSTEM_LOADER, &[Value::NONE]);
                body.set_jdk_field("java/lang/Thread", "contextClassLoader", main, loader);
                self.keep(body, main);
                let uncaught = Activity::Uncaught.kept(body);
                end_thread(body, main, uncaught);
            }
            Activity::Exceptions => {
                let message = body.some_string();
                for name in THROWN_BY_THE_JVM {
                    let thrown = body.construct_jdk(&format!("java/lang/{name}(Ljava/lang/String;)V"), &[message]);
                    self.keep(body, thrown);
                }
                let cause = Activity::FailedInitializers.kept(body);
                let wrapped =
                    body.construct_jdk("java/lang/ExceptionInInitializerError(Ljava/lang/Throwable;)V", &[cause]);
                let passed_on = body.add(Op::Filter(body.classes.named("java/lang/Error")), &[cause]);
                [wrapped, passed_on].into_iter().for_each(|thrown| self.keep(body, thrown));
            }
            Activity::ClassLoading => {
                let (system, name) = (body.call_jdk(SYSTEM_LOADER, &[Value::NONE]), body.some_string());
                self.keep(body, system);
                // Not the reflective model: these classes are those that the program names anyway.
                let loader = body.classes.named("java/lang/ClassLoader");
                body.call(
                    call_of(body.classes, loader, "loadClass(Ljava/lang/String;)Ljava/lang/Class;"),
                    &[kept, name],
                );
            }
            Activity::Finalization => _ = body.call_jdk("java/lang/Object.finalize()V", &[kept]),
            Activity::Cleaning => {
                body.call_jdk("jdk/internal/ref/Cleaner.clean()V", &[kept]);
                body.call_jdk("sun/misc/Cleaner.clean()V", &[kept]);
            }
            Activity::Shutdown => _ = body.call_jdk("java/lang/Shutdown.shutdown()V", &[Value::NONE]),
            Activity::SecurityProviders => {
                let loader = super::services::new_loader(body, Some(body.classes.named("java/security/Provider")));
                let providers = body.call_jdk("java/util/Iterator.next()Ljava/lang/Object;", &[loader]);
                self.keep(body, providers);
            }
            Activity::Uncaught | Activity::FailedInitializers => {}
        }
    }
}

/// What the JVM does once a thread's code has ended, perhaps by throwing `uncaught`.
pub(super) fn end_thread(body: &mut BodyBuilder<'_>, thread: Value, uncaught: Value) -> Value {
    let thrown = [uncaught, Activity::Exceptions.objects(body)];
    let thrown = body.merge(&thrown);
    body.call_jdk("java/lang/Thread.dispatchUncaughtException(Ljava/lang/Throwable;)V", &[thread, thrown]);
    body.call_jdk("java/lang/Thread.exit()V", &[thread])
}

fn has_jdk(classes: &Classes) -> bool {
    classes.exists(THROWABLE)
}

/// Adds what the JVM does because this method, which has bytecode, runs.
pub(in crate::jvm) fn enter(body: &mut BodyBuilder<'_>) {
    let (classes, class, this) = (body.classes, body.method.class, body.formals[0]);
    match (&*classes[class].name, &*classes[body.method].name, &body.formals[1..]) {
        ("java.lang.Shutdown", "add", _) => Activity::Shutdown.start(body),
        ("java.lang.Thread", "setDefaultUncaughtExceptionHandler", _) => Activity::Threads.start(body),
        ("java.lang.ClassLoader", "defineClass", _) => Activity::ClassLoading.start_with(body, this),
        ("java.lang.ref.Reference", CONSTRUCTOR, &[_, queue]) => {
            body.call_jdk("java/lang/ref/ReferenceQueue.enqueue(Ljava/lang/ref/Reference;)Z", &[queue, this]);
        }
        ("jdk.internal.ref.Cleaner" | "sun.misc.Cleaner", CONSTRUCTOR, _) => Activity::Cleaning.start_with(body, this),
        ("java.lang.Object" | "java.lang.Enum", ..) => {}
        (_, CONSTRUCTOR, _) => {
            if classes.declared(class, "finalize", "()V").is_some() {
                Activity::Finalization.start_with(body, this);
            }
            // If `main` throws it, the report calls its methods.
            if !body.in_jdk() && classes.is_a(class, THROWABLE) {
                Activity::Threads.start(body);
            }
        }
        _ => {}
    }
}

/// A handler to put round the whole method, if the JVM receives what it throws. Call this before any other is set.
pub(in crate::jvm) fn outermost_handler(body: &mut BodyBuilder<'_>) -> Option<(ClassId, Value)> {
    let receiver = match &*body.classes[body.method].name {
        _ if body.in_jdk() || !has_jdk(body.classes) => return None,
        "main" => Activity::Uncaught,
        "<clinit>" => Activity::FailedInitializers,
        _ => return None,
    };
    let caught = body.add(Op::Caught, &[]);
    receiver.keep(body, caught);
    body.throw(caught);
    Some((body.classes.named(OBJECT), caught))
}

/// What a handler for `class` gets from the JVM. Almost any instruction may throw, so these take no channel.
pub(in crate::jvm) fn thrown_by_the_jvm(body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
    let classes = body.classes;
    let is_caught = |name: &str| classes.ancestors(classes.named(&format!("java/lang/{name}"))).contains(&class);
    let may_catch = match classes[class].name.strip_prefix("java.lang.") {
        _ if !has_jdk(classes) => false,
        Some("ExceptionInInitializerError") => true,
        Some(_) if THROWN_BY_THE_JVM.into_iter().any(is_caught) => true,
        // An initialiser's errors reach whoever set it off.
        _ => classes.is_a(class, "java/lang/Error"),
    };
    if !may_catch {
        return Value::NONE;
    }
    let thrown = Activity::Exceptions.objects(body);
    body.add(Op::Filter(class), &[thrown])
}

/// The classes whose instance fields native code sets.
const FILLED_NATIVELY: [&str; 9] = [
    "java.lang.StackTraceElement",
    "java.lang.ProcessHandleImpl$Info",
    "java.lang.Module",
    "java.lang.management.ThreadInfo",
    "java.net.InterfaceAddress",
    "java.net.NetworkInterface",
    "sun.nio.fs.UnixMountEntry",
    "java.util.zip.ZipEntry",
    "java.lang.AssertionStatusDirectives",
];

/// What a read of one of the JDK's fields yields besides what Java code stores there.
pub(super) fn set_by_the_jvm(body: &mut BodyBuilder<'_>, field: MemberId) -> Option<Value> {
    let (classes, member) = (body.classes, &body.classes[field]);
    let stand_in =
        |body: &mut BodyBuilder<'_>| Some(super::natives::stand_in(body, classes.described(&member.descriptor)?));
    match (&*classes[field.class].name, &*member.name) {
        ("java.lang.System", "bootLayer") => {
            body.call_jdk("java/lang/System.initPhase2(ZZ)I", &[Value::NONE]);
            None
        }
        ("java.lang.System", "security") => None,
        ("java.lang.System" | "jdk.internal.misc.VM" | "sun.misc.VM", _) | (_, "javaLangAccess") => {
            Activity::StartUp.start(body);
            None
        }
        ("java.lang.ClassLoader", "scl") => Some(
            body.call_jdk("jdk/internal/loader/ClassLoaders.appClassLoader()Ljava/lang/ClassLoader;", &[Value::NONE]),
        ),
        ("java.lang.Class", "classLoader") | ("java.lang.Module", "loader") => {
            Some(Activity::ClassLoading.objects(body))
        }
        ("java.lang.Class", "module" | "protectionDomain" | "componentType") => stand_in(body),
        (class, _) if FILLED_NATIVELY.contains(&class) && !member.is(Flags::STATIC) => stand_in(body),
        _ => None,
    }
}
