//! The program, as the rules read it. `docs/facts.md` describes the files that these rows come from.

ascent::ascent_source! {
    #[doc(hidden)]
    inputs:

    /// `entry(method)`: the program may start here.
    #[ds(table)] relation entry(Method);
    /// `alloc(var, heap, method)`: `var = new T`, inside `method`.
    #[ds(table)] relation alloc(Var, Heap, Method);
    /// `moves(to, from)`: `to = from`.
    #[ds(table)] relation moves(Var, Var);
    /// `cast(to, from, ty)`: `to = (ty) from`.
    #[ds(table)] relation cast(Var, Var, Type);
    /// `load(to, base, field)`: `to = base.field`. An array's elements are its field `[]`.
    #[ds(table)] relation load(Var, Var, Field);
    /// `store(base, field, from)`: `base.field = from`.
    #[ds(table)] relation store(Var, Field, Var);
    /// `static_load(to, field, method)`: `to = C.field`, inside `method`.
    #[ds(table)] relation static_load(Var, Field, Method);
    /// `static_store(field, from)`: `C.field = from`.
    #[ds(table)] relation static_store(Field, Var);

    /// `vcall(base, signature, site, method)`: `base.signature(..)`, inside `method`.
    #[ds(table)] relation vcall(Var, Signature, Site, Method);
    /// `scall(target, site, method)`: a call without a receiver.
    #[ds(table)] relation scall(Method, Site, Method);
    /// `special_call(base, target, site, method)`: a constructor, private or `super` call.
    #[ds(table)] relation special_call(Var, Method, Site, Method);
    /// `formal_arg(method, index, var)`: a parameter.
    #[ds(table)] relation formal_arg(Method, u32, Var);
    /// `actual_arg(site, index, var)`: an argument.
    #[ds(table)] relation actual_arg(Site, u32, Var);
    /// `formal_return(method, var)`: `return var`.
    #[ds(table)] relation formal_return(Method, Var);
    /// `actual_return(site, var)`: `var` takes the call's result.
    #[ds(table)] relation actual_return(Site, Var);
    /// `this_var(method, var)`: `var` holds the receiver. Every method has one, named in the facts or not.
    #[ds(table)] relation this_var(Method, Var);
}
