//! The graph that explanations walk: cells that hold objects, and the statements that link them.

use std::cmp::Ordering;

use crate::facts::{Channel, Field, Heap, Method, Signature, Site, Symbols, Text, Type, Var};
use crate::solution::{CallingContext, ContextElement};

/// Something that holds objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Cell {
    Var(CallingContext, Var),
    Channel(CallingContext, Channel),
    Static(Field),
    /// That part of every object. Whether a store meets a load is a matter of their bases.
    Part(Part),
    /// Where new objects come from.
    Nowhere,
}

/// A field as the analysis tells them apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Part {
    Field(Field),
    Elements,
    /// All fields in one.
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Call {
    pub site: Site,
    pub method: Method,
    pub target: Target,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Target {
    /// `row` is the call's position in VCall.
    Virtual {
        base: Var,
        signature: Signature,
        row: usize,
    },
    Special {
        base: Var,
        callee: Method,
    },
    Static {
        callee: Method,
    },
    Reflective {
        base: Var,
        action: Text,
    },
}

impl Call {
    /// The variable whose objects become the callee's `this`.
    pub fn receiver(self) -> Option<Var> {
        match self.target {
            Target::Virtual { base, .. } | Target::Special { base, .. } => Some(base),
            Target::Static { .. } | Target::Reflective { .. } => None,
        }
    }

    /// The variable that must hold an object for the call to run anything.
    pub fn base(self) -> Option<Var> {
        if let Target::Reflective { base, .. } = self.target { Some(base) } else { self.receiver() }
    }

    /// The callee, where the statement names it.
    pub fn named_callee(self) -> Option<Method> {
        match self.target {
            Target::Special { callee, .. } | Target::Static { callee } => Some(callee),
            Target::Virtual { .. } | Target::Reflective { .. } => None,
        }
    }
}

/// A row of the facts, or the two that meet at a call. A load or store without a field is of an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Statement {
    Alloc {
        var: Var,
        heap: Heap,
        method: Option<Method>,
    },
    Move {
        to: Var,
        from: Var,
    },
    Cast {
        to: Var,
        from: Var,
        ty: Type,
        is_filter: bool,
    },
    Load {
        to: Var,
        base: Var,
        field: Option<Field>,
    },
    Store {
        base: Var,
        field: Option<Field>,
        from: Var,
    },
    StaticLoad {
        to: Var,
        field: Field,
        method: Method,
    },
    StaticStore {
        field: Field,
        from: Var,
    },
    /// A variable whose address is taken is field `*` of the object of its name. It reads and writes that.
    SameCell {
        var: Var,
        heap: Heap,
    },
    Reflect {
        to: Var,
        from: Var,
        aspect: Text,
        name: Option<Var>,
    },
    /// Where all fields are one, it only copies its base.
    FieldAddress {
        to: Var,
        base: Var,
        offset: i32,
        stride: u32,
        count: u32,
        is_copy: bool,
    },
    Argument {
        site: Site,
        index: u32,
        actual: Var,
        callee: Method,
        formal: Var,
    },
    Receiver {
        call: Call,
        callee: Method,
        this: Var,
    },
    Return {
        site: Site,
        result: Var,
        callee: Method,
        returned: Var,
    },
    Throw {
        channel: Channel,
        var: Var,
    },
    /// What leaves the callee arrives at the call.
    Unwind {
        site: Site,
        arriving: Channel,
        callee: Method,
        leaving: Channel,
    },
    Catch {
        channel: Channel,
        ty: Type,
        var: Var,
        rest: Option<Channel>,
    },
    /// The handler lets other types go on.
    Uncaught {
        channel: Channel,
        ty: Type,
        var: Var,
        rest: Channel,
    },
}

/// A statement in a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Link {
    pub statement: Statement,
    pub from: Cell,
    pub to: Cell,
    /// At a call, the caller's.
    pub ctx: CallingContext,
    pub callee_ctx: CallingContext,
}

/// A link that an object takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    pub link: Link,
    /// The object as it arrives. It may have been made from another on the way.
    pub heap: Heap,
    /// The object whose field is used, or from which this one is made.
    pub through: Option<Heap>,
    /// Unification also lets objects go against a link.
    pub is_reversed: bool,
    /// Whether the middle of a long chain is left out before it.
    pub follows_gap: bool,
}

impl Passage {
    /// Whether the object may afterwards leave a method by any call.
    pub fn forgets_calls(&self) -> bool {
        self.is_reversed || matches!(self.link.to, Cell::Part(_) | Cell::Static(_))
    }
}

/// For each passage that leaves a method at another call than the one that it came in by, that one.
pub(super) fn strays(chain: &[Passage]) -> impl Iterator<Item = Option<Site>> {
    let mut entered = Vec::new();
    chain.iter().map(move |passage| {
        if passage.follows_gap || passage.forgets_calls() {
            entered.clear();
        }
        let statement = (!passage.is_reversed).then_some(passage.link.statement)?;
        entered.extend(statement.enters());
        let left = statement.leaves()?;
        entered.pop().filter(|&entered| entered != left)
    })
}

impl Statement {
    pub fn makes_objects(self) -> bool {
        matches!(self, Statement::Reflect { .. } | Statement::FieldAddress { is_copy: false, .. })
    }

    /// The variable whose objects a load or store goes through.
    pub fn base(self) -> Option<Var> {
        if let Statement::Load { base, .. } | Statement::Store { base, .. } = self { Some(base) } else { None }
    }

    /// The call by which the object enters a method.
    pub fn enters(self) -> Option<Site> {
        match self {
            Statement::Argument { site, .. } | Statement::Receiver { call: Call { site, .. }, .. } => Some(site),
            _ => None,
        }
    }

    /// The call at which the object comes out of a method.
    pub fn leaves(self) -> Option<Site> {
        match self {
            Statement::Return { site, .. } | Statement::Unwind { site, .. } => Some(site),
            _ => None,
        }
    }

    /// What tells statements between the same two cells apart.
    fn words(self, names: &Symbols) -> (u64, &str, &str) {
        let field = |field: Option<Field>| field.map_or("", |field| &names[field]);
        match self {
            Statement::Alloc { heap, method, .. } => (0, &names[heap], method.map_or("", |method| &names[method])),
            Statement::Move { .. } => (1, "", ""),
            Statement::FieldAddress { offset, stride, .. } => {
                (u64::from(offset.cast_unsigned()) << 32 | u64::from(stride), "+", "")
            }
            Statement::Cast { ty, is_filter, .. } => (2 + u64::from(is_filter), &names[ty], ""),
            Statement::Load { base, field: part, .. } | Statement::Store { base, field: part, .. } => {
                (4, &names[base], field(part))
            }
            Statement::StaticLoad { method, .. } => (5, &names[method], ""),
            Statement::StaticStore { .. } | Statement::SameCell { .. } | Statement::Throw { .. } => (6, "", ""),
            Statement::Reflect { aspect, name, .. } => (7, &names[aspect], name.map_or("", |name| &names[name])),
            Statement::Receiver { call, callee, .. } => (8, &names[call.site], &names[callee]),
            Statement::Return { site, callee, .. } | Statement::Unwind { site, callee, .. } => {
                (9, &names[site], &names[callee])
            }
            Statement::Catch { ty, rest, .. } => (10, &names[ty], rest.map_or("", |rest| &names[rest])),
            Statement::Uncaught { ty, var, .. } => (11, &names[ty], &names[var]),
            Statement::Argument { site, index, callee, .. } => (12 + u64::from(index), &names[site], &names[callee]),
        }
    }
}

impl Cell {
    /// A variable's cell where there are no contexts.
    pub fn of(var: Var) -> Cell {
        Cell::Var(CallingContext::EMPTY, var)
    }

    pub fn var(self) -> Option<Var> {
        if let Cell::Var(_, var) = self { Some(var) } else { None }
    }

    /// The name of its variable, channel or field.
    pub fn name(self, names: &Symbols) -> &str {
        match self {
            Cell::Var(_, var) => &names[var],
            Cell::Channel(_, channel) => &names[channel],
            Cell::Static(field) | Cell::Part(Part::Field(field)) => &names[field],
            Cell::Part(Part::Elements) => crate::facts::ELEMENT_FIELD,
            Cell::Part(Part::Any) => crate::facts::POINTEE_FIELD,
            Cell::Nowhere => "",
        }
    }
}

impl Link {
    /// Orders the links into one cell by names alone, so that no answer depends on the order of the facts.
    pub fn by_name(&self, other: &Link, names: &Symbols) -> Ordering {
        let by_statement = || {
            let key = |link: &Link| (link.from.name(names), link.statement.words(names));
            key(self).cmp(&key(other))
        };
        (if self.statement == other.statement { Ordering::Equal } else { by_statement() })
            .then_with(|| contexts_by_name(self.ctx, other.ctx, names))
            .then_with(|| contexts_by_name(self.callee_ctx, other.callee_ctx, names))
    }
}

pub(super) fn contexts_by_name(a: CallingContext, b: CallingContext, names: &Symbols) -> Ordering {
    let spelled = |ctx: CallingContext| ctx.elements().map(|element: ContextElement| element.name(names));
    if a == b { Ordering::Equal } else { spelled(a).cmp(spelled(b)) }
}
