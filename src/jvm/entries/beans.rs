//! The objects that a container creates, how it creates them, and which of them an injection point gets.

use super::generics::Generic;
use super::marks::{Mark, Marks};
use super::routines::Cell;
use super::supply::{self, Source, Supply};
use super::{drivers, stand_ins, views};
use crate::facts::ids;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{ClassId, Classes, Flags, Member, MemberId, Origin};
use crate::jvm::descriptor;

ids! {
    /// A bean of the container.
    BeanId;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It can be injected.
    Component,
    /// A servlet, say, which only the container uses.
    Endpoint,
    Test,
}

pub(super) enum Recipe {
    Constructor,
    /// A framework implements the interface.
    StandIn,
    /// The method of that bean makes it.
    Factory(BeanId, MemberId),
    /// That `FactoryBean` makes it.
    Product(BeanId),
    Xml(Definition),
}

/// A `<bean>` element.
#[derive(Default)]
pub(super) struct Definition {
    pub factory_bean: Option<Wish>,
    /// The methods that may make it. With none, a constructor does.
    pub factories: Vec<MemberId>,
    /// The beans for the parameters, and how many of those the element gives.
    pub arguments: (Wish, usize),
    /// The name of each setter, and the beans for it.
    pub properties: Vec<(String, Wish)>,
    /// Whether beans are passed to all setters and constructors.
    pub is_autowired: bool,
}

pub(super) struct Bean {
    pub id: BeanId,
    /// The declared type.
    pub class: ClassId,
    /// Tells it from the other beans of its class: nothing for the first, and then a number.
    pub suffix: String,
    pub kind: Kind,
    pub recipe: Recipe,
    pub names: Vec<String>,
    pub marks: Marks,
    /// The names of further methods that the container calls.
    pub callbacks: Vec<String>,
}

/// What an injection point asks for besides a type.
#[derive(Clone, Default)]
pub(super) struct Wish {
    pub names: Vec<String>,
    /// Annotations that the bean must have.
    qualifiers: Vec<ClassId>,
    /// Whether a primary bean hides the others, as it does outside collections.
    takes_one: bool,
}

impl Wish {
    pub fn named(names: Vec<String>) -> Wish {
        Wish { names, ..Wish::default() }
    }

    pub fn of(classes: &Classes, marks: &Marks, wanted: &Generic) -> Wish {
        let written = marks.written().iter().map(|annotation| annotation.class);
        let is_qualifier = |&class: &ClassId| Marks::of(classes, class).has(Mark::Qualifier);
        let names: Vec<_> = marks.texts(Mark::Name, &["value", "name"]).map(str::to_owned).collect();
        let qualifiers = if names.is_empty() { written.filter(is_qualifier).collect() } else { Vec::new() };
        Wish { names, qualifiers, takes_one: wanted.arguments.is_empty() }
    }

    /// The beans that fit, and whether one of them surely has the type.
    pub fn beans(&self, body: &mut BodyBuilder<'_>, wanted: ClassId) -> (Value, bool) {
        let classes = body.classes;
        let has_type = |bean: &Bean| classes.is_subtype(bean.class, wanted);
        let mut beans = classes.container().beans_that_may_be(classes, wanted);
        beans.retain(|bean| bean.kind == Kind::Component);
        let is_chosen = |bean: &&Bean| {
            bean.names.iter().any(|name| self.names.contains(name))
                || bean.marks.written().iter().any(|annotation| self.qualifiers.contains(&annotation.class))
        };
        let is_primary = |bean: &&Bean| self.takes_one && bean.marks.has(Mark::Primary);
        if beans.iter().any(is_chosen) {
            beans.retain(is_chosen);
        } else if beans.iter().any(|bean| is_primary(bean) && has_type(bean) && bean.is_unconditional(classes)) {
            beans.retain(is_primary);
        }
        let objects: Vec<_> = beans.iter().map(|bean| bean.objects(body)).collect();
        let objects = body.merge(&objects);
        (body.add(Op::Filter(wanted), &[objects]), beans.into_iter().any(has_type))
    }
}

/// The objects for a field or parameter that is injected.
pub(super) fn inject(body: &mut BodyBuilder<'_>, wanted: &Generic, marks: &Marks) -> Value {
    let wish = Wish::of(body.classes, marks, wanted);
    Supply::from(if marks.has(Mark::Value) { Source::Bound } else { Source::Beans(&wish) }).objects(body, wanted)
}

/// Calls a constructor or method whose parameters are injected.
pub(super) fn call_injected(body: &mut BodyBuilder<'_>, method: MemberId, receiver: Value) -> Value {
    let classes = body.classes;
    // What is written on a setter applies to its parameter.
    let own = Marks::of(classes, method);
    let inherited = if own.has(Mark::Factory) { &[] } else { own.written() };
    let parameters = Generic::of_parameters(classes, method).into_iter().zip(classes.parameter_annotations(method));
    let mut arguments = Vec::new();
    for (wanted, annotations) in parameters {
        let marks = Marks::new(classes, [&annotations[..], inherited].concat());
        arguments.push(wanted.map_or(Value::NONE, |wanted| inject(body, &wanted, &marks)));
    }
    body.invoke(method, receiver, &arguments)
}

impl Bean {
    /// Whether its objects are of just the declared class.
    pub fn is_exact(&self) -> bool {
        match &self.recipe {
            Recipe::Constructor | Recipe::StandIn => true,
            Recipe::Factory(..) | Recipe::Product(_) => false,
            Recipe::Xml(definition) => definition.factories.is_empty(),
        }
    }

    fn is_unconditional(&self, classes: &Classes) -> bool {
        let beans = &classes.container().beans;
        let is_made =
            if let Recipe::Factory(owner, _) = self.recipe { beans[owner].is_unconditional(classes) } else { true };
        is_made && !self.marks.has(Mark::Conditional)
    }

    fn label(&self, classes: &Classes) -> String {
        let separator = if self.suffix.is_empty() { "" } else { "#" };
        [&classes[self.class].name, separator, &self.suffix].concat()
    }

    /// Has the bean created and set up, and gives its objects.
    pub fn objects(&self, body: &mut BodyBuilder<'_>) -> Value {
        let id = self.id;
        let create = move |body: &mut BodyBuilder<'_>| body.classes.container().beans[id].create(body);
        body.start(self.class, &format!("Bean{}", self.suffix), create);
        body.take(Cell::Bean(&self.label(body.classes)))
    }

    fn allocate(&self, body: &mut BodyBuilder<'_>) -> Value {
        body.add(Op::Initialize(self.class), &[]);
        body.add(Op::Shared(format!("<bean {}>", self.label(body.classes)).into(), self.class), &[])
    }

    fn create(&self, body: &mut BodyBuilder<'_>) {
        let (classes, class) = (body.classes, self.class);
        let beans = &classes.container().beans;
        let objects = match &self.recipe {
            Recipe::Constructor => self.construct(body),
            Recipe::StandIn => Supply::from(Source::Stored).outsider(body, class),
            &Recipe::Factory(owner, method) => {
                let owner = beans[owner].objects(body);
                call_injected(body, method, owner)
            }
            &Recipe::Product(factory) => {
                let factory_class = beans[factory].class;
                let factory = beans[factory].objects(body);
                body.invoke(classes.resolve_method(factory_class, "getObject", "()Ljava/lang/Object;"), factory, &[])
            }
            Recipe::Xml(definition) => self.follow(body, definition),
        };
        body.put(Cell::Bean(&self.label(classes)), objects);
        if self.kind == Kind::Component {
            body.put(Cell::AllBeans, objects);
        }
        if self.is_exact() {
            body.put(Cell::Managed(class), objects);
            drivers::set_up(body, class);
        } else {
            body.put(Cell::Products, objects);
        }
        if self.marks.has(Mark::Properties) {
            Supply::from(Source::Bound).bind(body, objects, class);
            let own_fields = supply::fields(classes, class).filter(|it| classes.container().is_own(it.class));
            // The binder reaches nested properties through their getters.
            own_fields.filter_map(|field| Generic::of_field(classes, field)).for_each(|nested| {
                Supply::from(Source::Bound).objects(body, &nested);
            });
            views::show_any(body, objects);
        }
    }

    fn construct(&self, body: &mut BodyBuilder<'_>) -> Value {
        let object = self.allocate(body);
        for constructor in supply::constructors(body.classes, self.class) {
            if self.kind == Kind::Test {
                drivers::call_handler(body, constructor, object, self.class, Some(Cell::TestData));
            } else {
                call_injected(body, constructor, object);
            }
        }
        object
    }

    fn follow(&self, body: &mut BodyBuilder<'_>, definition: &Definition) -> Value {
        let classes = body.classes;
        let call = |body: &mut BodyBuilder<'_>, method, receiver, wish: &Wish| {
            let is_literal = wish.names.is_empty() && !definition.is_autowired;
            let arguments =
                Supply::from(if is_literal { Source::Stored } else { Source::Beans(wish) }).arguments(body, method);
            body.invoke(method, receiver, &arguments)
        };
        let arity = |method: MemberId| descriptor::parameters(&classes[method].descriptor).count();
        let (wish, count) = &definition.arguments;
        let objects = if self.is_exact() {
            let object = self.allocate(body);
            let all = classes.constructors(self.class);
            let given: Vec<_> = all.filter(|&it| arity(it) == *count || definition.is_autowired).collect();
            given.iter().for_each(|&constructor| _ = call(body, constructor, object, wish));
            if given.is_empty() {
                supply::constructors(classes, self.class)
                    .into_iter()
                    .for_each(|it| _ = call_injected(body, it, object));
            }
            object
        } else {
            let mut results = Vec::new();
            for &factory in &definition.factories {
                let owner = definition.factory_bean.as_ref().map_or(Value::NONE, |it| it.beans(body, factory.class).0);
                results.push(call(body, factory, owner, wish));
            }
            body.merge(&results)
        };
        let by_type = Wish::default();
        for setter in self.methods(classes).into_iter().filter(|&method| arity(method) == 1) {
            let name = &*classes[setter].name;
            let given = definition.properties.iter().filter(|(property, _)| property.eq_ignore_ascii_case(name));
            let autowired = (definition.is_autowired && name.starts_with("set")).then_some(&by_type);
            given.map(|(_, wish)| wish).chain(autowired).for_each(|wish| _ = call(body, setter, objects, wish));
        }
        objects
    }

    /// The instance methods that its objects may have.
    fn methods(&self, classes: &Classes) -> Vec<MemberId> {
        let subtypes = classes.application_subtypes(self.class).filter(|_| !self.is_exact());
        let owners = classes.ancestors(self.class).iter().copied().chain(subtypes);
        let members = owners.flat_map(|owner| classes.members(owner));
        let is_method = |member: &Member| member.descriptor.starts_with('(') && !member.is(Flags::STATIC);
        members.filter(|(_, member)| is_method(member)).map(|(id, _)| id).collect()
    }

    /// Has the container call the bean's handlers and callbacks.
    pub fn serve(&self, body: &mut BodyBuilder<'_>) {
        let classes = body.classes;
        let objects = self.objects(body);
        if self.is_exact() {
            drivers::serve(body, self.class);
        } else if classes.origin(self.class) != Origin::Jdk {
            stand_ins::call_back(body, objects, &Generic::plain(classes, self.class), Supply::from(Source::Bound));
        }
        if !self.callbacks.is_empty() {
            let is_named = |&method: &MemberId| self.callbacks.iter().any(|name| **name == *classes[method].name);
            for method in self.methods(classes).into_iter().filter(is_named) {
                drivers::call_handler(body, method, objects, self.class, None);
            }
        }
    }
}
