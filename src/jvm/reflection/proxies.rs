//! Dynamic proxies: a synthetic class for the interfaces, whose methods call the invocation handler.

use rustc_hash::FxHashSet;

use super::relays::{Action, ClassAction, Timing};
use super::subjects::{Members, Sort, Subject, View};
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT, Origin};
use crate::jvm::descriptor;

const PROXY: &str = "java/lang/reflect/Proxy";

/// Gives a proxy for one interface, with the first argument as its handler.
static PROXY_FOR: ClassAction = ClassAction {
    name: "newProxy",
    timing: |classes, class, mention| {
        // Class objects mix, and a proxy for each interface of the JDK would turn up in all of its code.
        let is_near = classes[class].origin == Origin::Application || mention.by_application;
        let is_offered = is_near || classes[class].origin == Origin::Library && mention.is_constant;
        Timing::Ahead.only_if(is_offered && classes[class].is(Flags::INTERFACE))
    },
    write: |body, interface, [handler, _]| body.proxy_for(&[interface], handler),
};

fn handler_field(classes: &Classes) -> MemberId {
    classes.resolve_field(classes.named(PROXY), "h", "Ljava/lang/reflect/InvocationHandler;")
}

fn proxy_class(classes: &Classes, interfaces: &[ClassId]) -> ClassId {
    let names: Vec<_> = interfaces.iter().map(|&interface| classes.internal_name(interface)).collect();
    let name = format!("pointsto/Proxy${}", names.join("$"));
    classes.define(&name, || {
        let object = classes.named(OBJECT);
        let owners = [&object].into_iter().chain(interfaces.iter().flat_map(|&interface| classes.ancestors(interface)));
        let (mut members, mut signatures) = (Vec::new(), FxHashSet::default());
        for (id, method) in owners.flat_map(|&owner| classes.members(owner)) {
            if Sort::of(method) == Sort::Method
                && method.is(Flags::PUBLIC)
                && !method.is(Flags::STATIC | Flags::FINAL)
                && signatures.insert((&method.name, &method.descriptor))
            {
                let forward = Content::Model(Box::new(move |body| body.forward_to_handler(id)));
                members.push(Member::new(&method.name, &method.descriptor, Flags::PUBLIC, forward));
            }
        }
        Class {
            interfaces: interfaces.to_vec(),
            members,
            ..Class::new(&name, Origin::Library, Some(classes.named(PROXY)))
        }
    })
}

impl BodyBuilder<'_> {
    /// Where the code does not spell the interfaces out, each gets a proxy of its own.
    pub(super) fn new_proxy(&mut self, interfaces: Value, handler: Value, site: Value) -> Value {
        let listed = self.listed(interfaces).filter(|listed| !listed.is_empty());
        match listed
            .and_then(|listed| listed.iter().map(|&class| self.constant_class(class)).collect::<Option<Vec<_>>>())
        {
            Some(interfaces) => self.proxy_for(&interfaces, handler),
            None if self.in_jdk() => {
                self.gap("reflection", "a proxy whose interfaces are not constants".to_owned(), Some(site));
                Value::NONE
            }
            None => {
                let interfaces = self.add(Op::ArrayLoad, &[interfaces]);
                self.for_each(Action::OnClass(&PROXY_FOR), interfaces, [handler, Value::NONE], None)
            }
        }
    }

    fn proxy_for(&mut self, interfaces: &[ClassId], handler: Value) -> Value {
        let proxy = self.allocate(proxy_class(self.classes, interfaces));
        self.add(Op::Store(handler_field(self.classes)), &[proxy, handler]);
        proxy
    }

    fn forward_to_handler(&mut self, method: MemberId) {
        let (classes, formals) = (self.classes, self.formals.clone());
        let declared = &classes[method].descriptor;
        let parameters = descriptor::parameters(declared).zip(&formals[1..]);
        let arguments: Vec<_> = parameters.map(|(type_, &formal)| self.boxed(formal, type_)).collect();
        let arguments = self.merge(&arguments);
        let arguments = self.array_holding(classes.array_of(classes.named(OBJECT)), &[arguments]);
        let handler = self.add(Op::Load(handler_field(classes)), &[formals[0]]);
        let called = self.loaded(Subject::Members(Members::one(method, View::Plain)));
        let result = self.call_on(
            classes.named("java/lang/reflect/InvocationHandler"),
            "invoke(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;",
            &[handler, formals[0], called, arguments],
        );
        let result = self.fitting(result, descriptor::result(declared));
        self.give(result);
    }
}
