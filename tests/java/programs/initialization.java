package initialization;

// A class is initialised by its first real use, after its superclass and its interfaces with default methods.
interface WithDefault { Object MARK = new Object(); default void act() {} }
interface WithoutDefault { Object MARK = new Object(); }
class Parent { static Object mark = new Object(); }
class Made extends Parent implements WithDefault, WithoutDefault { static Object mark = new Object(); }
class Counter { static int count = 1; }
class OnlyNamed extends Counter { static Object mark = new Object(); }
class Called { static Object mark = new Object(); static void act() {} }
class InArray { static Object mark = new Object(); }
class Main {
    static Object mark = new Object();
    public static void main(String[] args) {
        new Made();
        OnlyNamed.count++;
        Called.act();
        Object array = new InArray[1];
        //? reachable Main.<clinit>, Made.<clinit>, Parent.<clinit>, WithDefault.<clinit>
        //? reachable Counter.<clinit>, Called.<clinit>
        //? unreachable WithoutDefault.<clinit>, OnlyNamed.<clinit>, InArray.<clinit>
    }
}
