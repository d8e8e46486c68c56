package default_methods;

// A class's method beats a default, and the most specific default beats the others.
interface Top { default void act() {} static void helper() {} }
interface Middle extends Top { default void act() { Top.super.act(); own(); } private void own() {} }
interface Side extends Top {}
class Plain implements Side {}
class Diamond extends Plain implements Side, Middle {}
class Base { public void act() {} }
class Inheriting extends Base implements Middle {}
class Main {
    public static void main(String[] args) {
        Top plain = new Plain(), diamond = new Diamond(), inheriting = new Inheriting();
        plain.act();
        //? act calls {Top.act}
        diamond.act();
        //? act calls {Middle.act}
        inheriting.act();
        //? act calls {Base.act}
        Top.helper();
        //? reachable Top.helper, Middle.own
    }
}
