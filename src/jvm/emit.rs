//! Writes bodies into the facts, and tells the pre-pass what they call, allocate and initialise.

use super::body::{Body, Call, LocalChannel, MISSING_CLASS, Op, Value};
use super::bytecode::Invoke;
use super::classes::{ClassId, Classes, Origin};
use super::ledger::Ledger;
use super::reflection::Question;
use crate::facts::{Channel, Heap, Id, IdVec, Method, Names, Site, Text, Var};

/// Adds `method/local`. Only names that someone else may have added need a look-up.
fn local_name<I: Id>(names: &mut Names<I>, is_shared: bool, method: &str, local: &str) -> I {
    let parts = [method, "/", local];
    if is_shared { names.intern(&parts.concat()) } else { names.push_new(&parts) }
}

struct BodyWriter<'a> {
    ledger: &'a mut Ledger,
    classes: &'a Classes,
    body: &'a Body,
    method: Method,
    method_name: String,
    file: Option<Text>,
    sites: Vec<Option<Site>>,
    channels: IdVec<LocalChannel, Option<Channel>>,
}

impl Ledger {
    pub fn write_body(&mut self, classes: &Classes, body: &Body) {
        self.trace_plain_objects(classes, body);
        let method = self.method(classes, body.method);
        let mut writer = BodyWriter {
            method_name: self.facts.names[method].to_owned(),
            file: self.file(classes, body.method.class),
            sites: vec![None; body.graph.ops.len()],
            channels: IdVec::default(),
            ledger: self,
            classes,
            body,
            method,
        };
        let first_line = body.graph.positions[0].line;
        writer.ledger.facts.method_location.extend(writer.file.map(|file| (method, file, first_line)));
        writer.ledger.write_annotations(classes, body.method, method);
        let vars: Vec<_> = (0..body.graph.ops.len()).map(|node| writer.declare_variable(node)).collect();
        (0..body.graph.ops.len()).for_each(|node| writer.node(node, &vars));
    }
}

impl BodyWriter<'_> {
    fn declare_variable(&mut self, node: usize) -> Option<Var> {
        let (name, line) = self.body.names.variable(node)?;
        let facts = &mut self.ledger.facts;
        let var = local_name(&mut facts.names.vars, self.ledger.is_shared, &self.method_name, name);
        facts.var_location.extend(self.file.map(|file| (var, file, line)));
        Some(var)
    }

    fn site(&mut self, node: usize) -> Site {
        let facts = &mut self.ledger.facts;
        let label = self.body.names.label(node);
        let site = local_name(&mut facts.names.sites, self.ledger.is_shared, &self.method_name, label);
        facts.site_location.extend(self.file.map(|file| (site, file, self.body.graph.positions[node].line)));
        *self.sites[node].insert(site)
    }

    fn channel(&mut self, local: LocalChannel) -> Channel {
        let facts = &mut self.ledger.facts;
        *self.channels.grow_to(local).get_or_insert_with(|| {
            let is_exit = local == LocalChannel::EXIT;
            let name = if is_exit { "throws" } else { &format!("try/{}", local.index()) };
            let channel = local_name(&mut facts.names.channels, self.ledger.is_shared, &self.method_name, name);
            facts.method_throw.extend(is_exit.then_some((self.method, channel)));
            channel
        })
    }

    fn node(&mut self, node: usize, vars: &[Option<Var>]) {
        let (classes, method, body) = (self.classes, self.method, self.body);
        let inputs = &body.graph.inputs[node];
        let var = |value: Value| vars[value.index()].expect("a value that is used has a variable");
        let to = || var(Value::new(node));
        let input = |index: usize| var(inputs[index]);
        // The cells borrow the ledger too, so they are worked out before the relation is borrowed.
        macro_rules! row {
            ($relation:ident($($cell:expr),+)) => {{
                let row = ($($cell,)+);
                self.ledger.facts.$relation.push(row);
            }};
        }
        match body.graph.ops[node] {
            Op::Nothing | Op::Caught => {}
            Op::This => row!(this_var(method, to())),
            Op::Parameter(index) => row!(formal_arg(method, index, to())),
            Op::Merge => self.ledger.facts.moves.extend(inputs.iter().map(|&from| (to(), var(from)))),
            Op::Computed => {
                let mut present = inputs.iter().map(|&input| (input != Value::NONE).then(|| (to(), var(input))));
                self.ledger.facts.moves.extend(present.next().flatten());
                self.ledger.facts.derive.extend(present.flatten());
            }
            Op::New(class) => self.allocation(node, to(), class),
            Op::Shared(ref name, class) => row!(alloc(to(), self.shared(name, class), Some(method))),
            Op::Reflective(ref subject, is_loaded) => {
                let place = self.file.map(|file| (file, body.graph.positions[node].line));
                row!(alloc(
                    to(),
                    self.ledger.constant(classes, subject, is_loaded, body.method.class, place),
                    Some(method)
                ));
            }
            Op::Reflect(ref aspect) => {
                let aspect = self.ledger.ask(classes, Question::Aspect((**aspect).clone()));
                row!(reflect(to(), input(0), aspect, inputs.get(1).map(|&name| var(name))));
            }
            Op::Each { action, channel, at } => {
                let site = self.site_of(at, node);
                row!(reflective_call(input(0), self.ledger.ask(classes, Question::Action(action)), site, method));
                self.pass(site, node, vars, channel);
            }
            Op::Replaced(call) => {
                let (target, site) = (self.ledger.method(classes, call.method), self.site(node));
                match call.kind {
                    Invoke::Static => row!(scall(target, site, method)),
                    Invoke::Special | Invoke::Virtual => row!(special_call(input(0), target, site, method)),
                }
                let names = inputs[1..].iter().zip(0..).filter(|(name, _)| **name != Value::NONE);
                self.ledger.facts.modelled_value.extend(names.map(|(&name, index)| (site, var(name), Some(index))));
            }
            Op::Char { field, is_write } => {
                let row =
                    (method, inputs.first().map(|&base| var(base)), field.map(|it| self.ledger.field(classes, it)));
                if is_write { self.ledger.facts.char_store.push(row) } else { self.ledger.facts.char_load.push(row) }
            }
            Op::Cast(class) => row!(cast(to(), input(0), self.ledger.type_(classes, class))),
            Op::Filter(class) => row!(filter(to(), input(0), self.ledger.type_(classes, class))),
            Op::Load(field) => row!(load(to(), input(0), self.ledger.field(classes, field))),
            Op::Store(field) => row!(store(input(0), self.ledger.field(classes, field), input(1))),
            Op::StaticLoad(field) => row!(static_load(to(), self.ledger.field(classes, field), method)),
            Op::StaticStore(field) => row!(static_store(self.ledger.field(classes, field), input(0))),
            Op::ArrayLoad => row!(array_load(to(), input(0))),
            Op::ArrayStore => row!(array_store(input(0), input(1))),
            Op::Return => row!(formal_return(method, input(0))),
            Op::Throw(channel) => row!(throw(self.channel(channel), input(0))),
            Op::Catch { from, class, rest } => {
                let class = self.ledger.type_(classes, class);
                row!(catch(self.channel(from), class, input(0), rest.map(|rest| self.channel(rest))));
            }
            Op::Call(call, channel) => {
                let site = self.site(node);
                self.call(call, site, || input(0));
                self.pass(site, node, vars, channel);
            }
            Op::Initialize(class) => {
                if self.ledger.reach.initialize(classes, class) {
                    row!(initializes_class(method, self.ledger.type_(classes, class)));
                }
            }
            Op::Gap { kind, ref detail, call } => {
                let site = self.site_of(call, node);
                self.gap(site, kind, detail);
            }
        }
        self.locate(node, vars);
    }

    /// Gives the line of the statement that was just written, unless that of its variable, site or object does.
    fn locate(&mut self, node: usize, vars: &[Option<Var>]) -> Option<()> {
        let (Body { graph, names, .. }, facts, file) = (self.body, &mut self.ledger.facts, self.file?);
        let (line, input) = (graph.positions[node].line, |index: usize| vars[graph.inputs[node][index].index()]);
        let assigned_at = |line: u32| vars[node].filter(|_| names.variable(node).is_some_and(|own| own.1 != line));
        match graph.ops[node] {
            Op::Merge => {
                for &from in &graph.inputs[node] {
                    let line = names.assignment_line(Value::new(node), from);
                    facts
                        .assign_location
                        .extend(line.and_then(|line| Some((assigned_at(line)?, vars[from.index()]?, file, line))));
                }
            }
            _ if line == 0 => {}
            Op::Cast(_) | Op::Filter(_) | Op::Load(_) | Op::ArrayLoad | Op::Reflect(_) => {
                facts.assign_location.push((assigned_at(line)?, input(0)?, file, line));
            }
            Op::Computed => {
                let (to, parts) = (assigned_at(line)?, (0..graph.inputs[node].len()).filter_map(input));
                facts.assign_location.extend(parts.map(|from| (to, from, file, line)));
            }
            Op::StaticLoad(_) => facts.assign_location.push((assigned_at(line)?, vars[node]?, file, line)),
            Op::Shared(..) | Op::Reflective(..) => {
                facts.alloc_location.push((assigned_at(line)?, facts.alloc.last()?.1, file, line));
            }
            Op::Store(_) => facts.store_location.push((input(1)?, file, line, input(0), Some(facts.store.last()?.1))),
            Op::ArrayStore => facts.store_location.push((input(1)?, file, line, input(0), None)),
            Op::StaticStore(_) => {
                facts.store_location.push((input(0)?, file, line, None, Some(facts.static_store.last()?.0)))
            }
            Op::Return => facts.return_location.push((input(0)?, file, line)),
            Op::Throw(_) => facts.throw_location.push((input(0)?, file, line)),
            _ => {}
        }
        Some(())
    }

    fn allocation(&mut self, node: usize, to: Var, class: ClassId) {
        let label = self.body.names.label(node);
        let heap = local_name(&mut self.ledger.facts.names.heaps, self.ledger.is_shared, &self.method_name, label);
        self.ledger.describe_heap(self.classes, heap, class);
        self.ledger.note_object(self.classes, heap, class, self.origin());
        let facts = &mut self.ledger.facts;
        facts.alloc.push((to, heap, Some(self.method)));
        facts.heap_location.extend(self.file.map(|file| (heap, file, self.body.graph.positions[node].line)));
    }

    fn shared(&mut self, name: &str, class: ClassId) -> Heap {
        let (heap, is_new) = self.ledger.shared_heap(self.classes, name, class);
        if is_new {
            self.ledger.note_object(self.classes, heap, class, Origin::Library);
        }
        heap
    }

    fn origin(&self) -> Origin {
        self.classes[self.body.method.class].origin
    }

    /// The site of the call `at`, or else a new one for `node`.
    fn site_of(&mut self, at: Option<Value>, node: usize) -> Site {
        at.and_then(|call| self.sites[call.index()]).unwrap_or_else(|| self.site(node))
    }

    /// Writes the arguments, the result and the exceptions of a call.
    fn pass(&mut self, site: Site, node: usize, vars: &[Option<Var>], channel: LocalChannel) {
        let (channel, facts) = (self.channel(channel), &mut self.ledger.facts);
        let arguments =
            self.body.graph.inputs[node][1..].iter().zip(0..).filter(|(argument, _)| **argument != Value::NONE);
        facts.actual_arg.extend(arguments.filter_map(|(argument, index)| Some((site, index, vars[argument.index()]?))));
        facts.actual_return.extend(vars[node].map(|result| (site, result)));
        facts.call_throw.push((site, channel));
    }

    fn call(&mut self, call: Call, site: Site, receiver: impl Fn() -> Var) {
        if self.origin() != Origin::Jdk {
            self.ledger.note_use(self.classes, call.class);
        }
        let (ledger, classes) = (&mut *self.ledger, self.classes);
        if call.kind == Invoke::Virtual {
            let (signature, named) = (ledger.signature(classes, call.method), ledger.type_(classes, call.class));
            ledger.facts.vcall.push((receiver(), signature, site, self.method));
            ledger.facts.receiver_type.push((site, named));
            return ledger.reach.virtual_call(classes, call.class, signature, call.method);
        }
        let target = ledger.method(classes, call.method);
        ledger.reach.method(call.method);
        if call.kind == Invoke::Static {
            ledger.facts.scall.push((target, site, self.method));
        } else {
            ledger.facts.special_call.push((receiver(), target, site, self.method));
        }
    }

    fn gap(&mut self, site: Site, kind: &str, detail: &str) {
        let texts = &mut self.ledger.facts.names.texts;
        let row = (site, self.method, texts.intern(kind), texts.intern(detail));
        self.ledger.facts.gap.push(row);
        if kind == MISSING_CLASS && self.origin() != Origin::Jdk {
            self.ledger.missing_classes.insert(detail.to_owned());
        }
    }
}
