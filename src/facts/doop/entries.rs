//! Where the program starts, and what the virtual machine has done by then.

use rustc_hash::FxHashSet;

use super::Import;
use super::classes::Access;
use super::natives::RUNNING_THREADS;
use crate::error::{Result, Warning};
use crate::facts::{Method, Type};

const MAIN: &str = "void main(java.lang.String[])";
const ARGUMENTS: &str = "java.lang.String[]";
/// The method that stands for the start of the virtual machine.
const START_UP: &str = "<<start-up>>";

impl Import<'_> {
    pub(super) fn entries(&mut self) -> Result<Option<Warning>> {
        let mut classes = Vec::new();
        self.folder.rows("MainClass", |[class]| classes.push(self.type_(class)))?;
        let mut mains = self.mains(classes);
        if mains.is_empty() {
            let application = self.classes.classes.iter().filter(|(_, class)| class.is_application);
            mains = self.mains(application.map(|(type_, _)| type_).collect());
        }
        for &(class, main) in &mains {
            self.facts.entry.push((main,));
            self.facts.initializes_class.push((main, class));
            let arguments = self.local(main, "@parameter0");
            self.mock(arguments, ARGUMENTS, main);
        }
        let warning = mains.is_empty().then(|| {
            self.enter_everywhere();
            Warning::new(
                "these facts have no `main`, so each method of the application that is not private is an entry",
            )
            .at(self.folder.0.join("MainClass.facts").display())
            .help("to start at one class, put its name in this file")
        });
        self.start_up();
        self.collect_garbage();
        Ok(warning)
    }

    fn mains(&mut self, classes: Vec<Type>) -> Vec<(Type, Method)> {
        let signature = self.facts.names.signatures.intern(MAIN);
        let main_of = |class| self.classes.inherited(class, signature).find(|(_, main)| main.is_static);
        classes.into_iter().filter_map(|class| Some((class, main_of(class)?.0))).collect()
    }

    fn enter_everywhere(&mut self) {
        let callable = self.classes.declarations().filter(|&(method, declaration)| {
            declaration.access != Access::Private && !declaration.is_abstract && !self.classes.is_library_method(method)
        });
        let entries: FxHashSet<Method> = callable.map(|(method, _)| method).collect();
        for &entry in &entries {
            self.facts.entry.push((entry,));
            self.initialize_owner(entry, entry);
        }
        let parameters = self.facts.formal_arg.iter().map(|&(method, _, var)| (method, var));
        let inputs =
            parameters.chain(self.facts.this_var.iter().copied()).filter(|(method, _)| entries.contains(method));
        for (method, var) in inputs.collect::<Vec<_>>() {
            if let Some(type_) = self.declared_type(var) {
                let name = self.facts.names[type_].to_owned();
                self.unknown_value(var, &name, method);
            }
        }
    }

    /// The collector may put any weak, soft or phantom reference on its queue.
    fn collect_garbage(&mut self) {
        let constructor = "<java.lang.ref.Reference: void <init>(java.lang.Object,java.lang.ref.ReferenceQueue)>";
        let Some(constructor) = self.declared_method(constructor) else { return };
        let start = self.method(START_UP);
        let (made, cleared) = (self.local(constructor, "@this"), self.local(start, "reference"));
        let pending = self.field("<java.lang.ref.Reference: java.lang.ref.Reference pending>");
        self.facts.static_store.push((pending, made));
        self.facts.static_load.push((cleared, pending, start));
        let place = self.place_in(start, "enqueue");
        self.virtual_call(place, cleared, "boolean enqueue()");
    }

    /// Fills the arguments of `main`, makes the main thread and sets up `System`, as far as the facts have a JDK.
    fn start_up(&mut self) {
        let start = self.method(START_UP);
        self.facts.entry.push((start,));
        // A method with no owner would count as the application's.
        let owner = self.type_("java.lang.System");
        self.facts.method_owner.push((start, owner));
        let arguments = self.local(start, "arguments");
        self.unknown_value(arguments, ARGUMENTS, start);

        let [system_group, group, thread, name] =
            ["system-group", "main-group", "main-thread", "name"].map(|name| self.local(start, name));
        if self.declared_method("<java.lang.Thread: java.lang.Thread currentThread()>").is_some() {
            self.shared_object(system_group, "<<system-thread-group>>", "java.lang.ThreadGroup", start);
            self.shared_object(group, "<<main-thread-group>>", "java.lang.ThreadGroup", start);
            self.shared_object(thread, "<<main-thread>>", "java.lang.Thread", start);
            self.mock(name, "java.lang.String", start);
            let running = self.field(RUNNING_THREADS);
            self.facts.static_store.push((running, thread));
        }
        let steps: [(_, _, &[_]); 8] = [
            (Some(system_group), "<java.lang.ThreadGroup: void <init>()>", &[]),
            (
                Some(group),
                "<java.lang.ThreadGroup: void <init>(java.lang.ThreadGroup,java.lang.String)>",
                &[system_group, name],
            ),
            (Some(thread), "<java.lang.Thread: void <init>(java.lang.ThreadGroup,java.lang.String)>", &[group, name]),
            (None, "<java.lang.System: void initializeSystemClass()>", &[]),
            (None, "<java.lang.System: void initPhase1()>", &[]),
            (None, "<java.lang.System: int initPhase2(boolean,boolean)>", &[]),
            (None, "<java.lang.System: void initPhase3()>", &[]),
            (Some(thread), "<java.lang.Thread: void exit()>", &[]),
        ];
        for (step, (base, target, arguments)) in steps.into_iter().enumerate() {
            let place = self.place_in(start, &step.to_string());
            self.direct_call(place, base, target, arguments);
        }
    }
}
