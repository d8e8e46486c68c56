//! jdk
// Method handles call what they were looked up for, through any adapters.
package reflective_handles;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;

class Seed { void sow() {} }
class Fruit { void eat() {} }
class Farm {
    Fruit stored;
    Fruit grow(Seed seed) { seed.sow(); return new Fruit(); } // @fruit
    static Seed buy() { return new Seed(); }
    static void sell(Fruit fruit) { fruit.eat(); }
    void rest() {}
    void linked() {}
    void idle() {}
}

class Main {
    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Farm farm = (Farm) lookup.findConstructor(Farm.class, methodType(void.class)).invoke();
        MethodHandle grow = lookup.findVirtual(Farm.class, "grow", methodType(Fruit.class, Seed.class)).bindTo(farm);
        Seed seed = (Seed) lookup.findStatic(Farm.class, "buy", methodType(Seed.class)).invokeExact();
        Fruit grown = (Fruit) grow.invokeWithArguments(seed);
        //? grown -> {fruit}
        lookup.findSetter(Farm.class, "stored", Fruit.class).invoke(farm, grown);
        Fruit stored = (Fruit) lookup.findGetter(Farm.class, "stored", Fruit.class).invoke(farm);
        //? stored -> {fruit}
        MethodHandle sell = lookup.findStatic(Farm.class, "sell", methodType(void.class, Fruit.class));
        MethodHandles.filterReturnValue(grow, sell).invoke(seed);
        lookup.unreflect(Farm.class.getDeclaredMethod("rest")).invoke(farm);
        new MutableCallSite(lookup.findVirtual(Farm.class, "linked", methodType(void.class))).dynamicInvoker().invoke(farm);
        //? context-insensitive, steensgaard: reachable Seed.sow, Fruit.eat, Farm.rest, Farm.linked
        //? unreachable Farm.idle
    }
}
