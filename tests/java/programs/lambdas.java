package lambdas;

// Lambdas capture values, and every kind of method reference reaches its target and no other.
interface Maker<T> { T make(); }
interface Mapper<A, B> { B map(A from); }
interface Sized<T> { T of(int size); }
interface Texts { Item make(); }
interface Both extends Maker<Item>, Texts {}
interface Marker { default void mark() {} }
class Item {
    Object held;
    Item() {}
    Item(Object held) { this.held = held; }
    Object held() { return held; }
    void bound() {}
    void unbound() {}
}
class Special extends Item { void bound() {} void unbound() {} }
class Base { Object inherited() { return new Object(); } } // @inherited
class Main extends Base {
    Object own = new Object(); // @own
    Object inherited() { return null; }
    static Object same(Object value) { return value; }
    static Object decoy() { return null; }

    void instance() {
        Maker<Object> fromThis = () -> own, fromSuper = super::inherited;
        Object field = fromThis.make(), above = fromSuper.make();
        //? field -> {own}
        //? above -> {inherited}
    }

    public static void main(String[] args) {
        Object apple = new Object(); // @apple
        Object pear = new Object(); // @pear
        long wide = args.length;
        Maker<Object> first = () -> wide > 0 ? apple : null, second = () -> pear, unused = Main::decoy;
        Object captured = first.make(), other = second.make();
        //? captured -> {apple}
        //? other -> {pear}
        Mapper<Object, Object> identity = Main::same;
        Object passed = identity.map(pear);
        //? passed -> {pear}
        Mapper<Object, Item> constructor = Item::new; // @constructed
        Mapper<Item, Object> getter = Item::held;
        Item made = constructor.map(apple);
        //? made -> {constructed}
        Object held = getter.map(made);
        //? held -> {apple}
        Sized<Item[]> arrays = Item[]::new; // @array
        Object array = arrays.of(1);
        //? array -> {array}
        Action bound = new Special()::bound;
        bound.act();
        Both both = () -> new Item(); // @bridged
        Object erased = ((Maker<Item>) both).make(), exact = ((Texts) both).make();
        //? erased -> {bridged}
        //? exact -> {bridged}
        Object marked = (Action & Marker) () -> {};
        ((Marker) marked).mark();
        new Main().instance();
        //? reachable Special.bound, Marker.mark
        //? unreachable Main.decoy, Item.bound, Special.unbound, Main.inherited
    }
}
interface Action { void act(); }
