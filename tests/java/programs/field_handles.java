package field_handles;

//! jdk
// Unsafe, VarHandle and updaters touch only the field that they stand for, and copies of arrays stay apart.
import java.lang.invoke.*;
import java.lang.reflect.Array;
import java.util.*;
import java.util.concurrent.atomic.*;
import sun.misc.Unsafe;

class Box {
    static Object shared;
    volatile Object handled, updated, raw, untouched;
}
class Loose {
    Object first, second, third;
    static VarHandle handle(String name) throws Exception { return MethodHandles.lookup().findVarHandle(Loose.class, name, Object.class); }
}
class Unmade { void used() {} }
class Main {
    static final VarHandle HANDLED, SHARED, ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    static final AtomicReferenceFieldUpdater<Box, Object> UPDATED =
        AtomicReferenceFieldUpdater.newUpdater(Box.class, Object.class, "updated");
    static final Unsafe UNSAFE;
    static final long RAW;
    static {
        try {
            HANDLED = MethodHandles.lookup().findVarHandle(Box.class, "handled", Object.class);
            SHARED = MethodHandles.lookup().findStaticVarHandle(Box.class, "shared", Object.class);
            java.lang.reflect.Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
            RAW = UNSAFE.objectFieldOffset(Box.class.getDeclaredField("raw"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Object apple = new Object(); // @apple
        Object pear = new Object(); // @pear
        Object plum = new Object(); // @plum
        Box box = new Box();
        HANDLED.compareAndSet(box, plum, args.length == 0 ? apple : null);
        UPDATED.set(box, pear);
        UNSAFE.putObject(box, RAW, plum);
        SHARED.setVolatile(pear);
        Object handled = box.handled, updated = UPDATED.get(box), raw = box.raw, untouched = box.untouched;
        //? handled -> {apple}
        //? updated -> {pear}
        //? raw -> {plum}
        //? untouched -> {}
        Object shared = Box.shared, swapped = HANDLED.getAndSet(box, apple), read = UNSAFE.getObject(box, RAW);
        //? shared -> {pear}
        //? swapped -> {apple}
        //? read -> {plum}

        Object[] apples = new Object[1], pears = new Object[1];
        ELEMENT.setRelease(apples, 0, apple);
        Array.set(pears, 0, pear);
        Object copied = Arrays.copyOf(apples, 2)[0], ranged = Array.get(Arrays.copyOfRange(pears, 0, 1), 0);
        //? copied -> {apple}
        //? ranged -> {pear}
        Object[] fresh = (Object[]) Array.newInstance(Box.class, 1); // @fresh
        //? fresh -> {fresh}
        ((Box[][]) Array.newInstance(box.getClass(), 1, 1))[0][0] = box;
        ((Box[]) Array.newInstance(box.getClass(), 1)).clone();
        //? clone calls {Object.clone}
        Object typed = Arrays.copyOf(new Object[] {box}, 1, Box[].class); // @typed
        Object[] listed = List.of(apple).toArray(new Object[0]); // @listed
        //? typed -> {typed}
        //? listed -> {listed}

        Loose loose = new Loose();
        VarHandle first = Loose.handle("first"), second = MethodHandles.lookup().findVarHandle(Loose.class, "second", Object.class);
        first.set(loose, apple);
        second.set(loose, pear);
        UNSAFE.putObject(loose, UNSAFE.objectFieldOffset(Loose.class.getDeclaredField("third")), plum);
        Object one = loose.first, two = second.get(loose), three = loose.third;
        //? one -> {apple}
        //? two -> {pear}
        //? three -> {plum}
        ((Unmade) UNSAFE.allocateInstance(Unmade.class)).used();
        //? reachable Unmade.used
        //? unreachable Unmade.<init>
        Array.get(new long[1], 0).hashCode();
        //? hashCode calls {Long.hashCode}
    }
}
