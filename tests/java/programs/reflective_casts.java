//! jdk
// Where the name is unknown, the casts that the new object goes on to say what it may be.
package reflective_casts;

import java.util.HashMap;
import java.util.Map;

interface Plugin { void start(); }
interface Codec { void code(); }
interface Unrelated { void idle(); }
class Mail implements Plugin { public Mail() {} public Mail(int port) {} public void start() {} }
class Zip implements Codec { public Zip(String level) {} public void code() {} }
class Script { public Script() {} public void launch() {} public void other() {} }
class Decoy implements Unrelated { public void idle() {} public void start() {} }

class Main {
    static final Map<String, Object> registry = new HashMap<>();

    static String unknown(String reversed) { return new StringBuilder(reversed + ".stsac_evitcelfer").reverse().toString(); }

    static Object create(String name) throws Exception { return Class.forName(name).getConstructor().newInstance(); }

    public static void main(String[] args) throws Exception {
        ((Plugin) create(unknown("liaM"))).start();
        registry.put("zip", Class.forName(unknown("piZ")).getConstructor(String.class).newInstance("best"));
        //? unresolved reflection
        ((Codec) registry.get("zip")).code();
        Class<?> script = Class.forName(unknown("tpircS"));
        script.getMethod("launch").invoke(script.newInstance());
        //? context-insensitive, steensgaard: reachable Mail.start, Zip.code, Script.launch
        //? unreachable Decoy.<init>, Decoy.start, Script.other
    }
}
