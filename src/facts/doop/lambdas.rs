//! `invokedynamic`. Each lambda gets a class as it does in class files, whose methods call the lambda's target.

use rustc_hash::FxHashMap;

use super::classes::Access;
use super::spelling::{self, OBJECT, STRING};
use super::{Import, Place};
use crate::error::Result;
use crate::facts::lambda::{self, Conversion};
use crate::facts::{Field, Heap, Method, Site, Type, Var};

/// An `invokedynamic`, with the operands that hold references.
pub(super) struct DynamicCall {
    pub place: Place,
    /// The position of the instruction in its method.
    pub index: u32,
    /// The id of the bootstrap method.
    pub bootstrap: String,
    pub name: String,
    pub result_type: String,
    pub arity: u32,
    pub arguments: Vec<(u32, Var)>,
    pub result: Option<Var>,
    pub line: u32,
}

/// The parameters and result of a method.
struct Types<'a> {
    parameters: Vec<&'a str>,
    result: &'a str,
}

impl Types<'_> {
    /// From `<method type (int,a.B)void>` or `<a.B: void put(int)>`.
    fn of(id: &str) -> Option<Types<'_>> {
        let (parameters, after) = id.rsplit_once('(')?.1.strip_suffix('>')?.split_once(')')?;
        let result = if after.is_empty() { spelling::member_type(id) } else { after };
        Some(Types { parameters: parameters.split(',').filter(|type_| !type_.is_empty()).collect(), result })
    }
}

/// What the methods of one lambda's class share.
struct Lambda<'a> {
    call: &'a DynamicCall,
    class: Type,
    target: &'a str,
    instantiated: Types<'a>,
}

impl Import<'_> {
    pub(super) fn dynamic_calls(&mut self, mut calls: Vec<DynamicCall>) -> Result<()> {
        calls.sort_by_key(|call| call.index);
        let mut ordinals = FxHashMap::<Method, usize>::default();
        let mut constants = self.bootstrap_arguments()?;
        for call in &calls {
            let ordinal = *ordinals.entry(call.place.method).and_modify(|count| *count += 1).or_default();
            let constants = constants.remove(&call.place.site).unwrap_or_default();
            let bootstrap = spelling::split_member(&call.bootstrap).0;
            let is_modelled = match bootstrap {
                "java.lang.invoke.LambdaMetafactory" => self.lambda(call, ordinal, &constants).is_some(),
                "java.lang.invoke.StringConcatFactory" => {
                    for &(_, piece) in &call.arguments {
                        self.virtual_call(call.place, piece, "java.lang.String toString()");
                    }
                    true
                }
                _ => false,
            };
            if !is_modelled {
                self.gap(call.place, "invokedynamic", bootstrap);
            }
            if let Some(result) = call.result.filter(|_| call.result_type == STRING) {
                self.mock(result, STRING, call.place.method);
            }
        }
        Ok(())
    }

    /// The ids of the constants other than numbers that each site gives its bootstrap method, in order.
    fn bootstrap_arguments(&mut self) -> Result<FxHashMap<Site, Vec<String>>> {
        let mut rows: Vec<(u32, Site, Var)> = Vec::new();
        let names = &self.facts.names;
        self.folder.numbered_rows("BootstrapParam", |[position, site, var]| {
            let position = position.parse()?;
            rows.extend(names.sites.find(site).zip(names.vars.find(var)).map(|(site, var)| (position, site, var)));
            Ok(())
        })?;
        rows.sort_unstable();
        let mut held: FxHashMap<Var, Option<Heap>> = rows.iter().map(|row| (row.2, None)).collect();
        self.facts.alloc.iter().for_each(|&(var, heap, _)| _ = held.entry(var).and_modify(|held| *held = Some(heap)));
        let mut constants = FxHashMap::<_, Vec<_>>::default();
        for (_, site, var) in rows {
            constants.entry(site).or_default().extend(held[&var].map(|heap| names.heaps[heap].to_owned()));
        }
        Ok(constants)
    }

    /// `None` if the constants are not those of a lambda.
    fn lambda(&mut self, call: &DynamicCall, ordinal: usize, constants: &[String]) -> Option<()> {
        let [erased, handle, instantiated, more @ ..] = constants else { return None };
        let target = handle.strip_prefix("<handle ")?.strip_suffix('>')?;
        let instantiated = Types::of(instantiated)?;
        let markers = more.iter().filter_map(|id| id.strip_prefix("<class ")?.strip_suffix('>'));
        // Which of these lambdas are serializable is a number, and numbers are not read.
        let serializable = call.bootstrap.contains(" altMetafactory(").then_some("java.io.Serializable");
        let class = self.lambda_class(call, ordinal, markers.chain([&*call.result_type]).chain(serializable))?;
        if let Some(object) = call.result {
            let name = format!("{}/new lambda", &self.facts.names[call.place.site]);
            self.new_object(object, &name, class, call.place.method, call.line);
            // Doop lists the captured values backwards.
            for &(position, value) in call.arguments.iter().filter(|argument| argument.0 < call.arity) {
                let field = self.capture(class, call.arity - 1 - position);
                self.facts.store.push((object, field, value));
            }
        }
        let lambda = Lambda { call, class, target, instantiated };
        let bridges = more.iter().filter(|id| id.starts_with("<method type "));
        bridges.chain([erased]).try_for_each(|own| self.forwarder(&lambda, &Types::of(own)?))
    }

    fn lambda_class<'a>(
        &mut self,
        call: &DynamicCall,
        ordinal: usize,
        interfaces: impl Iterator<Item = &'a str>,
    ) -> Option<Type> {
        let (host, names) = (self.classes.declaration(call.place.method)?.owner, &self.facts.names);
        let name_of = |method: Method| lambda::host_name(spelling::method_name(&names[method]));
        let earlier = self.classes.classes[host].methods.iter().filter(|&&it| names[it] < names[call.place.method]);
        let overload = earlier.filter(|&&method| name_of(method) == name_of(call.place.method)).count();
        let class = self.type_(&lambda::class_name(&names[host], name_of(call.place.method), overload, ordinal));
        let (object, interfaces) = (self.type_(OBJECT), interfaces.map(|name| self.type_(name)).collect::<Vec<_>>());
        self.facts.subtype.extend(interfaces.iter().chain([&object]).map(|&parent| (class, parent)));
        self.facts.application_type.extend(self.classes.classes[host].is_application.then_some((class,)));
        let declared = self.classes.classes.grow_to(class);
        (declared.superclass, declared.interfaces) = (Some(object), interfaces);
        Some(class)
    }

    fn capture(&mut self, class: Type, index: u32) -> Field {
        self.field(&format!("<{}: {OBJECT} {}>", &self.facts.names[class], lambda::capture_name(index as usize)))
    }

    /// Adds a method of the lambda's class.
    fn forwarder(&mut self, lambda: &Lambda<'_>, own: &Types<'_>) -> Option<()> {
        let signature = format!("{} {}({})", own.result, lambda.call.name, own.parameters.join(","));
        let method = self.method(&format!("<{}: {signature}>", &self.facts.names[lambda.class]));
        let this = self.local(method, "@this");
        self.facts.lookup.push((lambda.class, self.facts.names.signatures.intern(&signature), method));
        self.facts.method_owner.push((method, lambda.class));
        self.facts.this_var.push((method, this));
        let mut values = Vec::new();
        // No descriptor has more parameters, whatever the facts say.
        for index in 0..lambda.call.arity.min(u8::MAX.into()) {
            let (value, field) = (self.local(method, &format!("$captured{index}")), self.capture(lambda.class, index));
            self.facts.load.push((value, this, field));
            values.push((value, None));
        }
        for ((erased, &actual), index) in own.parameters.iter().zip(&lambda.instantiated.parameters).zip(0..) {
            let formal = self.local(method, &format!("@parameter{index}"));
            self.facts.formal_arg.push((method, index, formal));
            values.push((self.convert(method, formal, erased, actual), Some(actual)));
        }
        let (result, type_) = self.call_target(method, lambda.target, values)?;
        let result = self.convert(method, result, type_, own.result);
        self.facts.formal_return.push((method, result));
        Some(())
    }

    /// The facts do not give a handle's kind, so it follows from the declaration. Captured values have no type here,
    /// since they need no conversion.
    fn call_target<'a>(
        &mut self,
        method: Method,
        target: &'a str,
        values: Vec<(Var, Option<&str>)>,
    ) -> Option<(Var, &'a str)> {
        let ((owner_name, signature), types) = (spelling::split_member(target), Types::of(target)?);
        let (owner, signature_id) = (self.type_(owner_name), self.facts.names.signatures.intern(signature));
        let is_constructor = spelling::method_name(target) == "<init>";
        let (place, result) = (self.place_in(method, "target/0"), self.local(method, "$result"));
        let (receiver, arguments) = values.split_at(values.len().saturating_sub(types.parameters.len()));
        for ((&(value, from), to), index) in arguments.iter().zip(&types.parameters).zip(0..) {
            let argument = self.convert(method, value, from.unwrap_or(to), to);
            self.facts.actual_arg.push((place.site, index, argument));
        }
        let receiver = receiver.first().map(|receiver| receiver.0).or(is_constructor.then_some(result));
        if is_constructor {
            self.new_object(result, &format!("{}/new {owner_name}/0", &self.facts.names[method]), owner, method, 0);
        }
        self.facts.actual_return.push((place.site, result));
        let declared = self.classes.inherited(owner, signature_id).next();
        match (receiver, declared) {
            (Some(base), _) if !is_constructor && declared.is_none_or(|it| it.1.access != Access::Private) => {
                self.virtual_call(place, base, signature);
                self.facts.receiver_type.push((place.site, owner));
            }
            (_, Some((callee, _))) => {
                let callee = self.facts.names[callee].to_owned();
                self.direct_call(place, receiver, &callee, &[]);
            }
            (_, None) => self.gap(place, "missing-method", target),
        }
        Some((result, if is_constructor { owner_name } else { types.result }))
    }

    fn convert(&mut self, method: Method, value: Var, from: &str, to: &str) -> Var {
        let conversion = Conversion::between(from, to);
        if matches!(conversion, Conversion::Keep) {
            return value;
        }
        let label = format!("{} as {to}", self.facts.names[value].rsplit('/').next().unwrap_or_default());
        let converted = self.local(method, &label);
        match conversion {
            Conversion::Keep | Conversion::Drop => {}
            Conversion::Cast => self.facts.filter.push((converted, value, self.facts.names.types.intern(to))),
            Conversion::Call(callee) => {
                let place = self.place_in(method, &format!("{label}/0"));
                if spelling::is_primitive(from) {
                    self.direct_call(place, None, &callee, &[]);
                    self.facts.actual_return.push((place.site, converted));
                } else {
                    self.virtual_call(place, value, spelling::split_member(&callee).1);
                }
            }
        }
        converted
    }
}
