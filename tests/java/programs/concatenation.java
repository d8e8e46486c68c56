package concatenation;

//! jdk
// Concatenation and the methods of records call into their parts, and references to methods box their values.
import java.util.function.Function;
import java.util.function.IntFunction;

class Joined { public String toString() { return "joined"; } }
class Part {
    public String toString() { return "part"; }
    public int hashCode() { return 1; }
    public boolean equals(Object other) { return ((Part) other).compared(); }
    boolean compared() { return true; }
}
class Unprinted { public String toString() { return "never"; } }
record Whole(int number, Part part) {}
record Silent(Unprinted part) {}
class Main {
    static long widen(long number) { return number; }
    static Object same(Object value) { return value; }

    public static void main(String[] args) {
        String text = "a" + new Joined() + 1L + "\u0001" + args.length;
        text.length();
        //? length calls {String.length}
        Whole whole = new Whole(1, new Part());
        whole.toString();
        whole.hashCode();
        whole.equals(new Whole(1, new Part()));
        new Silent(new Unprinted()).part();
        //? reachable Joined.toString, Part.toString, Part.hashCode, Part.compared
        //? unreachable Unprinted.toString
        Function<Integer, Object> boxing = Main::widen;
        boxing.apply(1).hashCode();
        //? hashCode calls {Long.hashCode}
        IntFunction<Object> argument = Main::same;
        argument.apply(1).hashCode();
        //? hashCode calls {Integer.hashCode}
    }
}
