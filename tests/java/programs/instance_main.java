package instance_main;

//! release 25
// From Java 25 a `main` may be inherited, need an object, and take no arguments.
abstract class Script {
    void main() { run(); }
    //? run calls {Main.run}
    abstract void run();
}
class Main extends Script {
    final Object state = new Object(); // @state

    void run() { Object own = state; }
    //? own -> {state}
}
class Both {
    static void main(String[] args) { withArguments(); }
    static void main() { without(); }
    static void withArguments() {}
    static void without() {}
}
class NeedsArguments {
    NeedsArguments(int size) {}
    void main() {}
    //? reachable Both.withArguments
    //? unreachable Both.without, NeedsArguments.main
}
