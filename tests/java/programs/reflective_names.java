//! jdk
// Classes are found by constants and by concatenations, through helpers too.
package reflective_names;

interface Tool { void use(); }
class Saw implements Tool { static { Main.log(); } public void use() {} }
class RedPen implements Tool { public void use() {} }
class BlueInk implements Tool { public void use() {} }
class HardRock implements Tool { public void use() {} }
class Driver1 { static { Main.log(); } Driver1() {} }
class Decoy implements Tool { static { Main.log(); } public void use() {} }

class Main {
    static void log() {}

    static Object make(String name) throws Exception {
        return Main.class.getClassLoader().loadClass(name).getDeclaredConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        Object saw = Class.forName("reflective_names.Saw").newInstance();
        //? saw -> {<reflective reflective_names.Saw>}
        //? newInstance calls {Class.newInstance, Saw.<init>}
        ((Tool) saw).use();
        Class.forName("reflective_names.Driver1");
        String colour = args.length > 0 ? args[0] : "Red";
        ((Tool) make("reflective_names." + colour + "Pen")).use();
        ((Tool) make(new StringBuffer("reflective_names.").append(args.length > 0 ? args[0] : "Blue").append("Ink").toString())).use();
        ((Tool) make("reflective_names.Hard".concat(args.length > 0 ? args[0] : "Rock"))).use();
        //? context-insensitive, steensgaard, 1-object: reachable Saw.use, RedPen.use, BlueInk.use, HardRock.use, Driver1.<clinit>
        //? unreachable Decoy.<init>, Decoy.<clinit>, Decoy.use, Driver1.<init>
    }
}
