package stack;

// Values keep their identity through every way of shuffling and merging the operand stack.
class Main {
    Object field;
    long count;

    static Object pick(long wide, Object first, double wider, Object second) { return second; }

    static Object choose(int key, Object low, Object high, Object sparse) {
        switch (key) {
            case Integer.MAX_VALUE - 2:
            case Integer.MAX_VALUE - 1: return low;
            case Integer.MAX_VALUE: return high;
        }
        switch (key) {
            case -1000: return null;
            case 1000: return sparse;
        }
        return null;
    }

    public static void main(String[] args) {
        Object a = new Object(); // @a
        Object b = new Object(); // @b
        Object c = new Object(); // @c
        Main main = new Main();
        Object[] array = new Object[1];
        long[] longs = new long[1];
        Object viaField = main.field = a;
        Object viaArray = array[0] = b;
        Object picked = pick(main.count++, a, longs[0]++, c);
        Object either = pick(1, c, 2, args.length > 0 ? a : b);
        Object chosen = choose(args.length, a, b, c);
        Object stored = main.field;
        //? viaField -> {a}
        //? viaArray -> {b}
        //? stored -> {a}
        //? 1-call-site: picked -> {c}
        //? 1-call-site: either -> {a, b}
        //? chosen -> {a, b, c}
    }
}
