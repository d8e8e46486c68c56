package arrays;

// Arrays are covariant, check what they store, and have an object for each allocated dimension.
class Fruit {}
class Apple extends Fruit {}
class Main {
    public static void main(String[] args) {
        Fruit[] fruits = new Apple[1]; // @apples
        fruits[0] = new Apple(); // @apple
        if (args.length > 9) fruits[0] = new Fruit();
        Fruit got = fruits[0];
        //? got -> {apple}
        Object numbers = new int[1]; // @numbers
        Object any = args.length > 9 ? numbers : fruits;
        Object[] references = (Object[]) any;
        Cloneable cloneable = (Cloneable) any;
        //? references -> {apples}
        //? cloneable -> {apples, numbers}
        Fruit[][][] cube = new Fruit[1][1][]; // @cube
        cube[0][0] = fruits;
        Fruit deep = cube[0][0][0];
        Fruit cloned = fruits.clone()[0];
        //? deep -> {apple}
        //? cloned -> {apple}
    }
}
