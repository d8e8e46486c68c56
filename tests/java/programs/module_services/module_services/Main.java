package module_services;

//! jdk
// A module names its providers, and a provider may be a factory method.
public class Main {
    public interface Plugin { void run(); }
    public static class Factory { public static Plugin provider() { return new Made(); } }
    static class Made implements Plugin { public void run() {} }
    public static class Unlisted implements Plugin { public void run() {} }

    public static void main(String[] args) {
        java.util.ServiceLoader.load(Plugin.class).forEach(plugin -> plugin.run());
        //? run calls {Main$Made.run}
    }
}
