package unit_tests;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;

//! stubs
// The tests of JUnit 3, 4 and 5 are entries, on objects that have been set up.
interface Shape { void draw(); }
class Circle implements Shape { public void draw() {} }
class Three extends junit.framework.TestCase {
    Object fixture;

    protected void setUp() { fixture = new Object(); } // @three
    public void testIt() { Object seen = fixture; }
    //? seen -> {three}
    public void helper() {}
}
abstract class Base {
    Object fixture;

    @org.junit.Before public void prepare() { fixture = new Object(); } // @four
}
class Four extends Base {
    @org.junit.Test public void works() { Object seen = fixture; }
    //? seen -> {four}
    public void testWithoutAnnotation() {}
}
class Five {
    final Object outer = new Object(); // @five

    @BeforeAll static void once() {}
    static Shape[] shapes() { return new Shape[] {() -> drawn()}; }
    static void drawn() {}
    @ParameterizedTest @MethodSource("shapes") void draws(Shape shape) { shape.draw(); }

    @Nested class Inner {
        @Test void sees() { Object seen = outer; }
        //? seen -> {five}
    }
    //? reachable Five.once, Five.drawn
    //? unreachable Three.helper, Four.testWithoutAnnotation
}
class Driver {
    public static void main(String[] args) {
        new Three().setUp();
        new Four().prepare();
        new Five().draws(Five.shapes()[0]);
        new Five().new Inner().sees();
    }
}
