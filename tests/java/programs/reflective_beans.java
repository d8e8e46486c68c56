//! jdk
// A property descriptor gives the setters and getters of the classes that were introspected.
package reflective_beans;

import java.beans.*;

class Main {
    public static class Bean {
        public void setSize(int size) {}
        public int getSize() { return 0; }
        public void idle() {}
    }

    public static class Decoy { public void setSize(int size) {} }

    public static void main(String[] args) throws Exception {
        Object bean = args.length > 0 ? new Decoy() : new Bean();
        for (PropertyDescriptor property : Introspector.getBeanInfo(Bean.class, Object.class).getPropertyDescriptors()) {
            property.getWriteMethod().invoke(bean, property.getReadMethod().invoke(bean));
        }
        //? reachable Main$Bean.setSize, Main$Bean.getSize
        //? unreachable Main$Bean.idle, Main$Decoy.setSize
    }
}
