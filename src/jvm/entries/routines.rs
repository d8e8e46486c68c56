//! What the synthetic code round the entries is made of: routines that run once, and cells that they share.

use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::classes::{ClassId, Classes, Flags, MemberId};
use crate::jvm::models::synthetic::{self, ANY, call_of};

/// A static field through which objects pass from one piece of synthetic code to another.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    /// What an unknown caller can pass to any entry.
    Callers,
    /// What it passes for the type of that name.
    Passed(&'a str),
    /// The objects of the bean with that label.
    Bean(&'a str),
    AllBeans,
    /// What the application casts the parameters or results of methods with that name to.
    Expected(&'a str),
    /// What factories and sub-resource locators return.
    Products,
    /// The objects of a class that a framework calls.
    Managed(ClassId),
    /// What is written out as JSON or by a template.
    Shown,
    Thrown,
    Events,
    /// The requests and responses that are passed on.
    Forwarded,
    TestData,
    /// What methods with an advice return.
    AdvisedResults,
}

impl Cell<'_> {
    fn field(self, classes: &Classes) -> MemberId {
        let name = match self {
            Cell::Callers => "objects",
            Cell::Passed(type_) => &format!("passed {type_}"),
            Cell::Bean(label) => &format!("bean {label}"),
            Cell::Expected(method) => &format!("expected of {method}"),
            Cell::AllBeans => "beans",
            Cell::Products => "products",
            Cell::Managed(class) => &format!("managed {}", classes[class].name),
            Cell::Shown => "shown",
            Cell::Thrown => "thrown",
            Cell::Events => "events",
            Cell::Forwarded => "forwarded",
            Cell::TestData => "testData",
            Cell::AdvisedResults => "advisedResults",
        };
        hidden_field(classes, name)
    }
}

fn hidden_field(classes: &Classes, name: &str) -> MemberId {
    classes.absent(synthetic::define(classes, "pointsto/Outside", Vec::new), name, ANY)
}

/// A static method `run` of a new class, to be an entry.
pub(super) fn entry_point(
    classes: &Classes,
    name: &str,
    model: impl Fn(&mut BodyBuilder<'_>) + Send + Sync + 'static,
) -> MemberId {
    let class = synthetic::define(classes, name, || vec![synthetic::static_method("run()V", model)]);
    classes.resolve_method(class, "run", "()V")
}

impl BodyBuilder<'_> {
    /// Has `model` run if this body does. It is the initialiser of the class `host$$purpose`, so it is written
    /// once, has no contexts, and adds no call to the body.
    pub(super) fn start(
        &mut self,
        host: ClassId,
        purpose: &str,
        model: impl Fn(&mut BodyBuilder<'_>) + Send + Sync + 'static,
    ) {
        let name = format!("{}$${purpose}", self.classes.internal_name(host));
        let class = synthetic::define(self.classes, &name, || vec![synthetic::static_method("<clinit>()V", model)]);
        self.add(Op::Initialize(class), &[]);
    }

    pub(super) fn take(&mut self, cell: Cell<'_>) -> Value {
        self.add(Op::StaticLoad(cell.field(self.classes)), &[])
    }

    pub(super) fn take_only(&mut self, cell: Cell<'_>, class: ClassId) -> Value {
        let all = self.take(cell);
        self.add(Op::Filter(class), &[all])
    }

    pub(super) fn put(&mut self, cell: Cell<'_>, value: Value) {
        self.add(Op::StaticStore(cell.field(self.classes)), &[value]);
    }

    /// What an object from outside holds: the objects of its type arguments, and whatever it was given.
    pub(super) fn content(&mut self, object: Value) -> Value {
        self.add(Op::Load(hidden_field(self.classes, "content")), &[object])
    }

    pub(super) fn add_content(&mut self, object: Value, value: Value) {
        self.add(Op::Store(hidden_field(self.classes, "content")), &[object, value]);
    }

    /// Calls a method as source code would, on the receivers that are of its class. A static one ignores them.
    pub(super) fn invoke(&mut self, method: MemberId, receiver: Value, arguments: &[Value]) -> Value {
        let member = &self.classes[method];
        let call =
            Call { method, ..call_of(self.classes, method.class, &[&*member.name, &member.descriptor].concat()) };
        let receiver = if member.is(Flags::STATIC) { Value::NONE } else { receiver };
        self.call(call, &[&[receiver], arguments].concat())
    }
}
