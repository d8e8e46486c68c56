//! Finds what containers and test runners manage, from annotations, supertypes and configuration files.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::aspects::Advice;
use super::beans::{Bean, BeanId, Kind, Recipe};
use super::catalog;
use super::descriptors::Descriptors;
use super::drivers;
use super::generics::Generic;
use super::marks::{Mark, Marks};
use super::mentions::{Mentions, are_related};
use crate::error::Warning;
use crate::facts::{Id, IdVec};
use crate::jvm::annotations::Annotation;
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Flags, MemberId, OBJECT, Origin, Subtypes};
use crate::jvm::descriptor;
use crate::wording::counted;

const TEMPLATES: [&str; 8] = [".jsp", ".jspx", ".xhtml", ".ftl", ".ftlh", ".vm", ".mustache", ".peb"];

/// The world round the application. A program that is only run from `main` has none.
#[derive(Default)]
pub(in crate::jvm) struct Container {
    pub(super) beans: IdVec<BeanId, Bean>,
    /// The application's classes other than copies of a framework's, and the library classes that it scans.
    pub(super) own: Vec<ClassId>,
    pub(super) entities: Vec<Generic>,
    pub(super) advice: Vec<Advice>,
    pub(super) mentions: Mentions,
    pub(super) has_templates: bool,
    /// Whether a framework calls the objects that it gets to know.
    pub(super) is_running: bool,
    is_own: FxHashSet<ClassId>,
    constructed: FxHashMap<ClassId, BeanId>,
    beans_of_class: FxHashMap<ClassId, usize>,
    /// The beans by each type that their declared one has.
    beans_by_type: FxHashMap<ClassId, Vec<BeanId>>,
    /// The beans that factories make, by their declared type.
    products: FxHashMap<ClassId, Vec<BeanId>>,
    own_subtypes: OnceLock<Subtypes>,
}

impl Classes {
    pub(super) fn container(&self) -> &Container {
        self.container.get().expect("only the container's own code asks for it")
    }

    /// Whether [`Classes::answering_method`] may find a method for some receiver.
    pub fn may_be_answered(&self, resolved: MemberId) -> bool {
        self.container.get().is_some_and(|container| container.mentions.missing_like(self, resolved).next().is_some())
    }

    /// The method of a missing class that a call of `resolved` runs on `receiver`, where no method was found.
    pub fn answering_method(&self, receiver: ClassId, resolved: MemberId) -> Option<MemberId> {
        let container = self.container.get()?;
        let mut known = container.mentions.missing_like(self, resolved);
        let inherited = known.clone().find(|method| self.is_subtype(receiver, method.class));
        let missing = self.missing_ancestor(receiver)?;
        inherited.or_else(|| known.find(|method| are_related(self, missing, method.class)))
    }
}

impl Container {
    pub(super) fn discover(classes: &Classes, mentions: Mentions, warnings: &mut Vec<Warning>) -> Container {
        let descriptors = Descriptors::read(classes, warnings);
        let is_template =
            |name: &str| name.starts_with("templates/") || TEMPLATES.iter().any(|end| name.ends_with(end));
        let has_templates = classes.resources().any(|it| it.origin == Origin::Application && is_template(&it.name));
        let mut container = Container { mentions, has_templates, ..Container::default() };
        container.find_own(classes, &descriptors.scanned);
        descriptors.add_beans(classes, &mut container);
        for class in container.own.clone() {
            container.consider(classes, class);
        }
        let mut visited = 0;
        while visited < container.beans.len() {
            container.follow(classes, BeanId::new(visited));
            visited += 1;
        }
        for (name, method) in descriptors.named_methods() {
            let named = container.beans.values_mut().filter(|bean| bean.names.iter().any(|it| it == name));
            named.for_each(|bean| bean.callbacks.push(method.to_owned()));
        }
        container
    }

    /// Such as `12 managed objects` and `3 test cases`.
    pub(super) fn describe(&self, with_tests: bool) -> impl Iterator<Item = String> {
        let tests = self.beans().filter(|bean| bean.kind == Kind::Test).count();
        let counts = [(self.beans.len() - tests, "managed object"), (if with_tests { tests } else { 0 }, "test case")];
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count as u64, noun))
    }

    fn find_own(&mut self, classes: &Classes, scanned: &[String]) {
        let mut scanned: Vec<_> = scanned.iter().map(|package| descriptor::unspell_class(package)).collect();
        for &class in &classes.application {
            let marks = Marks::of(classes, class);
            let named = marks.texts(Mark::Scan, &["value", "basePackages", "scanBasePackages"]);
            let anchors = marks
                .with(Mark::Scan)
                .flat_map(Annotation::all_classes)
                .filter(|&it| classes.origin(it) != Origin::Missing);
            let anchors = anchors.filter(|&it| !catalog::is_in_framework_package(classes.internal_name(it)));
            let anchors = anchors.chain((marks.has(Mark::Scan) && classes[class].is_concrete()).then_some(class));
            scanned.extend(named.chain(anchors.map(|it| classes[it].package())).map(descriptor::unspell_class));
        }
        let is_own = |&class: &ClassId| {
            let name = classes.internal_name(class);
            classes.origin(class) == Origin::Application && !catalog::is_in_framework_package(name)
                || scanned.iter().any(|package| name.strip_prefix(package).is_some_and(|rest| rest.starts_with('/')))
        };
        self.own = classes.outside_jdk().map(|(class, _)| class).filter(is_own).collect();
        self.is_own = self.own.iter().copied().collect();
    }

    fn consider(&mut self, classes: &Classes, class: ClassId) {
        let marks = Marks::of(classes, class);
        let names = || classes.ancestors(class).iter().map(|&ancestor| classes.internal_name(ancestor));
        if classes[class].is(Flags::INTERFACE) {
            let is_repository =
                names().any(|name| name.starts_with(catalog::SPRING_DATA) && name.ends_with("Repository"));
            let is_generic = classes.generic_signature(class).is_some_and(|signature| signature.starts_with('<'));
            if is_repository && !is_generic
                || marks.has(Mark::Implemented) && classes.application_subtypes(class).next().is_none()
            {
                self.add(classes, class, Kind::Component, Recipe::StandIn, marks);
            }
            return;
        }
        let members = self.annotated_members(classes, class);
        let has = |mark| members.iter().any(|(_, marks)| marks.has(mark));
        let is_inherited =
            |mark| classes.ancestors(class).iter().any(|&it| self.is_own(it) && Marks::of(classes, it).has(mark));
        let extends_endpoint = names().any(|name| catalog::supertype(name).is_some_and(|known| known.is_endpoint));
        // A container cannot create a class that needs arguments, unless it knows where to get them.
        let is_plain = classes.declared(class, CONSTRUCTOR, "()V").is_some() || has(Mark::Inject);
        let kind = if marks.has(Mark::Component) || has(Mark::Factory) {
            Some(Kind::Component)
        } else if self.is_test(classes, class) {
            Some(Kind::Test)
        } else {
            (is_inherited(Mark::Endpoint) || extends_endpoint && is_plain).then_some(Kind::Endpoint)
        };
        if marks.has(Mark::Entity) && classes[class].is_concrete() {
            self.entities.push(Generic::plain(classes, class));
        }
        kind.inspect(|&kind| self.construct(classes, class, kind));
        if marks.has(Mark::NestedTest) {
            let outer = classes.internal_name(class).rsplit_once('$').and_then(|(outer, _)| classes.find(outer));
            outer.inspect(|&outer| self.construct(classes, outer, Kind::Test));
        }
        // Such as a serializer, a validator, an entity's listener or a test's extension.
        for named in marks.named_classes().chain(members.iter().flat_map(|(_, marks)| marks.named_classes())) {
            let is_helper = |container: &Container| {
                let is_thrown = classes.superclasses(named).any(|it| classes.internal_name(it).ends_with("Exception"));
                let is_listener = container.annotated_members(classes, named).iter().any(|it| it.1.has(Mark::Handler));
                !is_thrown
                    && (is_listener || classes.ancestors(named).iter().any(|&it| container.is_framework(classes, it)))
            };
            if self.is_own(named) && is_helper(self) {
                self.construct(classes, named, if kind == Some(Kind::Test) { Kind::Test } else { Kind::Endpoint });
            }
        }
    }

    /// Adds the beans and the advice that a bean brings with it.
    fn follow(&mut self, classes: &Classes, id: BeanId) {
        let Bean { class, ref marks, ref recipe, .. } = self.beans[id];
        let is_product = matches!(recipe, Recipe::Product(_));
        let mut imported: Vec<_> = marks.with(Mark::Import).flat_map(Annotation::all_classes).collect();
        if matches!(recipe, Recipe::StandIn) {
            let fragment = |&it: &ClassId| classes.find(&format!("{}Impl", classes.internal_name(it)));
            imported.extend(classes.ancestors(class).iter().filter_map(fragment));
        }
        imported.retain(|&it| self.is_own(it) || !catalog::is_in_framework_package(classes.internal_name(it)));
        imported.into_iter().for_each(|imported| self.construct(classes, imported, Kind::Component));
        if !is_product && classes.is_a(class, catalog::FACTORY_BEAN) {
            let product = Generic::bound_in(classes, class).first().map_or(classes.named(OBJECT), |it| it.class);
            let names = self.beans[id].names.clone();
            self.add(classes, product, Kind::Component, Recipe::Product(id), Marks::default()).names = names;
        }
        if !self.beans[id].is_exact() {
            return;
        }
        for (method, marks) in self.annotated_members(classes, class) {
            self.advice.extend(Advice::of(class, method, &marks));
            let is_factory = marks.has(Mark::Factory) && classes[method].descriptor.starts_with('(');
            if let Some(made) = Generic::of_result(classes, method).filter(|_| is_factory) {
                let named = marks.texts(Mark::Factory, &["initMethod", "destroyMethod"]);
                let callbacks = named.chain(["close", "shutdown"]).map(str::to_owned).collect();
                let mut names: Vec<_> = marks.texts(Mark::Factory, &["value", "name"]).map(str::to_owned).collect();
                names.push(classes[method].name.to_string());
                let bean = self.add(classes, made.class, Kind::Component, Recipe::Factory(id, method), marks);
                bean.names.append(&mut names);
                bean.callbacks = callbacks;
            }
        }
    }

    /// Adds the bean that a class's constructor makes, unless there is one.
    pub(super) fn construct(&mut self, classes: &Classes, class: ClassId, kind: Kind) {
        if let Some(&known) = self.constructed.get(&class) {
            if kind == Kind::Component {
                self.beans[known].kind = kind;
            }
        } else if classes[class].is_concrete() && classes[class].origin != Origin::Missing {
            self.constructed.insert(class, BeanId::new(self.beans.len()));
            self.add(classes, class, kind, Recipe::Constructor, Marks::of(classes, class));
        }
    }

    pub(super) fn add(
        &mut self,
        classes: &Classes,
        class: ClassId,
        kind: Kind,
        recipe: Recipe,
        marks: Marks,
    ) -> &mut Bean {
        let count = self.beans_of_class.entry(class).and_modify(|count| *count += 1).or_insert(1);
        let suffix = if *count == 1 { String::new() } else { count.to_string() };
        let mut names: Vec<_> = marks.texts(Mark::Name, &["value"]).map(str::to_owned).collect();
        if matches!(recipe, Recipe::Constructor | Recipe::StandIn) {
            names.extend(marks.texts(Mark::Component, &["value"]).map(str::to_owned));
            let simple = classes[class].name.rsplit('.').next().unwrap_or_default().replace('$', ".");
            let (first, rest) = simple.split_at_checked(1).unwrap_or_default();
            names.extend([first.to_lowercase() + rest, simple.clone()]);
        }
        let id = BeanId::new(self.beans.len());
        self.beans.push(Bean { id, class, suffix, kind, recipe, names, marks, callbacks: Vec::new() });
        classes.ancestors(class).iter().for_each(|&type_| self.beans_by_type.entry(type_).or_default().push(id));
        if !self.beans[id].is_exact() {
            self.products.entry(class).or_default().push(id);
        }
        &mut self.beans[id]
    }

    pub(super) fn beans(&self) -> impl Iterator<Item = &Bean> {
        self.beans.as_slice().iter()
    }

    /// The beans whose declared type is `class` or a subtype.
    pub(super) fn beans_of_type(&self, class: ClassId) -> impl Iterator<Item = &Bean> {
        self.beans_by_type.get(&class).into_iter().flatten().map(|&id| &self.beans[id])
    }

    /// The beans whose objects may have the type, in order.
    pub(super) fn beans_that_may_be(&self, classes: &Classes, wanted: ClassId) -> Vec<&Bean> {
        let products = classes.ancestors(wanted).iter().filter_map(|type_| self.products.get(type_)).flatten();
        let mut beans: Vec<_> = self.beans_of_type(wanted).chain(products.map(|&id| &self.beans[id])).collect();
        if classes[wanted].origin == Origin::Missing {
            let missing = |bean: &Bean| classes.missing_ancestor(bean.class);
            beans.extend(self.beans().filter(|bean| missing(bean).is_some_and(|it| are_related(classes, it, wanted))));
        }
        beans.sort_by_key(|bean| bean.id);
        beans.dedup_by_key(|bean| bean.id);
        beans
    }

    pub(super) fn is_own(&self, class: ClassId) -> bool {
        self.is_own.contains(&class)
    }

    pub(super) fn is_framework(&self, classes: &Classes, class: ClassId) -> bool {
        let is_outside = !self.is_own.contains(&class) && classes.origin(class) != Origin::Jdk;
        is_outside && catalog::is_in_framework_package(classes.internal_name(class))
    }

    pub(super) fn extends_framework(&self, classes: &Classes, class: ClassId) -> bool {
        classes.ancestors(class).iter().any(|&ancestor| self.is_framework(classes, ancestor))
    }

    pub(super) fn is_test(&self, classes: &Classes, class: ClassId) -> bool {
        classes.is_a(class, catalog::JUNIT_3)
            || classes[class].members.iter().any(drivers::is_junit_3_suite)
            || self.annotated_members(classes, class).iter().any(|(_, marks)| marks.has(Mark::Test))
    }

    pub(super) fn bean_constructed_as(&self, class: ClassId) -> Option<&Bean> {
        self.constructed.get(&class).map(|&id| &self.beans[id])
    }

    /// Whether a factory may return objects of the class.
    pub(super) fn may_produce(&self, classes: &Classes, class: ClassId) -> bool {
        classes.ancestors(class).iter().any(|ancestor| self.products.contains_key(ancestor))
    }

    /// The annotated fields and methods that the class has from the application.
    pub(super) fn annotated_members(&self, classes: &Classes, class: ClassId) -> Vec<(MemberId, Marks)> {
        let is_read = |&&owner: &&ClassId| {
            classes.origin(owner) != Origin::Jdk && !self.is_framework(classes, owner) && classes.has_annotations(owner)
        };
        let members = classes.ancestors(class).iter().filter(is_read).flat_map(|&owner| classes.members(owner));
        members.map(|(id, _)| (id, Marks::of(classes, id))).filter(|(_, marks)| !marks.written().is_empty()).collect()
    }

    /// The application's classes whose objects a framework makes for a `declared` type, or that a caller may make.
    pub(super) fn implementations(&self, classes: &Classes, declared: ClassId, by_caller: bool) -> Vec<ClassId> {
        if !(self.is_own.contains(&declared) || by_caller && classes.origin(declared) == Origin::Application) {
            return Vec::new();
        }
        let has_subtypes = |&class: &ClassId| {
            let marks = Marks::of(classes, class);
            marks.has(Mark::Entity) || marks.has(Mark::Polymorphic)
        };
        if classes[declared].is_concrete() && !classes.ancestors(declared).iter().any(has_subtypes) {
            return vec![declared];
        }
        if by_caller {
            return classes.application_subtypes(declared).collect();
        }
        self.own_subtypes.get_or_init(|| classes.subtypes_among(&self.own)).of(&declared).to_vec()
    }
}
