//! Class initialisation. An initialiser runs once, on behalf of no particular caller, so it is an entry.

ascent::ascent_source! {
    #[doc(hidden)]
    class_init:

    /// `initializes_class(method, class)`: running `method` initialises `class`.
    #[ds(table)] relation initializes_class(Method, Type);
    /// `initializes_parent(class, parent)`: `parent` is initialised before `class`.
    #[ds(table)] relation initializes_parent(Type, Type);
    /// `class_initializer(class, method)`: initialising `class` runs `method`.
    #[ds(table)] relation class_initializer(Type, Method);
    /// `initialized(class)`: `class` may be initialised.
    #[ds(rows)] relation initialized(Type);

    initialized(class) <-- reachable(_, method), initializes_class(method, class);
    initialized(parent) <-- initialized(class), initializes_parent(class, parent);
    reachable(initial(*method), method) <-- initialized(class), class_initializer(class, method);
}
