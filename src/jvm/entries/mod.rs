//! Where the program starts, and what the code round it does: a launcher, a client, a container or a test runner.
//!
//! `container` finds the `beans` from `marks`, the `catalog` and `descriptors`, and `drivers` call them. `caller` plays
//! a library's client. Both get their objects from `supply`, and `stand_ins` answer the calls on those. All of this is
//! synthetic code, made of `routines`, so every analysis sees it as it sees the program.

mod aspects;
mod beans;
mod caller;
mod catalog;
mod container;
mod descriptors;
mod drivers;
mod generics;
mod marks;
mod mentions;
mod routines;
mod stand_ins;
mod supply;
mod views;
mod xml;

use rustc_hash::FxHashMap;

use self::beans::Kind;
use self::caller::Caller;
pub(super) use self::container::Container;
pub(super) use self::marks::Marks;
use self::mentions::Mentions;
use self::routines::Cell;
use super::Options;
use super::body::{BodyBuilder, Op};
use super::classes::{CONSTRUCTOR, ClassId, Classes, Flags, MemberId, Origin, STRING};
use super::entry_names::{is_evident_main, launched_method, main_class_named, method_named};
use crate::error::{Error, Result, Warning};
use crate::wording::counted;

#[derive(Clone, PartialEq, Eq)]
enum Role {
    /// The launcher calls it when it is given one of these classes.
    Launched(Vec<ClassId>),
    /// Called with objects of the unknown caller's.
    Open,
    /// Takes nothing.
    Setup,
}

#[derive(Default)]
pub(super) struct Entries {
    pub methods: Vec<MemberId>,
    /// Such as `antlr.Tool.main` or `the public API (812 methods)`.
    pub description: String,
    roles: FxHashMap<MemberId, Role>,
    /// Whether they are just those that were come across, which a library may have by the way.
    pub are_incidental: bool,
    /// A library's client can pass back what the library gave it.
    results_come_back: bool,
}

impl Entries {
    pub fn choose(
        classes: &Classes,
        options: &Options,
        manifest_mains: &[String],
        warnings: &mut Vec<Warning>,
    ) -> Result<Entries> {
        let mut entries = Entries::default();
        let is_default = options.mains.is_empty() && options.entries.is_empty() && !options.library;
        let mut named = entries.add_named(classes, options)?;
        if is_default {
            named = entries.add_every_main(classes, manifest_mains, warnings);
        }
        let mut parts = match named[..] {
            [] => Vec::new(),
            [only] => vec![format!("{}.{}", classes[only.class].name, classes[only].name)],
            _ => vec![format!("{} entries", named.len())],
        };

        let mentions = Mentions::read(classes);
        let is_open = options.library || entries.roles.values().any(|role| *role == Role::Open);
        if is_default || is_open || mentions.starts_container {
            let mut container = Container::discover(classes, mentions, warnings);
            let serves_all = is_default && container.beans().next().is_some();
            container.is_running = serves_all || container.mentions.starts_container;
            parts.extend(container.describe(serves_all).filter(|_| container.is_running));
            if serves_all {
                entries.add(routines::entry_point(classes, "pointsto/Container", serve_all), Role::Setup);
            }
            if container.is_running || is_open || entries.methods.is_empty() {
                classes.container.get_or_init(|| container);
            }
        }

        if entries.methods.is_empty() || options.library {
            entries.results_come_back = true;
            caller::public_api(classes).for_each(|method| entries.add(method, Role::Open));
            parts = vec![format!("the public API ({})", counted(entries.methods.len() as u64, "method"))];
        }
        if entries.methods.is_empty() {
            return Err(Error::new(
                "the inputs have no `main`, no framework's entry and no public method of a public class",
            )
            .help("name the method at which the program starts with `--entry`"));
        }
        entries.are_incidental = is_default && manifest_mains.is_empty() && !entries.results_come_back;
        entries.description = parts.join(" and ");
        entries.add_unknown_caller(classes);
        Ok(entries)
    }

    fn add_named(&mut self, classes: &Classes, options: &Options) -> Result<Vec<MemberId>> {
        let mut named = Vec::new();
        for name in &options.mains {
            named.extend(self.launch(classes, main_class_named(classes, name)?));
        }
        for name in &options.entries {
            let method = method_named(classes, name)?;
            if launched_method(classes, method.class) == Some(method) {
                self.launch(classes, method.class);
            } else {
                self.add(method, Role::Open);
            }
            named.push(method);
        }
        Ok(named)
    }

    fn add_every_main(
        &mut self,
        classes: &Classes,
        in_manifests: &[String],
        warnings: &mut Vec<Warning>,
    ) -> Vec<MemberId> {
        let mut launched = Vec::new();
        for name in in_manifests {
            match main_class_named(classes, name) {
                Ok(class) => launched.push(class),
                Err(_) => warnings.push(
                    Warning::new(format!("the manifest's main class `{name}` is missing or has no `main`"))
                        .help("add its jar with `--lib`, or name the entry with `--main`"),
                ),
            }
        }
        launched.extend(classes.application.iter().filter(|&&class| is_evident_main(classes, class)));
        launched.into_iter().for_each(|class| _ = self.launch(classes, class));
        self.methods.iter().copied().filter(|&method| *classes[method].name != *CONSTRUCTOR).collect()
    }

    /// Adds what `java class` runs.
    fn launch(&mut self, classes: &Classes, class: ClassId) -> Option<MemberId> {
        let main = launched_method(classes, class)?;
        let constructor = classes.declared(class, CONSTRUCTOR, "()V").filter(|_| !classes[main].is(Flags::STATIC));
        for method in [main].into_iter().chain(constructor) {
            self.add(method, Role::Launched(Vec::new()));
            if let Some(Role::Launched(classes)) = self.roles.get_mut(&method) {
                classes.push(class);
            }
        }
        Some(main)
    }

    fn add(&mut self, method: MemberId, role: Role) {
        self.roles.entry(method).or_insert_with(|| {
            self.methods.push(method);
            role
        });
    }

    /// The constructors of the caller's objects become entries in turn, so that their fields are set.
    fn add_unknown_caller(&mut self, classes: &Classes) {
        let (mut caller, mut visited) = (Caller::new(self.results_come_back), 0);
        while let Some(&method) = self.methods.get(visited) {
            visited += 1;
            if self.roles[&method] == Role::Open {
                caller
                    .provide_for(classes, method)
                    .into_iter()
                    .for_each(|constructor| self.add(constructor, Role::Open));
            }
        }
        if self.roles.values().any(|role| *role == Role::Open) {
            let make = routines::entry_point(classes, "pointsto/UnknownCaller", move |body| caller.make_objects(body));
            self.add(make, Role::Setup);
        }
    }

    /// If the method is an entry, adds what it is passed to its formals. Call this before they are used.
    pub fn pass_arguments(&self, body: &mut BodyBuilder<'_>) {
        let classes = body.classes;
        match self.roles.get(&body.method) {
            Some(Role::Launched(launched)) => {
                for &class in launched {
                    body.add(Op::Initialize(class), &[]);
                    if !classes[body.method].is(Flags::STATIC) {
                        let instance = body.supplied("main", class);
                        body.formals[0] = body.merge(&[body.formals[0], instance]);
                    }
                }
                if let Some(&formal) = body.formals.get(1) {
                    let string = classes.named(STRING);
                    let [array, argument] =
                        [classes.array_of(string), string].map(|class| body.supplied("main", class));
                    body.add(Op::ArrayStore, &[array, argument]);
                    body.formals[1] = body.merge(&[formal, array]);
                }
            }
            Some(Role::Open) => caller::pass_arguments(body),
            Some(Role::Setup) | None => {}
        }
    }

    /// Adds what the code round the application does with a finished body's receiver, arguments and results.
    pub fn complete(&self, body: &mut BodyBuilder<'_>) {
        let (classes, method) = (body.classes, body.method);
        let Some(container) = classes.container.get() else { return };
        if self.results_come_back && self.roles.get(&method) == Some(&Role::Open) {
            body.results().into_iter().for_each(|result| body.put(Cell::Callers, result));
        }
        if method.is_absent() {
            if container.mentions.missing_like(classes, method).any(|mentioned| mentioned == method) {
                stand_ins::answer(body, method);
            }
        } else if container.is_own(method.class) {
            stand_ins::expect_casts(body);
            if !container.is_running {
                return;
            }
            drivers::adopt_lambdas(body);
            match &*classes[method].name {
                CONSTRUCTOR if classes[method.class].is_concrete() => drivers::adopt(body),
                CONSTRUCTOR => {}
                _ if classes[method].is(Flags::STATIC | Flags::PRIVATE | Flags::SYNTHETIC) => {}
                _ => aspects::weave(body),
            }
        } else if matches!(classes.origin(method.class), Origin::Application | Origin::Library) {
            stand_ins::apply_effect(body, method);
        }
    }
}

fn serve_all(body: &mut BodyBuilder<'_>) {
    drivers::start_container(body);
    body.classes.container().beans().filter(|bean| bean.kind == Kind::Test).for_each(|test| test.serve(body));
}
