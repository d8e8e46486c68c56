//! jdk
// Methods, constructors and fields, by constant, passed and computed names.
package reflective_members;

import java.lang.reflect.*;

class Base { public Object echo(Object value) { return value; } public void inherited() {} }
class Derived extends Base { public Object echo(Object value) { return value; } public void idle() {} }
class Part { void fit() {} }
class Spare { void fit() {} }
class Oops extends RuntimeException { void explain() {} }
class Bean {
    private Part part;
    static Spare spare = new Spare(); // @spare
    public Bean() {}
    Bean(Part part) { this.part = part; }
    public void setSize(int size) {}
    public void passed() {}
    public void idle() {}
    private static int count() { return 1; }
    public void fail() { throw new Oops(); }
}
class Suite { void first() {} void second() {} }
class Model { public void pair(Part part, Spare spare) {} }
class Twin { public void pair(Part part, Spare spare) {} public void turned(Part part, Spare spare) {} public void again(Spare spare) {} }
enum Colour { RED { void paint() {} }; void paint() {} }

class Main {
    static void run(Object target, String name) throws Exception { target.getClass().getMethod(name).invoke(target); }

    // The types are no array initialiser's, so they narrow nothing.
    static void withComputedTypes() throws Exception {
        Method model = Model.class.getMethod("pair", Part.class, Spare.class);
        Twin.class.getMethod("pair", model.getParameterTypes()).invoke(new Twin(), null, null);
        Class<?>[] backwards = new Class<?>[2];
        backwards[1] = Spare.class;
        backwards[0] = Part.class;
        Twin.class.getMethod("turned", backwards).invoke(new Twin(), null, null);
        Class<?>[] reused = { Part.class };
        reused[0] = Spare.class;
        Twin.class.getMethod("again", reused).invoke(new Twin(), (Object) null);
        //? reachable Twin.pair, Twin.turned, Twin.again
    }

    public static void main(String[] args) throws Exception {
        Part given = new Part(); // @part
        Object echoed = Base.class.getMethod("echo", Object.class).invoke(new Derived(), given);
        //? echoed -> {part}
        //? invoke calls {Method.invoke, Derived.echo}
        Derived derived = new Derived();
        derived.getClass().getSuperclass().getDeclaredMethod("inherited").invoke(derived);
        Bean bean = Bean.class.getDeclaredConstructor(Part.class).newInstance(given);
        Field field = Bean.class.getDeclaredField("part");
        field.setAccessible(true);
        field.set(bean, new Part()); // @other
        Object held = field.get(bean);
        //? held -> {part, other}
        Object shared = Bean.class.getDeclaredField("spare").get(null);
        //? shared -> {spare}
        run(bean, "passed");
        withComputedTypes();
        bean.getClass().getMethod("set" + (args.length > 0 ? args[0] : "Size"), int.class).invoke(bean, 3);
        Method count = Bean.class.getDeclaredMethod("count");
        count.setAccessible(true);
        Object number = count.invoke(null);
        //? number -> {<boxed java.lang.Integer>}
        try {
            Bean.class.getMethod("fail").invoke(bean);
        } catch (InvocationTargetException wrapped) {
            ((Oops) wrapped.getCause()).explain();
        }
        for (Method test : Suite.class.getDeclaredMethods()) test.invoke(new Suite());
        ((Colour) Class.forName("reflective_members.Colour").getEnumConstants()[0]).paint();
        Enum.valueOf(Colour.class, "RED").paint();
        for (Colour colour : java.util.EnumSet.allOf(Colour.class)) colour.paint();
        //? context-insensitive, steensgaard, 1-call-site: reachable Bean.passed, Bean.setSize, Suite.second, Oops.explain
        //? unreachable Bean.idle, Derived.idle, Base.echo, Spare.fit
    }
}
