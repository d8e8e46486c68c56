package fields;

// A field is the one that resolution finds, whichever class the code names.
interface Constants { Object SHARED = new Object(); } // @shared
class Base implements Constants { Object inherited; Object hidden; static Object global; }
class Derived extends Base { Object hidden; }
class Main {
    public static void main(String[] args) {
        Derived derived = new Derived();
        Base base = derived;
        derived.inherited = new Object(); // @inherited
        derived.hidden = new Object();    // @lower
        base.hidden = new Object();       // @upper
        Derived.global = new Object();    // @global
        Object inherited = base.inherited, lower = derived.hidden, upper = base.hidden;
        Object global = Base.global, shared = Derived.SHARED;
        //? inherited -> {inherited}
        //? lower -> {lower}
        //? upper -> {upper}
        //? global -> {global}
        //? shared -> {shared}
    }
}
