package identity;

// One static method returns its argument to two callers; only a call-site context keeps them apart.
interface Task { void run(); }
class A implements Task { public void run() {} }
class B implements Task { public void run() {} }
class Main {
    static Task id(Task task) { return task; }
    public static void main(String[] args) {
        Task x = id(new A()); // @a
        Task y = id(new B()); // @b
        x.run();
        //? context-insensitive, 1-object: x -> {a, b}
        //? context-insensitive: y -> {a, b}
        //? context-insensitive: run calls {A.run, B.run}
        //? 1-call-site: x -> {a}
        //? 1-call-site: y -> {b}
        //? 1-call-site: run calls {A.run}
        //? 1-call-site: unreachable B.run
    }
}
