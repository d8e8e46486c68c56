//! Names and expressions as the source has them. A temporary is replaced by the expression that it holds.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::index::Definition;
use super::link::{Call, Statement, Target};
use crate::clients::Places;
use crate::facts::lambda::CLASS_INFIX;
use crate::facts::{Facts, Field, Heap, POINTEE_FIELD, Site, Text, Type, Var};
use crate::query::names::{is_temporary, short_head, short_name, split, without_version};

/// How many temporaries deep an expression is spelled out.
const DEPTH: usize = 5;
const CONSTRUCTOR: &str = "<init>";
/// Stands for what the facts do not have, such as an index or a number.
const LEFT_OUT: &str = "..";
const LONGEST_CONSTANT: usize = 60;

/// The package of the classes that models make up, and what each kind of them stands for.
const MODEL_PACKAGE: &str = "pointsto.";
const MODELS: [(&str, &str); 7] = [
    ("Relay", "reflection"),
    ("Handle", "method handles"),
    ("Proxy", "proxies"),
    ("Annotation", "annotations"),
    ("ServiceLoader", "service loading"),
    ("Jvm", "the JVM"),
    ("", "callers outside the program"),
];

/// The model that made up a Java method or field, if one did.
pub(crate) fn model(member: &str) -> Option<&'static str> {
    let class = member.strip_prefix('<')?.split_once(": ")?.0;
    match class.strip_prefix(MODEL_PACKAGE) {
        Some(made_up) => MODELS.iter().find(|(start, _)| made_up.starts_with(start)).map(|model| model.1),
        None => class.contains(CLASS_INFIX).then_some("lambdas"),
    }
}

/// `C.m/x` for `<p.C: void m()>/x`.
pub(crate) fn short(name: &str) -> String {
    if name.starts_with('"') {
        let shown: String = name.chars().take(LONGEST_CONSTANT).collect();
        return if shown.len() < name.len() { shown + "..." } else { shown };
    }
    let (head, tail) = split(name);
    // Such as `<method p.C: void m()>`, which would read as the method itself.
    let is_reflective = tail.is_empty() && head.split_once(": ").is_some_and(|(class, _)| class.contains(' '));
    match tail.strip_prefix("/new ") {
        None if is_reflective => name.to_owned(),
        Some(allocated) => format!("{}/new {}", short_head(head), unqualified(allocated)),
        None => short_name(name),
    }
}

/// Whether the parenthesis that `text` starts with closes at its end.
fn is_enclosed(text: &str) -> bool {
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    text.find(closes) == Some(text.len() - 1)
}

fn unqualified(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// `add` and 1 for `<C: boolean add(java.lang.Object)>`, and likewise for a signature or a field.
fn member_name(spelled: &str) -> (&str, usize) {
    let spelled = if spelled.contains(": ") { spelled.strip_suffix('>').unwrap_or(spelled) } else { spelled };
    let (before, rest) = spelled.split_once('(').unwrap_or((spelled, ""));
    let parameters = rest.split(')').next().unwrap_or(rest);
    (before.rsplit(' ').next().unwrap_or(before), parameters.split_terminator(',').count())
}

/// For each temporary that is copied into variables of the source, the first of those.
pub(super) fn source_names(facts: &Facts, places: &Places<'_>) -> FxHashMap<Var, Var> {
    let is_made_up = |var: Var| is_temporary(split(&facts.names[var]).1);
    let mut copies: Vec<_> = facts.moves.iter().filter(|&&(to, from)| is_made_up(from) && !is_made_up(to)).collect();
    copies.sort_by_cached_key(|&&(to, _)| Reverse((places.of_var(to).map(|place| place.line), &facts.names[to])));
    copies.into_iter().map(|&(to, from)| (from, to)).collect()
}

#[derive(Clone, Copy)]
pub(super) struct Spelling<'a> {
    graph: &'a Graph<'a>,
    depth: usize,
}

impl<'a> Spelling<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Spelling { graph, depth: DEPTH }
    }

    pub fn is_temporary(self, var: Var) -> bool {
        let var = self.graph.in_source(var);
        let is_parameter = |it: &Definition| matches!(it, Definition::Parameter(..) | Definition::This(_));
        is_temporary(split(&self.graph.facts.names[var]).1)
            && !self.graph.index.of_vars.of(&var).iter().any(is_parameter)
    }

    /// The variable's name inside its method.
    pub fn local(self, var: Var) -> &'a str {
        let (head, tail) = split(&self.graph.facts.names[self.graph.in_source(var)]);
        if is_temporary(tail) && matches!(self.graph.index.of_vars.of(&var), [Definition::This(_)]) {
            return "this";
        }
        without_version(tail).strip_prefix('/').unwrap_or(head)
    }

    /// Whether two variables of the facts are one in the source.
    pub fn is_version(self, var: Var, of: Var) -> bool {
        var != of && self.local(var) == self.local(of)
    }

    /// `to = value`, or the value alone where `to` is a temporary.
    pub fn assignment(self, to: Var, value: String) -> String {
        if self.is_temporary(to) { value } else { format!("{} = {value}", self.local(to)) }
    }

    /// The expression that `var` stands for.
    pub fn value(self, var: Var) -> String {
        if !self.is_temporary(var) {
            return self.local(var).to_owned();
        }
        let Some(depth) = self.depth.checked_sub(1) else { return LEFT_OUT.to_owned() };
        let inner = Spelling { depth, ..self };
        let definition = |definition: &Definition| match *definition {
            Definition::Statement(statement) => inner.expression(statement),
            Definition::Outcome(site) => inner.site(site),
            Definition::Parameter(..) | Definition::This(_) => self.local(var).to_owned(),
        };
        match self.graph.index.of_vars.of(&var) {
            [only] => definition(only),
            [first, second] => {
                let mut both = [definition(first), definition(second)];
                both.sort_unstable();
                format!("({} or {})", both[0], both[1])
            }
            _ => self.local(var).to_owned(),
        }
    }

    /// The same, where a member follows.
    fn operand(self, var: Var) -> String {
        let value = self.value(var);
        let is_prefixed = value.starts_with(['*', '&'])
            || (value.starts_with("new ") && value.ends_with(']'))
            || (value.starts_with('(') && !is_enclosed(&value));
        match value.starts_with("new ") && !value.ends_with(')') && !value.contains('.') {
            _ if is_prefixed || value == LEFT_OUT => format!("({value})"),
            true => format!("{value}({LEFT_OUT})"),
            false => value,
        }
    }

    pub fn statement(self, statement: Statement) -> String {
        let handler = |ty: Type, var: Var| {
            let ty = if &self.graph.facts.names[ty] == "java.lang.Object" { "Throwable" } else { self.type_(ty) };
            if self.is_temporary(var) { format!("catch ({ty})") } else { format!("catch ({ty} {})", self.local(var)) }
        };
        match statement {
            Statement::Move { to, from } if self.is_version(from, to) => self.local(to).to_owned(),
            Statement::Alloc { var: to, .. }
            | Statement::Move { to, .. }
            | Statement::Cast { to, .. }
            | Statement::Load { to, .. }
            | Statement::StaticLoad { to, .. }
            | Statement::FieldAddress { to, .. }
            | Statement::Reflect { to, .. } => self.assignment(to, self.expression(statement)),
            Statement::SameCell { var, .. } => self.local(var).to_owned(),
            Statement::Store { base, field, from } => format!("{} = {}", self.member(base, field), self.value(from)),
            Statement::StaticStore { field, from } => {
                format!("{} = {}", short(&self.graph.facts.names[field]), self.value(from))
            }
            Statement::Argument { site, .. } | Statement::Unwind { site, .. } => self.site(site),
            Statement::Receiver { call, .. } => self.call(call),
            Statement::Return { site, result, .. } => self.assignment(result, self.site(site)),
            Statement::Throw { var, .. } => format!("throw {}", self.value(var)),
            Statement::Catch { ty, var, .. } | Statement::Uncaught { ty, var, .. } => handler(ty, var),
        }
    }

    /// The right side of an assignment.
    pub fn expression(self, statement: Statement) -> String {
        match statement {
            Statement::Alloc { heap, .. } => self.allocation(heap),
            Statement::Move { from, .. } | Statement::Cast { from, is_filter: true, .. } => self.value(from),
            Statement::Cast { from, ty, .. } => format!("({}) {}", self.type_(ty), self.value(from)),
            Statement::Load { base, field, .. } => self.member(base, field),
            Statement::StaticLoad { field, .. } => short(&self.graph.facts.names[field]),
            Statement::Reflect { from, aspect, name, .. } => {
                let name = name.map(|name| self.value(name)).unwrap_or_default();
                format!("{}.{}({name})", self.operand(from), self.first_word(aspect))
            }
            Statement::FieldAddress { to, base, offset, stride, .. } => self.address(to, base, offset, stride),
            Statement::Catch { ty, .. } => format!("the caught {}", self.type_(ty)),
            Statement::SameCell { var, .. } => self.local(var).to_owned(),
            _ => LEFT_OUT.to_owned(),
        }
    }

    /// The facts give a distance in bytes. The cells that it leads to have the member's name.
    fn address(self, to: Var, base: Var, offset: i32, stride: u32) -> String {
        let member = |&cell: &Heap| {
            let name = self.graph.heap_name(cell).rsplit('/').next()?.rsplit_once('.')?.1;
            name.chars().all(|c| c.is_alphanumeric() || c == '_').then_some(name)
        };
        let cells = self.graph.solution.points_to(to);
        let agreed = cells.first().and_then(member).filter(|&name| cells.iter().all(|cell| member(cell) == Some(name)));
        let pointer = self.value(base);
        match (agreed, pointer.strip_prefix('&')) {
            (_, object) if stride > 0 => {
                format!("&{}[{LEFT_OUT}]", object.map_or_else(|| self.operand(base), str::to_owned))
            }
            (Some(member), Some(object)) => format!("&{object}.{member}"),
            (Some(member), None) => format!("&{}->{member}", self.operand(base)),
            (None, _) => format!("({pointer} {} {} bytes)", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
        }
    }

    fn first_word(self, text: Text) -> &'a str {
        let text = &self.graph.facts.names[text];
        text.split([' ', '(']).next().unwrap_or(text)
    }

    pub fn type_(self, ty: Type) -> &'a str {
        unqualified(&self.graph.facts.names[ty])
    }

    pub fn field(self, field: Field) -> &'a str {
        member_name(&self.graph.facts.names[field]).0
    }

    pub fn member(self, base: Var, field: Option<Field>) -> String {
        match field.map(|field| self.field(field)) {
            Some(POINTEE_FIELD) => {
                let pointer = self.value(base);
                pointer.strip_prefix('&').map_or_else(|| format!("*{pointer}"), str::to_owned)
            }
            Some(field) => format!("{}.{field}", self.operand(base)),
            None => format!("{}[{LEFT_OUT}]", self.operand(base)),
        }
    }

    fn allocation(self, heap: Heap) -> String {
        let name = self.graph.heap_name(heap);
        let (head, tail) = split(name);
        let ty = self.graph.fixpoint.semantics.type_of(heap);
        match (head.strip_prefix("new "), tail.strip_prefix("/new ")) {
            _ if name.starts_with('"') => short(name),
            (Some(class), _) | (_, Some(class)) => format!("new {}", unqualified(split(class).0)),
            _ if name.starts_with('<') => short(name),
            _ if let Some((allocator, count)) = tail.trim_start_matches('/').split_once('/')
                && count.parse::<u32>().is_ok() =>
            {
                format!("{allocator}({LEFT_OUT})")
            }
            _ if self.graph.is_named(ty) && !self.graph.index.parts.has_pointee() => format!("new {}", self.type_(ty)),
            _ => format!("&{}", without_version(tail).strip_prefix('/').unwrap_or(head)),
        }
    }

    pub fn site(self, site: Site) -> String {
        let spelled = self.graph.index.calls.of(&site).iter().map(|&call| (call.receiver().is_none(), self.call(call)));
        spelled.min().map_or_else(|| short(&self.graph.facts.names[site]), |(_, call)| call)
    }

    pub fn call(self, call: Call) -> String {
        let names = &self.graph.facts.names;
        let on = |base, (name, count): (&str, usize)| (format!("{}.{name}", self.operand(base)), count);
        let (callee, count) = match call.target {
            Target::Virtual { base, signature, .. } => on(base, member_name(&names[signature])),
            Target::Reflective { base, action } => on(base, (self.first_word(action), 0)),
            Target::Static { callee } => (short(&names[callee]), member_name(&names[callee]).1),
            Target::Special { base, callee } => match member_name(&names[callee]) {
                (CONSTRUCTOR, count) if self.local(base) == "this" => (short(&names[callee]), count),
                (CONSTRUCTOR, count) => (format!("new {}", short(&names[callee]).replace(".<init>", "")), count),
                member => on(base, member),
            },
        };
        let mut given: Vec<_> =
            self.graph.index.arguments.of(&call.site).iter().map(|&(index, var)| (index, self.value(var))).collect();
        given.sort_unstable();
        given.dedup_by_key(|argument| argument.0);
        let (mut arguments, mut next) = (Vec::new(), 0);
        for (index, value) in given {
            arguments.extend((index as usize > next).then(|| LEFT_OUT.to_owned()).into_iter().chain([value]));
            next = index as usize + 1;
        }
        arguments.extend((count > next).then(|| LEFT_OUT.to_owned()));
        format!("{callee}({})", arguments.join(", "))
    }
}
