package boxes;

// Two boxes share one setter; only a context keeps their contents apart.
class Box { Object item; void set(Object value) { item = value; } }
class Main {
    public static void main(String[] args) {
        Box left = new Box(), right = new Box();
        left.set(new Object());  // @apple
        right.set(new Object()); // @pear
        Object got = left.item;
        //? context-insensitive, 1-type: got -> {apple, pear}
        //? 1-call-site, 1-object: got -> {apple}
    }
}
