package wrappers;

// Both wrappers allocate their list at one site, so its methods need two objects of context.
class List {
    Object head;
    void add(Object item) { head = item; }
    Object first() { return head; }
}
class Wrapper {
    List list = new List();
    void add(Object item) { list.add(item); }
    Object first() { return list.first(); }
}
class Main {
    public static void main(String[] args) {
        Wrapper left = new Wrapper(), right = new Wrapper();
        left.add(new Object());  // @apple
        right.add(new Object()); // @pear
        Object got = left.first();
        //? context-insensitive, 1-object, 1-object+heap: got -> {apple, pear}
        //? 2-object: got -> {apple}
    }
}
