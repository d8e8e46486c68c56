module module_services {
    uses module_services.Main.Plugin;
    provides module_services.Main.Plugin with module_services.Main.Factory;
}
