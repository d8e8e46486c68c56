package array_copy;

// Each call of `arraycopy` moves its own elements only.
class Main {
    public static void main(String[] args) {
        Object[] apples = { null }, pears = { null }, basket = { null }, crate = { null };
        apples[0] = new Object(); // @apple
        pears[0] = new Object();  // @pear
        System.arraycopy(apples, 0, basket, 0, 1);
        System.arraycopy(pears, 0, crate, 0, 1);
        Object got = basket[0];
        //? got -> {apple}
    }
}
