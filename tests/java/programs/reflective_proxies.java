//! jdk
// A proxy's methods call its handler, which may pass them on.
package reflective_proxies;

import java.lang.reflect.*;

interface Store { Item take(Item wanted); void idle(); }
interface Closer { void shut(); }
class Item { void use() {} }
class Real implements Store { public Item take(Item wanted) { return wanted; } public void idle() {} }
class Door implements Closer { public void shut() {} }
class Forward implements InvocationHandler {
    final Object target;
    Forward(Object target) { this.target = target; }
    public Object invoke(Object proxy, Method method, Object[] args) throws Exception { return method.invoke(target, args); }
}
class Decoy implements InvocationHandler { public Object invoke(Object proxy, Method method, Object[] args) { return null; } }

class Main {
    public static void main(String[] args) {
        ClassLoader loader = Main.class.getClassLoader();
        new Decoy();
        Store store = (Store) Proxy.newProxyInstance(loader, new Class<?>[] {Store.class}, new Forward(new Real()));
        Item taken = store.take(new Item()); // @item
        //? taken -> {item}
        Door door = new Door();
        ((Closer) Proxy.newProxyInstance(loader, door.getClass().getInterfaces(), new Forward(door))).shut();
        //? context-insensitive, steensgaard: reachable Real.take, Door.shut
        //? unreachable Real.idle, Decoy.invoke
    }
}
