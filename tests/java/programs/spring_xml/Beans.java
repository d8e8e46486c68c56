package spring_xml;

// A bean file says which classes are made, and how they are wired.
interface Store { void save(); }
class Disk implements Store { public void save() {} }
class Memory implements Store { public void save() {} }
class Cloud implements Store {
    static Store connect(String address) { return new Cloud(); } // @cloud
    public void save() {}
}
class Archive {
    final Store first;
    Store second, third, inherited;

    Archive(Store first) { this.first = first; }
    public void setSecond(Store store) { second = store; }
    public void setThirdStore(Store store) { third = store; }
    public void setInherited(Store store) { inherited = store; }
    public void setUnset(Store store) {}

    void open() {
        Store given = first, inner = second, made = third, common = inherited;
        //? given -> {<bean spring_xml.Disk>}
        //? inner -> {<bean spring_xml.Memory>}
        //? made -> {cloud}
        //? common -> {<bean spring_xml.Disk#2>}
    }

    void sweep() {}
    void erase() {}
    //? reachable Archive.sweep
    //? unreachable Archive.erase, Archive.setUnset
}
class Driver {
    public static void main(String[] args) {
        Archive archive = new Archive(new Disk());
        archive.setThirdStore(Cloud.connect("here"));
        archive.open();
    }
}
