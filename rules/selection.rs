//! The pre-analysis of `selective.rs`: which methods and objects contexts can tell apart to some effect.
//!
//! It reads a context-insensitive solution. Merging contexts does harm only where objects of different kinds enter a
//! method and leave it again: by its result, by a store, or by being paired with a receiver.

use crate::facts::{Heap, Method, Site, Var};
use crate::solution::{ContextElement, SetId};

ascent::ascent! {
    pub struct SelectionRules;

    /// `set_of(var, set)`: the context-insensitive set of `var`.
    relation set_of(Var, SetId);
    /// `holds(heap, set)`: that of one of the object's fields.
    relation holds(Heap, SetId);
    /// `mixed(set)`: it has objects of different kinds.
    relation mixed(SetId);
    /// `member(set, heap)`: the objects of the other sets.
    relation member(SetId, Heap);
    /// `parameter(var)`: a method's parameter, without the receiver.
    relation parameter(Var);
    /// `receiver(var)`: a method's `this`.
    relation receiver(Var);
    /// `step(from, to)`: `to` is a copy of `from`, or is read from it.
    relation step(Var, Var);
    /// `alloc(var, heap, method)`: `var = new T`.
    relation alloc(Var, Heap, Method);
    /// `store(base, from, method)`: `base.field = from`.
    relation store(Var, Var, Method);
    /// `returns(method, var)`: `return var`.
    relation returns(Method, Var);
    /// `call(site, callee)`: an edge of the call graph.
    relation call(Site, Method);
    /// `called_on(site, base, method)`: the call at `site`, inside `method`, has the receiver `base`.
    relation called_on(Site, Var, Method);
    /// `dispatches(site)`: its receiver chooses its target.
    relation dispatches(Site);
    /// `argument(site, var)`: an argument of the call.
    relation argument(Site, Var);
    /// `result(site, var)`: `var` takes the call's result.
    relation result(Site, Var);
    /// `inherits(caller, site, callee, added)`: the callee's context is the caller's, behind `added` new elements.
    relation inherits(Method, Site, Method, u8);
    /// `narrowed(var)`: a cast takes some of its objects out.
    relation narrowed(Var);
    /// `stateless(method, heap)`: an object without fields on which `method` may be called.
    relation stateless(Method, Heap);

    // What is worth telling apart: objects of different kinds, and the objects that hold them.
    /// `container(heap)`: two of its instances may differ in a way that shows.
    relation container(Heap);
    /// `telling(set)`: so may two parts of the set.
    relation telling(SetId);
    /// `tells(var)`: `var` has such a set.
    relation tells(Var);
    telling(set) <-- mixed(set);
    telling(set) <-- container(heap), member(set, heap);
    container(heap) <-- telling(set), holds(heap, set);
    tells(var) <-- telling(set), set_of(var, set);

    // A function object holds nothing, yet its identity is all that separates the values that pass through it.
    /// `given(var)`: objects of different kinds come to `var` from a parameter.
    relation given(Var);
    /// `hands_back(method)`: it returns such a variable.
    relation hands_back(Method);
    /// `conduit(heap)`: an object without fields that has such a method.
    relation conduit(Heap);
    given(var) <-- parameter(var), set_of(var, set), mixed(set);
    given(to) <-- given(from), step(from, to), set_of(to, set), mixed(set);
    given(to) <-- hands_back(callee), inherits(_, site, callee, _), argument(site, var), given(var), result(site, to);
    hands_back(method) <-- given(var), returns(method, var);
    conduit(heap), container(heap) <-- hands_back(method), stateless(method, heap);

    /// `varies(var)`: what `var` holds depends on its method's context, and tells.
    relation varies(Var);
    /// `is_used(method)`: some call takes its result.
    relation is_used(Method);
    /// `yields(method)`: that result is such a variable.
    relation yields(Method);
    /// `yielding(site)`: the call's result depends on the caller's context.
    relation yielding(Site);
    varies(var) <-- parameter(var), tells(var);
    varies(var) <-- receiver(var), tells(var);
    varies(var) <-- container(heap), alloc(var, heap, _);
    varies(to) <-- varies(from), step(from, to), tells(to);
    varies(to) <-- yielding(site), result(site, to), tells(to);
    is_used(callee) <-- result(site, _), call(site, callee);
    yields(method) <-- varies(var), returns(method, var), is_used(method);
    yielding(site) <-- yields(callee), call(site, callee), called_on(site, base, _), varies(base);
    yielding(site) <-- yields(callee), inherits(_, site, callee, _);

    /// `pairs(site, method)`: the call joins a receiver and an argument that both vary.
    relation pairs(Site, Method);
    /// `selected(method)`: it gets whole contexts.
    relation selected(Method);
    pairs(site, method) <-- varies(base), called_on(site, base, method), argument(site, var), varies(var);
    selected(method) <-- yields(method);
    selected(method) <-- varies(base), store(base, from, method), varies(from);
    selected(method) <-- pairs(site, method), dispatches(site);
    selected(method) <-- selected(callee), call(site, callee), pairs(site, method);
    selected(method) <-- selected(callee), inherits(method, site, callee, added), if *added == 0;
    selected(method) <-- selected(callee), inherits(method, site, callee, _), argument(site, var), varies(var);

    /// `fed(var)`: it may hold something other than what the receiver held already.
    relation fed(Var);
    /// `feeds(bases, values)`: such a variable, with the set `values`, is stored into objects of `bases`.
    relation feeds(SetId, SetId);
    fed(var) <-- parameter(var), tells(var);
    fed(var) <-- container(heap), alloc(var, heap, _);
    fed(to) <-- fed(from), step(from, to), tells(to);
    fed(to) <-- yielding(site), result(site, to), tells(to);
    feeds(bases, values) <-- fed(from), store(base, from, _), set_of(base, bases), set_of(from, values);

    // A cast shows that its author expects less than the analysis found, as in `(Key) map.keys().next()`.
    /// `doubted(var)`: it is narrowed, or such a value is taken from it.
    relation doubted(Var);
    /// `asks(site, receivers)`: the call takes such a value from one of `receivers`.
    relation asks(Site, SetId);
    doubted(var) <-- narrowed(var);
    doubted(from) <-- doubted(to), step(from, to);
    doubted(base), asks(site, receivers) <--
        doubted(to), result(site, to), called_on(site, base, _), set_of(base, receivers);
}

ascent::ascent! {
    /// Completes a selection, so that no context of the full analysis is split: what makes a context must know
    /// all that goes into it.
    pub struct DepthRules;

    /// `inherits(caller, site, callee, added)`, as above.
    relation inherits(Method, Site, Method, u8);
    /// `allocates(method, heap, depth)`: `method` allocates `heap`, whose heap context would have `depth` elements.
    relation allocates(Method, Heap, u8);
    /// `element(heap, element)`: as a receiver, `heap` goes into a context as `element`, which others may share.
    relation element(Heap, ContextElement);
    /// `keeps(method, depth)`: its contexts have at least that many elements.
    relation keeps(Method, u8);
    /// `has_heap_context(heap)`.
    relation has_heap_context(Heap);
    /// `is_qualified(element)`: its objects have heap contexts.
    relation is_qualified(ContextElement);

    keeps(caller, depth - added) <-- keeps(callee, depth), inherits(caller, _, callee, added), if depth > added;
    keeps(method, depth) <-- has_heap_context(heap), allocates(method, heap, depth);
    is_qualified(element) <-- has_heap_context(heap), element(heap, element);
    has_heap_context(heap) <-- is_qualified(element), element(heap, element);
}
