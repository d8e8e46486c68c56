//! jdk
// A name of which nothing is known may be any that a resource file holds. No cast says what these classes are.
package reflective_resources;

import java.util.Properties;

class Configured { static { Main.log(); } public String toString() { return "configured"; } }
class Decoy { static { Main.log(); } public String toString() { return "decoy"; } }

class Main {
    static void log() {}

    public static void main(String[] args) throws Exception {
        Properties settings = new Properties();
        settings.load(Main.class.getResourceAsStream("settings.properties"));
        Class.forName(settings.getProperty("handler")).getDeclaredConstructor().newInstance().toString();
        //? context-insensitive, steensgaard: reachable Configured.<clinit>, Configured.toString
        //? unreachable Decoy.<clinit>, Decoy.toString
    }
}
