//! The fact schema, declared once. Readers, writers and the table in the docs follow from it.

use super::ids::{Channel, Field, Heap, Method, Signature, Site, Text, Type, Var};
use super::table::relations;

/// The field that `*p` reads and writes.
pub const POINTEE_FIELD: &str = "*";
/// The field that holds an array's elements.
pub const ELEMENT_FIELD: &str = "[]";
/// The method whose statements stand for all unknown code, in facts that have it.
pub const EXTERNAL_METHOD: &str = "<external>";

relations! {
    /// `var = new T`, or `var = &heap`
    Alloc alloc(var: Var, heap: Heap, method: Option<Method>);
    /// `to = from`
    Move moves(to: Var, from: Var);
    /// `to = base.field`; field `*` for `to = *base`
    Load load(to: Var, base: Var, field: Field);
    /// `base.field = from`
    Store store(base: Var, field: Field, from: Var);
    /// `base.signature(..)` at `site` inside `method`
    VCall vcall(base: Var, signature: Signature, site: Site, method: Method);
    /// a static or direct call
    SCall scall(target: Method, site: Site, method: Method);
    /// a constructor, private or `super` call
    SpecialCall special_call(base: Var, target: Method, site: Site, method: Method);
    /// a parameter, counted from 0 without the receiver
    FormalArg formal_arg(method: Method, index: u32, var: Var);
    /// an argument, counted likewise
    ActualArg actual_arg(site: Site, index: u32, var: Var);
    /// `return var`
    FormalReturn formal_return(method: Method, var: Var);
    /// `var` takes the result of the call
    ActualReturn actual_return(site: Site, var: Var);
    /// `var` holds the receiver
    ThisVar this_var(method: Method, var: Var);
    /// the type of an object
    HeapType heap_type(heap: Heap, type_: Type);
    /// calling `signature` on `type`, or on a subtype that has no row for it, runs `method`
    Lookup lookup(type_: Type, signature: Signature, method: Method);
    /// a direct supertype
    Subtype subtype(sub: Type, super_: Type);
    /// `to = (type) from`
    Cast cast(to: Var, from: Var, type_: Type);
    /// `to = field`, for a static field
    StaticLoad static_load(to: Var, field: Field, method: Method);
    /// `field = from`, for a static field
    StaticStore static_store(field: Field, from: Var);
    /// `to = base[i]`
    ArrayLoad array_load(to: Var, base: Var);
    /// `base[i] = from`
    ArrayStore array_store(base: Var, from: Var);
    /// arrays of type `array` take only objects of type `component`
    ComponentType component_type(array: Type, component: Type);
    /// the class that declares a method
    MethodOwner method_owner(method: Method, type_: Type);
    /// an object that never gets a heap context
    SharedHeap shared_heap(heap: Heap);
    /// a method at which the program starts
    Entry entry(method: Method);

    /// like Cast, but no statement of the program, so it cannot fail
    Filter filter(to: Var, from: Var, type_: Type);
    /// the declared type of a virtual call's receiver; other objects are not called
    ReceiverType receiver_type(site: Site, type_: Type);
    /// a type whose declaration was not found; its subtypes pass every filter
    MissingType missing_type(type_: Type);

    /// `throw var`: the object arrives in `channel`
    Throw throw(channel: Channel, var: Var);
    /// what the call throws arrives in `channel`
    CallThrow call_throw(site: Site, channel: Channel);
    /// `catch (type var)` takes its objects from `channel`; the others go on to `rest`
    Catch catch(channel: Channel, type_: Type, var: Var, rest: Option<Channel>);
    /// what arrives in `channel` leaves the method
    MethodThrow method_throw(method: Method, channel: Channel);

    /// running `method` initialises the class
    InitializesClass initializes_class(method: Method, type_: Type);
    /// initialising `type` first initialises `parent`
    InitializesParent initializes_parent(type_: Type, parent: Type);
    /// initialising `type` runs `method`
    ClassInitializer class_initializer(type_: Type, method: Method);

    /// `to = from.aspect(name)`, as in `getClass` or `getMethod`; the next two relations give the results
    Reflect reflect(to: Var, from: Var, aspect: Text, name: Option<Var>);
    /// `result` is that aspect of `heap`; with a name, only where the statement's name holds that object
    HeapAspect heap_aspect(heap: Heap, aspect: Text, result: Heap, name: Option<Heap>);
    /// `result` is that aspect of every object of exactly that type
    TypeAspect type_aspect(type_: Type, aspect: Text, result: Heap);
    /// a static call of the methods that the objects of `base` have for `action`
    ReflectiveCall reflective_call(base: Var, action: Text, site: Site, method: Method);
    /// `method` carries out `action` on `heap`
    HeapAction heap_action(heap: Heap, action: Text, method: Method);
    /// a method that results leave out: its callers call what it calls
    Relay relay(method: Method);
    /// stands for what the facts cannot name; a reflective call on it is listed as unresolved
    OpenHeap open_heap(heap: Heap);

    /// `to = base + offset + i * stride` in bytes, for `0 <= i < count`; with a count of 0, for any `i`
    FieldAddress field_address(to: Var, base: Var, offset: i32, stride: u32, count: u32);
    /// `object` has cells, within `size` bytes; a pointer to `stray` may be anywhere in or beside it
    Layout layout(object: Heap, size: u32, stray: Heap);
    /// the same for an array, whose elements of `size` bytes share their cells
    ArrayLayout array_layout(object: Heap, size: u32, stray: Heap);
    /// `heap` is the cell at `offset`; `rest` stands for the further bytes up to the next member
    Member member(object: Heap, offset: u32, heap: Heap, rest: Option<Heap>);

    /// `to` is computed from `from`, as a concatenation is from its pieces; no object passes
    Derive derive(to: Var, from: Var);
    /// an argument, or else the result, of a call whose effect the caller's own statements give; no object passes
    ModelledValue modelled_value(site: Site, var: Var, index: Option<u32>);
    /// `method` reads a `char` or `byte`; a static field has no base, and an array's element no field
    CharLoad char_load(method: Method, base: Option<Var>, field: Option<Field>);
    /// `method` writes one, likewise
    CharStore char_store(method: Method, base: Option<Var>, field: Option<Field>);
    /// an annotation on a method or on one of its parameters, also an inherited one or one on another annotation
    Annotation annotation(method: Method, annotation: Text, index: Option<u32>);
    /// a type of taint labels: they pass the filters of all other types, and its own filter passes only its subtypes
    LabelType label_type(type_: Type);

    /// a class of the application, as opposed to its libraries
    ApplicationType application_type(type_: Type);
    /// a class of the JDK, whose own gaps the checks take to be harmless
    RuntimeType runtime_type(type_: Type);
    /// a method that no class can override
    FinalMethod final_method(method: Method);
    /// a static field of the application that any caller of an entry can use
    PublicField public_field(field: Field);
    /// stands for objects that a framework or a caller makes, perhaps of a subclass
    ForeignHeap foreign_heap(heap: Heap);
    /// a variable that the source does not have; `--scope app` leaves it out
    Temporary temporary(var: Var);
    /// the class that declares a field
    FieldOwner field_owner(field: Field, type_: Type);
    /// a method that has a body, which these facts leave out
    Untranslated untranslated(method: Method);
    /// a place where the facts may miss something; listed as unresolved if `method` is reachable
    Gap gap(site: Site, method: Method, kind: Text, detail: Text);

    /// where a variable gets its value; line 0 is unknown
    VarLocation var_location(var: Var, file: Text, line: u32);
    /// where an object is allocated
    HeapLocation heap_location(heap: Heap, file: Text, line: u32);
    /// where a call is made
    SiteLocation site_location(site: Site, file: Text, line: u32);
    /// where a method starts
    MethodLocation method_location(method: Method, file: Text, line: u32);
    /// where an Alloc is, if the object has several and VarLocation does not say
    AllocLocation alloc_location(var: Var, heap: Heap, file: Text, line: u32);
    /// where `to` gets a value from or through `from`, as in a move, cast or load, if VarLocation does not say; for a static load `from` is `to`
    AssignLocation assign_location(to: Var, from: Var, file: Text, line: u32);
    /// where `from` is stored; a static field has no base, and an array's element no field
    StoreLocation store_location(from: Var, file: Text, line: u32, base: Option<Var>, field: Option<Field>);
    /// where `var` is returned
    ReturnLocation return_location(var: Var, file: Text, line: u32);
    /// where `var` is thrown
    ThrowLocation throw_location(var: Var, file: Text, line: u32);

    /// a place in the control flow; a method starts at its lowest point, and at a point with no statement anything may happen
    ProgramPoint program_point(method: Method, point: u32, file: Text, line: u32);
    /// `next` may follow `point`; the method returns after a point that nothing follows
    NextPoint next_point(method: Method, point: u32, next: u32);
    /// nothing happens at the point
    SkipAt skip_at(method: Method, point: u32);
    /// the point of an Alloc
    AllocAt alloc_at(method: Method, point: u32, var: Var, heap: Heap);
    /// the point of a Move; without `from`, `to` gets null or a number
    MoveAt move_at(method: Method, point: u32, to: Var, from: Option<Var>);
    /// the point of a Load, or without `to` of a read of a number; only a plain access, neither volatile nor atomic, has a `size` in bytes
    LoadAt load_at(method: Method, point: u32, base: Var, field: Field, to: Option<Var>, size: Option<u32>);
    /// the point of a Store, or without `from` of a write of null or a number; `size` likewise
    StoreAt store_at(method: Method, point: u32, base: Var, field: Field, from: Option<Var>, size: Option<u32>);
    /// the point of a call; a call without one may run at any time, on another thread
    CallAt call_at(method: Method, point: u32, site: Site);
    /// from here on the source variable `name` is `version`; without one, it is declared here and has no value
    BindAt bind_at(method: Method, point: u32, name: Var, version: Option<Var>);
    /// the statement at the point, for messages
    PointText point_text(method: Method, point: u32, text: Text);
    /// a Store that happens before the program starts
    InitialStore initial_store(base: Var, field: Field, from: Var);
    /// an entry that runs once, at the start; other entries then count as threads
    StartMethod start_method(method: Method);
    /// a method whose variables `flow-sensitive` reports as they are at its end
    ScriptMethod script_method(method: Method);
    /// one address, of a global or of a local of `method`; a store of `size` bytes replaces what it holds
    ConcreteCell concrete_cell(heap: Heap, size: u32, method: Option<Method>);
    /// a variable that is assigned once, before every use
    SsaVar ssa_var(var: Var);
    /// an SsaVar that gets no value, such as null, except through the statements in the facts
    ExactVar exact_var(var: Var);
    /// a `restrict` parameter
    RestrictVar restrict_var(var: Var);
}
