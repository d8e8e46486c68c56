//! Taint. A label is an object that a source allocates, so the core carries it through variables, fields and calls.
//!
//! Its type passes every cast, and a filter of that type passes labels alone. So `carries(to, from)` below is such a
//! filter, and so is a sanitiser. A label has neither fields nor methods: it stands for a whole value from outside.

use crate::facts::{Field, Heap, Method, Site, Var};

ascent::ascent! {
    /// Where labels go and objects do not. These rows join the program before it is solved.
    pub(crate) struct LabelRules;

    /// `load(to, base, field)`: `to = base.field`, also for an array's elements.
    relation load(Var, Var, Field);
    /// `harmless(field)`: it holds a number or the like.
    relation harmless(Field);
    /// `derive(to, from)`: `to` is computed from `from`.
    relation derive(Var, Var);
    /// `dispatch(base, site, target)`: a virtual call of followed code. A relay's target is not known.
    relation dispatch(Var, Site, Option<Method>);
    /// `this_var(method, var)`: `var` holds the receiver.
    relation this_var(Method, Var);

    /// `carries(to, from)`: `to` gets the labels of `from`.
    relation carries(Var, Var);
    /// `sends(site, base)`: the labels of the receiver go along as one more argument.
    relation sends(Site, Var);
    /// `receives(method, this)`: that argument arrives in `this`.
    relation receives(Method, Var);

    // Every part of a value from outside is from outside.
    carries(to, base) <-- load(to, base, field), !harmless(field);
    carries(to, from) <-- derive(to, from);

    // A label selects no method, so it follows the calls that the objects beside it make.
    sends(site, base) <-- dispatch(base, site, _);
    receives(method, this) <-- dispatch(_, _, target), if let Some(method) = target, this_var(method, this);
    relation any_relay(());
    any_relay(()) <-- dispatch(_, _, target), if target.is_none();
    receives(method, this) <-- any_relay(_), this_var(method, this);
}

crate::facts::ids! {
    /// A place where labels are made.
    SourceId;
    /// A place where labels must not arrive, for one kind of sink.
    SinkId;
    /// Kinds of sink that no sanitiser of the program tells apart.
    KindGroup;
}

ascent::ascent! {
    /// What the solution says about the sinks.
    pub(crate) struct FlowRules;

    /// `points_to(var, heap)`: the solution, for the variables of sinks.
    relation points_to(Var, Heap);
    /// `label(heap, source, kinds)`: what `source` makes, as a danger to those kinds of sink.
    relation label(Heap, SourceId, KindGroup);
    /// `sink(sink, var, kinds)`: `var` has the labels that the sink takes in.
    relation sink(SinkId, Var, KindGroup);
    /// `needs_mark(sink, holder, mark)`: it is a sink only on a marked value, as `print` is on a response's writer.
    relation needs_mark(SinkId, Var, Heap);

    /// `idle(sink)`: the mark is not there.
    relation idle(SinkId);
    /// `flow(source, sink, var, label)`: a finding.
    relation flow(SourceId, SinkId, Var, Heap);

    idle(sink) <-- needs_mark(sink, holder, mark), !points_to(holder, mark);
    flow(source, sink, var, heap) <--
        sink(sink, var, kinds), points_to(var, heap), label(heap, source, kinds), !idle(sink);
}
