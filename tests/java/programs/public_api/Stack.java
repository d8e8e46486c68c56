package public_api;

// Without a `main`, clients may call the public API, also on the objects that it returns.
public class Stack {
    public interface Cursor { Object next(); }

    private final Object top = new Object(); // @top

    public Cursor cursor() {
        return new Cursor() {
            public Object next() {
                Object item = top;
                //? item -> {top}
                return item;
            }

            public void notOffered() {}
        };
    }

    protected void forSubclasses() {}
    void internal() {}
    //? reachable Stack.forSubclasses, Stack$1.next
    //? unreachable Stack.internal, Stack$1.notOffered
}
