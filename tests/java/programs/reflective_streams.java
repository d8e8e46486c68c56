//! jdk
// Object streams run the hooks of what is written, and give it back.
package reflective_streams;

import java.io.*;
import java.util.*;

class Plain { Plain() {} Plain(int ignored) {} }
class Leaf implements Serializable {
    private void writeObject(ObjectOutputStream out) throws IOException { out.defaultWriteObject(); }
    private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); }
    void use() {}
}
class Outside implements Externalizable {
    public Outside() {}
    public void writeExternal(ObjectOutput out) {}
    public void readExternal(ObjectInput in) {}
}
class Original implements Serializable { Object writeReplace() { return new StandIn(); } }
class StandIn implements Serializable { Object readResolve() { return new Resolved(); } }
class Resolved implements Runnable { public void run() {} }
class Tree extends Plain implements Serializable {
    List<Leaf> leaves = new ArrayList<>();
    Outside outside = new Outside();
    Object replaced = new Original();
    transient Decoy skipped = new Decoy();
    Tree() { super(1); leaves.add(new Leaf()); }
}
class Foreign implements Serializable { Inner inner; }
class Inner implements Serializable { void use() {} }
class Decoy implements Serializable { private void readObject(ObjectInputStream in) {} }

class Main {
    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(new Tree()); }
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        Tree tree = (Tree) in.readObject();
        tree.leaves.get(0).use();
        ((Runnable) tree.replaced).run();
        if (args.length > 0) ((Foreign) in.readObject()).inner.use();
        //? context-insensitive, steensgaard: reachable Leaf.readObject, Outside.readExternal, Resolved.run, Inner.use
        //? unreachable Decoy.readObject
    }
}
