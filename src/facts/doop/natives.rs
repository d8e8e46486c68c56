//! Models of the methods that Doop's facts have no body for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::ModelledCalls;
use super::spelling::{self, OBJECT};
use super::{Import, Place};
use crate::error::Result;
use crate::facts::{Field, Method, Type, Var};

/// The static field that stands for the virtual machine's table of threads.
pub(super) const RUNNING_THREADS: &str = "<java.lang.Thread: java.lang.Thread @running>";

/// What a call does, for the callees that are modelled at each call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CallModel {
    ArrayCopy,
    ReturnsReceiver,
    Privileged,
    /// An access by offset, through `Unsafe`.
    Raw,
    /// Nothing is known but that something may be missed.
    Reflection,
}

impl CallModel {
    pub fn of(callee: &str) -> Option<CallModel> {
        let ((class, signature), name) = (spelling::split_member(callee), spelling::method_name(callee));
        Some(match (class, name) {
            ("java.lang.System", "arraycopy") => CallModel::ArrayCopy,
            (OBJECT, "clone") | ("java.lang.String", "intern") => CallModel::ReturnsReceiver,
            ("java.security.AccessController", "doPrivileged") => CallModel::Privileged,
            ("sun.misc.Unsafe" | "jdk.internal.misc.Unsafe", _)
                if signature.contains("(java.lang.Object,long")
                    && (name.contains("Object") || name.contains("Reference")) =>
            {
                CallModel::Raw
            }
            ("java.lang.Class", "forName" | "newInstance")
            | ("java.lang.reflect.Constructor", "newInstance")
            | ("java.lang.reflect.Method", "invoke")
            | ("java.lang.reflect.Field", "get" | "set")
            | ("java.lang.reflect.Proxy", "newProxyInstance")
            | ("java.lang.invoke.MethodHandle", "invoke" | "invokeExact" | "invokeBasic") => CallModel::Reflection,
            _ => return None,
        })
    }
}

pub(super) struct ModelledCall {
    pub model: CallModel,
    pub place: Place,
    pub callee: Method,
    pub base: Option<Var>,
    pub arguments: Vec<(u32, Var)>,
    pub result: Option<Var>,
}

impl ModelledCall {
    fn argument(&self, index: u32) -> Option<Var> {
        self.arguments.iter().find(|argument| argument.0 == index).map(|argument| argument.1)
    }
}

type VolatileFields = FxHashMap<Type, Vec<Field>>;

impl Import<'_> {
    pub(super) fn natives(&mut self, calls: ModelledCalls) -> Result<()> {
        let volatile = self.volatile_fields()?;
        for call in calls.values() {
            self.model_call(call, &volatile);
        }
        let natives = self.classes.declarations().filter(|(_, declaration)| declaration.is_native);
        for method in natives.map(|(method, _)| method).collect::<Vec<_>>() {
            self.model_body(method);
        }
        self.enum_constants();
        Ok(())
    }

    /// `Enum.valueOf`, `EnumSet` and `EnumMap` get the constants of an enum by reflection.
    fn enum_constants(&mut self) {
        let Some(method) = self.declared_method("<java.lang.Class: java.lang.Object[] getEnumConstantsShared()>")
        else {
            return;
        };
        let constants = self.local(method, "@constants");
        self.facts.formal_return.push((method, constants));
        let fields = &self.facts.names.fields;
        let arrays = fields.ids().filter(|&field| fields[field].ends_with("$VALUES>"));
        self.facts.static_load.extend(arrays.map(|field| (constants, field, method)));
    }

    fn volatile_fields(&mut self) -> Result<VolatileFields> {
        let (mut fields, mut seen) = (VolatileFields::default(), FxHashSet::default());
        self.folder.rows("Field-Modifier", |[modifier, name]| {
            if modifier == "volatile" && !spelling::is_primitive(spelling::member_type(name)) {
                let (owner, field) = (self.type_(spelling::split_member(name).0), self.field(name));
                fields.entry(owner).or_default().extend(seen.insert(field).then_some(field));
            }
        })?;
        Ok(fields)
    }

    /// A variable that belongs to the model of one call.
    fn temporary(&mut self, place: Place, name: &str) -> Var {
        let name = format!("{}/{name}", &self.facts.names[place.site]);
        self.facts.names.vars.intern(&name)
    }

    fn model_call(&mut self, call: &ModelledCall, volatile: &VolatileFields) -> Option<()> {
        let callee = self.facts.names[call.callee].to_owned();
        match call.model {
            CallModel::ArrayCopy => {
                let (source, destination) = (call.argument(0)?, call.argument(2)?);
                let element = self.temporary(call.place, "@tmp-arraycopy");
                self.facts.array_load.push((element, source));
                self.facts.array_store.push((destination, element));
            }
            CallModel::ReturnsReceiver => self.facts.moves.push((call.result?, call.base?)),
            // Later JDKs write it in Java.
            CallModel::Privileged if !self.classes.declaration(call.callee)?.is_native => {}
            CallModel::Privileged => self.run_privileged(call, callee.contains("PrivilegedExceptionAction"))?,
            CallModel::Raw => self.access_by_offset(call, &callee, volatile)?,
            CallModel::Reflection => self.gap(call.place, "reflection", &callee),
        }
        Some(())
    }

    fn run_privileged(&mut self, call: &ModelledCall, wraps_exceptions: bool) -> Option<()> {
        const WRAPPER: &str = "java.security.PrivilegedActionException";
        let Place { site, method, channel } = call.place;
        let name = self.facts.names[site].to_owned();
        let mut run = Place { site: self.facts.names.sites.intern(&format!("{name}/run")), ..call.place };
        if wraps_exceptions {
            run.channel = self.facts.names.channels.intern(&format!("{name}/@handler"));
            let (cause, wrapper) = (self.temporary(call.place, "@cause"), self.temporary(call.place, "@wrapper"));
            let exception = self.type_("java.lang.Exception");
            self.facts.catch.push((run.channel, exception, cause, Some(channel)));
            // Unchecked exceptions pass unwrapped.
            self.facts.throw.extend([(channel, cause), (channel, wrapper)]);
            self.mock(wrapper, WRAPPER, method);
            let wrap = Place { site: self.facts.names.sites.intern(&format!("{name}/wrap")), ..call.place };
            self.direct_call(wrap, Some(wrapper), &format!("<{WRAPPER}: void <init>(java.lang.Exception)>"), &[cause]);
        }
        self.virtual_call(run, call.argument(0)?, "java.lang.Object run()");
        self.facts.actual_return.push((run.site, call.result?));
        Some(())
    }

    /// The offset is not tracked: it is that of an element, or of any volatile field of the holder's declared class.
    fn access_by_offset(&mut self, call: &ModelledCall, callee: &str, volatile: &VolatileFields) -> Option<()> {
        let holder = call.argument(0)?;
        let stored = call.argument(3).or(call.argument(2));
        let holder_type = self.declared_type(holder);
        let classes = holder_type.into_iter().flat_map(|class| self.classes.lineage(class));
        let fields: Vec<Field> = classes.filter_map(|class| volatile.get(&class)).flatten().copied().collect();
        if fields.is_empty() {
            self.facts.array_load.extend(call.result.map(|result| (result, holder)));
            self.facts.array_store.extend(stored.map(|stored| (holder, stored)));
        }
        if !holder_type.is_some_and(|type_| self.facts.names[type_].ends_with("[]")) {
            self.gap(call.place, "unsafe", callee);
        }
        for field in fields {
            self.facts.load.extend(call.result.map(|result| (result, holder, field)));
            let Some(stored) = stored else { continue };
            let name = self.facts.names[field].to_owned();
            let (fitting, type_) = (self.temporary(call.place, &name), self.type_(spelling::member_type(&name)));
            self.facts.filter.push((fitting, stored, type_));
            self.facts.store.push((holder, field, fitting));
        }
        Some(())
    }

    fn model_body(&mut self, method: Method) {
        let id = self.facts.names[method].to_owned();
        if CallModel::of(&id).is_some() {
            return;
        }
        let (class, signature) = spelling::split_member(&id);
        let result_type = spelling::member_type(&id);
        let result = (!spelling::is_primitive(result_type)).then(|| self.local(method, "@native-return"));
        self.facts.formal_return.extend(result.map(|result| (method, result)));
        let (name, parameters) = signature[result_type.len()..].trim_start().split_once('(').unwrap_or_default();
        match (class, name, result) {
            ("java.lang.Thread", "start0", _) => self.start_thread(method),
            ("java.lang.Thread", "currentThread", Some(result)) => {
                let running = self.field(RUNNING_THREADS);
                self.facts.static_load.push((result, running, method));
            }
            ("java.lang.System", "setIn0" | "setOut0" | "setErr0", _) => {
                let stream = name["set".len()..name.len() - 1].to_lowercase();
                let field = self.field(&format!("<{class}: {} {stream}>", parameters.trim_end_matches(')')));
                let value = self.local(method, "@parameter0");
                self.facts.static_store.push((field, value));
            }
            ("java.lang.reflect.Array", "newArray", Some(result)) => self.any_array(result, method),
            ("java.lang.reflect.Array", "get", Some(result)) => {
                let array = self.local(method, "@parameter0");
                self.facts.array_load.push((result, array));
            }
            ("java.lang.reflect.Array", "set", _) => {
                let row = (self.local(method, "@parameter0"), self.local(method, "@parameter2"));
                self.facts.array_store.push(row);
            }
            // The class is abstract, and the only buffers that native code can make are direct.
            (_, _, Some(result)) if result_type == "java.nio.ByteBuffer" => {
                self.mock(result, "java.nio.DirectByteBuffer", method);
            }
            (OBJECT, "getClass", Some(result)) => self.mock(result, result_type, method),
            _ => {
                if let Some(result) = result {
                    self.unknown_value(result, result_type, method);
                }
                let is_plain = |name: &str| name.is_empty() || spelling::is_primitive(name.trim_end_matches("[]"));
                if !parameters.split([',', ')']).chain([result_type]).all(is_plain) {
                    let place = self.place_in(method, "native");
                    self.gap(place, "native", &id);
                }
            }
        }
    }

    fn start_thread(&mut self, start: Method) {
        let (thread, running) = (self.local(start, "@this"), self.field(RUNNING_THREADS));
        self.facts.static_store.push((running, thread));
        // What the thread throws goes to its handler, not to the caller of `start`.
        let name = format!("{}/@uncaught", &self.facts.names[start]);
        let run = Place { channel: self.facts.names.channels.intern(&name), ..self.place_in(start, "run") };
        self.virtual_call(run, thread, "void run()");
        let (uncaught, throwable) = (self.local(start, "@uncaught"), self.type_("java.lang.Throwable"));
        self.facts.catch.push((run.channel, throwable, uncaught, None));
        let endings: [(_, _, &[Var]); 2] =
            [("uncaught", "dispatchUncaughtException(java.lang.Throwable)", &[uncaught]), ("exit", "exit()", &[])];
        for (label, ending, arguments) in endings {
            let place = Place { channel: run.channel, ..self.place_in(start, label) };
            self.direct_call(place, Some(thread), &format!("<java.lang.Thread: void {ending}>"), arguments);
        }
    }

    /// An array whose type is chosen at run time is used through a cast, so one array for each such cast will do.
    fn any_array(&mut self, result: Var, method: Method) {
        let targets: FxHashSet<Type> = self.facts.cast.iter().map(|&(_, _, target)| target).collect();
        let names = targets.into_iter().map(|target| self.facts.names[target].to_owned());
        for name in names.filter(|name| name.ends_with("[]")).collect::<Vec<_>>() {
            self.shared_object(result, &format!("<<reflective {name}>>"), &name, method);
        }
    }

    /// Lets `var` hold an object of its declared type, with elements if it is an array.
    pub(super) fn unknown_value(&mut self, var: Var, type_name: &str, method: Method) {
        let type_ = self.type_(type_name);
        // The import ends by refusing a type with too many dimensions.
        if type_name == OBJECT || self.classes.is_interface(type_) || spelling::has_too_many_dimensions(type_name) {
            return;
        }
        self.mock(var, type_name, method);
        if let Some(component) = type_name.strip_suffix("[]").filter(|component| !spelling::is_primitive(component)) {
            let name = format!("{}/@element", &self.facts.names[var]);
            let element = self.facts.names.vars.intern(&name);
            self.facts.array_store.push((var, element));
            self.unknown_value(element, component, method);
        }
    }
}
