//! Which variables may hold a value that the analysis does not see.
//!
//! Disjoint points-to sets prove that two variables never alias only if neither set is missing anything. Unknown
//! code returns any value, writes any field of the objects that it can reach, and calls their methods. It leaves
//! static fields alone, except those that no known statement writes. The rules run after the solve, without
//! contexts, and speak of the solution's shared sets rather than of each object in them.

use super::Sets;
use crate::facts::{Field, Heap, Method, Site, Var};
use crate::solution::SetId;

ascent::ascent! {
    pub(super) struct UnknownRules<'a>;

    /// The solution, as the only row.
    relation sets(&'a Sets<'a>);
    /// `assign(to, from)`: a move, a cast, an argument, a receiver or a returned value.
    relation assign(Var, Var);
    /// `load(to, base, bases, field)`, where `bases` is what `base` points to; `None` stands for array elements.
    relation load(Var, Var, SetId, Option<Field>);
    /// `store(base, bases, field, from)`
    relation store(Var, SetId, Option<Field>, Var);
    /// `static_load(to, field)`
    relation static_load(Var, Field);
    /// `static_store(field, from)`
    relation static_store(Field, Var);
    /// `vcall(base, site)`
    relation vcall(Var, Site);
    /// `argument(site, var)`, without the receiver of a virtual call.
    relation argument(Site, Var);
    /// `result(site, var)`
    relation result(Site, Var);
    /// `overridable(receivers, method)`: a method that dispatch can select, and what its `this` points to.
    relation overridable(SetId, Method);
    /// `parameter(method, var)`
    relation parameter(Method, Var);
    /// `returned(method, var)`
    relation returned(Method, Var);
    /// `address_taken(var, heap)`: the variable is the cell that is field `*` of the object.
    relation address_taken(Var, Heap);

    /// `unknown(var)`: the variable may hold a value that its set lacks.
    relation unknown(Var);
    /// `unknown_static(field)`: so may the static field.
    relation unknown_static(Field);
    /// `opaque(site)`: the call may run unknown code.
    relation opaque(Site);
    /// `handed_over(var)`: unknown code may get the variable's value.
    relation handed_over(Var);
    /// `escaped_set(set)`: unknown code can reach every object of the set.
    relation escaped_set(SetId);
    /// `escaped(heap)`: unknown code can reach the object.
    relation escaped(Heap);
    /// `exposed(set)`: unknown code can reach some object of the set.
    relation exposed(SetId);
    /// `unknown_stored(bases, field)`: an unknown value may be stored into that field of those objects.
    relation unknown_stored(SetId, Option<Field>);
    /// `loaded(bases, field)`: some load reads that field of those objects.
    relation loaded(SetId, Option<Field>);
    /// `unknown_loaded(bases, field)`: and may find an unknown value there.
    relation unknown_loaded(SetId, Option<Field>);

    unknown(to) <-- unknown(from), assign(to, from);
    unknown_static(field) <-- unknown(from), static_store(field, from);
    unknown(to) <-- unknown_static(field), static_load(to, field);

    // A call on an unknown receiver may run any code.
    opaque(site) <-- unknown(base), vcall(base, site);
    unknown(var) <-- opaque(site), result(site, var);
    handed_over(var) <-- opaque(site), argument(site, var);

    // An unknown base may be an object of the unknown code, or any that has escaped to it.
    unknown(to) <-- unknown(base), load(to, base, _, _);
    handed_over(from) <-- unknown(base), store(base, _, _, from);

    // Unknown values also travel through the fields of known objects.
    loaded(bases, field) <-- load(_, _, bases, field);
    unknown_stored(bases, field) <-- unknown(from), store(_, bases, field, from);
    unknown_loaded(read, field) <--
        unknown_stored(written, field), loaded(read, field), sets(all), if all.overlap(*read, *written);
    unknown(to) <-- unknown_loaded(bases, field), load(to, _, bases, field);

    // What escapes takes its contents with it.
    escaped_set(all.solution.set_of(*var)) <-- handed_over(var), sets(all);
    escaped(heap) <-- escaped_set(set), sets(all), for heap in all.solution.set(*set);
    escaped_set(held) <-- escaped(heap), sets(all), for (_, held) in all.solution.fields(*heap);

    // Unknown code may write the fields of an escaped object, and call its methods.
    exposed(set) <-- escaped(heap), sets(all), for set in all.holding(*heap);
    unknown(to) <-- exposed(bases), load(to, _, bases, _);
    unknown(var) <-- exposed(receivers), overridable(receivers, method), parameter(method, var);
    handed_over(var) <-- exposed(receivers), overridable(receivers, method), returned(method, var);

    // A variable whose address is taken is read and written through pointers to it.
    unknown(var) <-- escaped(heap), address_taken(var, heap);
    unknown(var) <--
        unknown_stored(bases, _), sets(all), for heap in all.solution.set(*bases), address_taken(var, heap);
    unknown(to) <--
        unknown(var), address_taken(var, heap), sets(all), for bases in all.holding(*heap), load(to, _, bases, _);
}
