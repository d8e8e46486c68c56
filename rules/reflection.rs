//! Reflection. An object may stand for a name, a class or a member, and constant tables say what follows from it.
//!
//! Whatever a program does with such an object is a call of a relay: a small method that the facts give for the object
//! and the action, such as `invoke(receiver, argument) { return receiver.run(argument); }`. So the core does the rest.

ascent::ascent_source! {
    #[doc(hidden)]
    reflection:

    /// `reflect(to, from, aspect)`: `to = from.aspect()`, as in `getClass` or `forName`.
    #[ds(table)] relation reflect(Var, Var, Text);
    /// `select(holder, selection)`: `to = holder.aspect(name)`, as in `getMethod`.
    #[ds(table)] relation select(Var, Selection);
    /// `reflective_call(base, action, site)`: runs the relay that each object of `base` has for `action`.
    #[ds(table)] relation reflective_call(Var, Text, Site);
    /// `selects(ctx, name, selection, holders)`: `name` picks among the members of `holders`.
    #[ds(lists)] relation selects(Context, Var, Selection, Objects);

    var_points_to(ctx, to, aspects(objects, aspect, &Objects::NONE)) <--
        var_points_to(ctx, from, objects), reflect(to, from, aspect);

    selects(ctx, selection.name, selection, holders) <-- var_points_to(ctx, holder, holders), select(holder, selection);
    var_points_to(ctx, selection.to, aspects(holders, &selection.aspect, names)) <--
        var_points_to(ctx, name, names), selects(ctx, name, selection, holders);

    call_graph(ctx, site, merge_static(ctx, site, &relay), relay) <--
        var_points_to(ctx, base, objects), reflective_call(base, action, site), for relay in relays(objects, action);
}
