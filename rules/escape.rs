//! Escape analysis: who else can reach an object once the method that allocates it has ended.
//!
//! Other threads reach only what is global. A caller also reaches what the method returns or throws, and what it
//! puts into the objects that it was given. The rules run after the solve, on the graph of its objects.

use ascent::aggregators::max;

use super::Heaps;
use crate::clients::by_address::ByAddress;
use crate::clients::heap_graph::{Edges, Node, Set};
use crate::engine::providers::table;
use crate::facts::{Channel, Method, Type, Var};

ascent::ascent! {
    pub(super) struct EscapeRules<'a>;

    /// The solution's objects, as the only row.
    relation heaps(ByAddress<'a, Heaps<'a>>);
    /// `throw(channel, var, objects)`
    #[ds(table)] relation throw(Channel, Var, Set);
    /// `catch(channel, ty, rest)`: objects of other types go on to `rest`.
    #[ds(table)] relation catch(Channel, Type, Option<Channel>);
    /// `exit(channel)`: what arrives there leaves its method.
    #[ds(table)] relation exit(Channel);

    /// `global(object)`: a static field, another thread or unknown code may reach it. The roots are given.
    relation global(Node);
    relation global_set(Set);
    relation global_edges(Edges);
    global(object) <-- global_set(set), heaps(all), for object in all.global.add_set(*set);
    global_edges(all.graph.edges_of(*object)) <-- global(object), heaps(all), let _ = all.global.add(*object);
    global_set(held) <-- global_edges(edges), heaps(all), for (_, held) in all.graph.edges(*edges);

    /// `confined(object)`: it is not global, and so nothing that leads to it is.
    relation confined(Node);
    /// `holds(object, set)`: a field of a confined object holds that set.
    relation holds(Node, Set);
    relation held(Set);
    /// `member(object, set)`: a confined object is in such a set.
    relation member(Node, Set);
    confined(object) <-- heaps(all), for (object, _) in all.graph.nodes(), !global(object);
    holds(object, set), held(set) <--
        confined(object), heaps(all), for (_, set) in all.graph.edges(all.graph.edges_of(*object));
    member(object, set) <-- held(set), heaps(all), for object in all.global.outside(*set);

    /// `arrives(channel, object, var)`: a confined object that `var` throws is not caught before `channel`.
    relation arrives(Channel, Node, Var);
    /// `thrown_out(object, var)`: it leaves that method, and is taken to leave every caller too.
    relation thrown_out(Node, Var);
    /// Its only row is there once `global` is complete, if anything is confined.
    relation any_confined(());
    any_confined(()) <-- confined(_);
    arrives(channel, object, var) <--
        any_confined(_), throw(channel, var, set), heaps(all), for object in all.global.outside(*set);
    arrives(*next, object, var) <--
        arrives(channel, object, var), catch(channel, ty, rest), if let Some(next) = rest,
        heaps(all), if !all.is_instance(*object, *ty);
    thrown_out(object, var) <-- arrives(channel, object, var), exit(channel);

    /// `loose(object)`: it may outlive any method, as it is thrown or given to an unknown caller's object.
    relation loose(Node);
    /// `loose_root(set)` is given.
    relation loose_root(Set);
    relation loose_set(Set);
    loose(object) <-- thrown_out(object, _);
    loose(object) <-- any_confined(_), loose_root(set), heaps(all), for object in all.global.outside(*set);
    loose_set(set) <-- loose(object), holds(object, set);
    loose(object) <-- loose_set(set), member(object, set);
}

crate::facts::ids! {
    /// Confined objects and sets that all lead to each other. One leads only to those with lower numbers.
    Component;
}

/// The objects that a method and its caller both have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    Result(Set),
    Parameter(Set),
}

ascent::ascent! {
    pub(super) struct OutlivesRules;

    /// `allocation(method, component, object)`: a confined allocation that is asked about.
    relation allocation(Method, Component, Node);
    /// `edge(holder, held)`: a field leads from the one to the other.
    #[ds(table)] relation edge(Component, Component);
    /// `exit(method, var, exit)`: `var` is a result or a parameter, the receiver included.
    relation exit(Method, Var, Exit);
    /// `opens(exit, component)`: the caller finds it there once the method has ended.
    relation opens(Exit, Component);

    /// `limit(method, component)`: the caller reaches no higher one. That keeps the search in a long list short.
    relation limit(Method, Component);
    relation asked(Method);
    relation used(Exit);
    relation highest(Method, Component);
    relation highest_of(Exit, Component);
    asked(method), used(way) <-- exit(method, _, way);
    highest_of(way, top) <-- used(way), agg top = max(component) in opens(way, component);
    highest(method, top) <-- exit(method, _, way), highest_of(way, top);
    limit(method, top) <-- asked(method), agg top = max(component) in highest(method, component);

    /// `leads(method, component)`: it has, or leads to, an allocation of the method. Searching backwards first spares
    /// each method a walk through all that its parameters lead to.
    relation leads(Method, Component);
    /// `step(method, holder, held)`: an edge on that way.
    relation step(Method, Component, Component);
    leads(method, component) <-- allocation(method, component, _), limit(method, top), if component <= top;
    leads(method, holder), step(method, holder, held) <--
        leads(method, held), edge(holder, held), limit(method, top), if holder <= top;

    /// `outlives(method, object, var)`: the caller can reach it through `var`.
    relation outlives(Method, Node, Var);
    relation visible(Method, Component, Var);
    visible(method, component, var) <-- exit(method, var, way), opens(way, component), leads(method, component);
    visible(method, held, var) <-- visible(method, holder, var), step(method, holder, held);
    outlives(method, object, var) <-- visible(method, component, var), allocation(method, component, object);
}
