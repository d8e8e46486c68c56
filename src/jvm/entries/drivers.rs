//! What a container or test runner does with the objects that it manages: it sets them up, and calls them.

use super::beans::{self, Kind};
use super::catalog;
use super::generics::Generic;
use super::marks::{Mark, Marks};
use super::routines::Cell;
use super::supply::{Source, Supply};
use super::{stand_ins, views};
use crate::facts::Id;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Flags, Member, MemberId, OBJECT, Origin};
use crate::jvm::descriptor;

/// Has the container create and serve every bean other than the tests.
pub(super) fn start_container(body: &mut BodyBuilder<'_>) {
    body.start(body.classes.named("pointsto/Container"), "Started", |body| {
        body.classes.container().beans().filter(|bean| bean.kind != Kind::Test).for_each(|bean| bean.serve(body));
    });
}

/// In a constructor of the application, hands the object to the framework if that may get to know it.
pub(super) fn adopt(body: &mut BodyBuilder<'_>) {
    let (classes, class) = (body.classes, body.method.class);
    let container = classes.container();
    let members = container.annotated_members(classes, class);
    let has = |mark| members.iter().any(|(_, marks)| marks.has(mark));
    if container.extends_framework(classes, class) || container.entities.iter().any(|entity| entity.class == class) {
        body.put(Cell::Managed(class), body.formals[0]);
    } else if has(Mark::Path) || container.may_produce(classes, class) {
        body.start(class, "Produced", move |body| {
            let products = body.take_only(Cell::Products, class);
            body.put(Cell::Managed(class), products);
        });
    } else {
        return;
    }
    set_up(body, class);
    serve(body, class);
}

/// Hands the lambdas that a body makes for a framework's interface to that framework.
pub(super) fn adopt_lambdas(body: &mut BodyBuilder<'_>) {
    let classes = body.classes;
    for node in 0..body.graph.ops.len() {
        let Op::New(lambda) = body.graph.ops[node] else { continue };
        let interface = classes[lambda].interfaces.first().filter(|_| classes[lambda].is(Flags::SYNTHETIC));
        let Some(&interface) = interface.filter(|&&it| classes.container().is_framework(classes, it)) else { continue };
        body.put(Cell::Managed(interface), Value::new(node));
        body.start(interface, "Lambdas", move |body| {
            let lambdas = body.take(Cell::Managed(interface));
            stand_ins::call_lambdas(body, lambdas, interface, Supply::from(Source::Stored));
        });
    }
}

/// Has the class's fields and setters injected, and its life-cycle methods called.
pub(super) fn set_up(body: &mut BodyBuilder<'_>, class: ClassId) {
    body.start(class, "SetUp", move |body| {
        let classes = body.classes;
        let objects = body.take(Cell::Managed(class));
        for (member, marks) in classes.container().annotated_members(classes, class) {
            let is_injected = marks.has(Mark::Inject) || marks.has(Mark::Value);
            if let Some(wanted) = Generic::of_field(classes, member) {
                set_up_field(body, objects, member, &wanted, &marks);
            } else if *classes[member].name == *CONSTRUCTOR || !classes[member].descriptor.starts_with('(') {
            } else if is_injected && !marks.has(Mark::Factory) {
                beans::call_injected(body, member, objects);
            } else if marks.has(Mark::SetUp) || marks.has(Mark::Rule) {
                let result = call_handler(body, member, objects, class, None);
                if let Some(declared) = Generic::of_result(classes, member) {
                    stand_ins::call_back(body, result, &declared, Supply::from(Source::Stored));
                }
            }
        }
        for method in callbacks(classes, class, None).into_iter().filter(|&it| prepares(&classes[it].name)) {
            call_handler(body, method, objects, class, None);
        }
    });
}

/// Whether a callback belongs to setting its object up.
fn prepares(name: &str) -> bool {
    catalog::lists("init set* tearDown afterPropertiesSet jspInit _jspInit", name)
}

fn set_up_field(body: &mut BodyBuilder<'_>, objects: Value, field: MemberId, wanted: &Generic, marks: &Marks) {
    let is_static = body.classes[field].is(Flags::STATIC);
    if marks.has(Mark::Inject) || marks.has(Mark::Value) {
        let mut value = beans::inject(body, wanted, marks);
        if body.classes.container().is_test(body.classes, field.class) {
            let data = body.take_only(Cell::TestData, wanted.class);
            value = body.merge(&[value, data]);
        }
        _ = if is_static {
            body.add(Op::StaticStore(field), &[value])
        } else {
            body.add(Op::Store(field), &[objects, value])
        };
    } else if marks.has(Mark::Rule) || marks.has(Mark::TestData) {
        let value = if is_static { body.read_static(field) } else { body.add(Op::Load(field), &[objects]) };
        if marks.has(Mark::Rule) {
            stand_ins::call_back(body, value, wanted, Supply::from(Source::Stored));
        } else {
            add_test_data(body, value, wanted.class);
        }
    }
}

/// Has the class's handlers, listeners, tests and callbacks called.
pub(super) fn serve(body: &mut BodyBuilder<'_>, class: ClassId) {
    body.start(class, "Served", move |body| {
        let classes = body.classes;
        let objects = body.take(Cell::Managed(class));
        let thrown = body.add(Op::Caught, &[]);
        body.put(Cell::Thrown, thrown);
        body.guard([(classes.named(OBJECT), thrown)].into_iter());
        let members = classes.container().annotated_members(classes, class);
        for (method, marks) in members.iter().filter(|(id, _)| classes[*id].descriptor.starts_with('(')) {
            serve_annotated(body, objects, class, *method, marks);
        }
        for method in callbacks(classes, class, None).into_iter().filter(|&it| !prepares(&classes[it].name)) {
            let name = &*classes[method].name;
            let known = match name {
                "onApplicationEvent" => Some(Cell::Events),
                _ if name.starts_with("postProcess") => Some(Cell::AllBeans),
                _ => None,
            };
            let result = call_handler(body, method, objects, class, known);
            if let Some(declared) = Generic::of_result(classes, method).filter(|_| name == "getSingletons") {
                let singletons = views::elements(body, result, Some(declared.class));
                body.put(Cell::Products, singletons);
            }
        }
        if classes.is_a(class, catalog::JUNIT_3) {
            let members = classes.superclasses(class).flat_map(|owner| classes.members(owner));
            for (test, _) in members.filter(|(_, member)| is_junit_3_test(member)) {
                body.invoke(test, objects, &[]);
            }
        }
    });
}

fn is_junit_3_test(method: &Member) -> bool {
    let is_test = method.name.starts_with("test") && *method.descriptor == *"()V" && !method.is(Flags::STATIC);
    method.is(Flags::PUBLIC) && is_test || is_junit_3_suite(method)
}

pub(super) fn is_junit_3_suite(method: &Member) -> bool {
    *method.name == *"suite" && method.descriptor.starts_with("()Ljunit/framework/Test") && method.is(Flags::STATIC)
}

fn serve_annotated(body: &mut BodyBuilder<'_>, objects: Value, class: ClassId, method: MemberId, marks: &Marks) {
    let classes = body.classes;
    let declared = Generic::of_result(classes, method);
    if marks.has(Mark::Listener) {
        let result = call_handler(body, method, objects, class, Some(Cell::Events));
        body.put(Cell::Events, result);
    } else if marks.has(Mark::Handler) {
        let result = call_handler(body, method, objects, class, None);
        if marks.has(Mark::Path) {
            body.put(Cell::Products, result);
        }
        // A locator's result is asked for more of the path, and is not written out.
        let is_locator =
            marks.has(Mark::Path) && marks.with(Mark::Path).all(|it| classes[it.class].name.ends_with(".Path"));
        if let Some(declared) = declared.filter(|_| !is_locator) {
            views::show(body, result, &declared);
            stand_ins::call_back(body, result, &declared, Supply::from(Source::Stored));
        }
    } else if marks.has(Mark::Advice) {
        call_handler(body, method, objects, class, None);
    } else if marks.has(Mark::Test) {
        let result = call_handler(body, method, objects, class, Some(Cell::TestData));
        // A factory's stream of tests is consumed.
        declared.inspect(|declared| _ = views::elements(body, result, Some(declared.class)));
    }
    if marks.has(Mark::TestData) {
        for provider in if marks.has(Mark::Test) { data_providers(classes, class, method, marks) } else { vec![method] }
        {
            let data = call_handler(body, provider, objects, class, None);
            Generic::of_result(classes, provider).inspect(|declared| add_test_data(body, data, declared.class));
        }
    }
}

/// The methods that `@MethodSource` names as `method`, `a.B#method` or `method(int)`, or else those named like the test.
fn data_providers(classes: &Classes, class: ClassId, test: MemberId, marks: &Marks) -> Vec<MemberId> {
    let mut names: Vec<_> = marks.texts(Mark::TestData, &["value"]).collect();
    names.extend(names.is_empty().then_some(&*classes[test].name));
    let mut providers = Vec::new();
    for name in names {
        let name = name.split('(').next().unwrap_or_default();
        let named_class = |(class, name)| (classes.named(&descriptor::unspell_class(class)), name);
        let (class, name) = name.split_once('#').map_or((class, name), named_class);
        let members = classes.ancestors(class).iter().flat_map(|&owner| classes.members(owner));
        providers.extend(
            members.filter(|&(id, it)| id != test && *it.name == *name && it.is_concrete_method()).map(|it| it.0),
        );
    }
    providers
}

fn add_test_data(body: &mut BodyBuilder<'_>, data: Value, declared: ClassId) {
    let rows = views::elements(body, data, Some(declared));
    body.put(Cell::TestData, data);
    body.put(Cell::TestData, rows);
    body.start(body.classes.named("pointsto/Outside"), "TestData", |body| {
        let rows = body.take(Cell::TestData);
        let rows = body.reference_arrays(rows);
        let cells = body.add(Op::ArrayLoad, &[rows]);
        body.put(Cell::TestData, cells);
    });
}

/// Calls a method of a `managed` class with values from outside, and with those in the `known` cell that fit.
pub(super) fn call_handler(
    body: &mut BodyBuilder<'_>,
    method: MemberId,
    receiver: Value,
    managed: ClassId,
    known: Option<Cell<'_>>,
) -> Value {
    let classes = body.classes;
    let is_web_handler = Marks::of(classes, method).has(Mark::Handler);
    let mut arguments = Vec::new();
    for (wanted, annotations) in
        Generic::of_parameters(classes, method).iter().zip(classes.parameter_annotations(method))
    {
        let Some(wanted) = wanted else {
            arguments.push(Value::NONE);
            continue;
        };
        let marks = Marks::new(classes, annotations);
        let mut supply = Supply::from(if known.is_some() { Source::Stored } else { Source::Bound });
        if wanted.parts().iter().any(|part| part.is_variable) {
            supply.content = supply.all(body, &Generic::bound_in(classes, managed));
        }
        let value =
            if marks.has(Mark::Inject) { beans::inject(body, wanted, &marks) } else { supply.objects(body, wanted) };
        let passed = known.or_else(|| cell_of_type(classes, wanted.class));
        let passed = passed.map_or(Value::NONE, |cell| body.take_only(cell, wanted.class));
        let is_untyped = classes.internal_name(wanted.class) == OBJECT && !wanted.is_variable;
        let expected = if is_untyped { body.take(Cell::Expected(&classes[method].name)) } else { Value::NONE };
        // Binding and validation read what was bound, and a template reads the model.
        let is_model = classes.internal_name(wanted.class) == "java/util/Map";
        if is_web_handler && (is_model || wanted.parts().iter().any(|it| classes.container().is_own(it.class))) {
            views::show(body, value, wanted);
        }
        arguments.push(body.merge(&[value, passed, expected]));
    }
    body.invoke(method, receiver, &arguments)
}

/// Where the application's own objects of a type come back from.
fn cell_of_type(classes: &Classes, class: ClassId) -> Option<Cell<'static>> {
    let name = classes.internal_name(class);
    let is_thrown = |&ancestor: &ClassId| {
        ["Throwable", "Exception"].iter().any(|end| classes.internal_name(ancestor).ends_with(end))
    };
    if catalog::is_in_package(name, "javax/servlet/") && (name.ends_with("Request") || name.ends_with("Response")) {
        Some(Cell::Forwarded)
    } else if name == OBJECT {
        // A validator gets what was bound, and a converter what is written out.
        Some(Cell::Shown)
    } else {
        classes.ancestors(class).iter().any(is_thrown).then_some(Cell::Thrown)
    }
}

/// The methods of `class` that code outside the application may call, knowing it only by a supertype from outside:
/// by `through`, or else by any that is not the JDK's.
pub(super) fn callbacks(classes: &Classes, class: ClassId, through: Option<ClassId>) -> Vec<MemberId> {
    let container = classes.container();
    let is_known_outside = |&ancestor: &ClassId| {
        let name = classes.internal_name(ancestor);
        let is_of_jdk = classes[ancestor].origin == Origin::Jdk || name.starts_with("java/");
        !container.is_own(ancestor) && (!is_of_jdk || through == Some(ancestor) || name.ends_with("Closeable"))
    };
    let supertypes: Vec<_> =
        classes.ancestors(through.unwrap_or(class)).iter().copied().filter(is_known_outside).collect();
    let arity = |method: &Member| descriptor::parameters(&method.descriptor).count();
    let is_like = |first: &Member, second: &Member| first.name == second.name && arity(first) == arity(second);
    let mentions_own = |method: &Member| {
        let types = descriptor::parameters(&method.descriptor).chain([descriptor::result(&method.descriptor)]);
        types.filter_map(|type_| classes.described(type_)).any(|type_| container.is_own(type_))
    };
    let is_called = |id: MemberId, method: &Member, supertype: ClassId| {
        let listed = catalog::supertype(classes.internal_name(supertype));
        if listed.as_ref().is_some_and(|listed| catalog::lists(listed.callbacks, &method.name)) {
            return container.is_own(id.class) || !container.is_own(class);
        }
        let may_override = || match classes[supertype].origin {
            // A method that mentions the application's types can only override through a bridge.
            Origin::Missing => {
                let is_bridged =
                    || classes[id.class].members.iter().any(|it| it.is(Flags::BRIDGE) && is_like(it, method));
                listed.is_none() && (!mentions_own(method) || is_bridged())
            }
            _ => classes[supertype].members.iter().any(|it| is_overridable(it) && is_like(it, method)),
        };
        container.is_own(id.class) && may_override()
    };
    let members = classes.ancestors(class).iter().flat_map(|&owner| classes.members(owner));
    let candidates = members.filter(|(_, method)| method.is_concrete_method() && is_overridable(method));
    candidates
        .filter(|&(id, it)| supertypes.iter().any(|&supertype| is_called(id, it, supertype)))
        .map(|it| it.0)
        .collect()
}

fn is_overridable(method: &Member) -> bool {
    method.descriptor.starts_with('(')
        && method.is(Flags::PUBLIC | Flags::PROTECTED)
        && !method.is(Flags::STATIC)
        && *method.name != *CONSTRUCTOR
}
