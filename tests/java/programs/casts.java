package casts;

// A cast lets through only the objects of its type.
interface Round {}
class Apple implements Round {}
class Banana {}
class Main {
    public static void main(String[] args) {
        Object apple = new Apple();   // @apple
        Object banana = new Banana(); // @banana
        Object fruit = args.length == 0 ? apple : banana;
        Round round = (Round) fruit;
        //? fruit -> {apple, banana}
        //? round -> {apple}
    }
}
