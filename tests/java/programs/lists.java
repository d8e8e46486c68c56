package lists;

// Both lists allocate their array at one site, so the array needs a heap context.
class List {
    Object[] items = new Object[1];
    void add(Object item) { items[0] = item; }
    Object first() { return items[0]; }
}
class Main {
    public static void main(String[] args) {
        List left = new List(), right = new List();
        left.add(new Object());  // @apple
        right.add(new Object()); // @pear
        Object got = left.first();
        //? context-insensitive, 1-object: got -> {apple, pear}
        //? 1-object+heap, 2-object: got -> {apple}
    }
}
