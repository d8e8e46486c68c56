package jvm_callbacks;

//! jdk
// The JVM throws exceptions, finalizes and cleans objects, queues references and asks class loaders for classes.
import java.io.*;
import java.lang.ref.*;
import java.security.*;

class Finalized { protected void finalize() {} }
class NeverMade { protected void finalize() {} }
class Cleanup implements Runnable { public void run() {} }
class Watch extends WeakReference<Object> {
    Watch(ReferenceQueue<Object> queue) { super(new Object(), queue); }
    void cleared() {}
}
class Cause extends RuntimeException { void found() {} }
class Broken { static Object value = fail(); static Object fail() { throw new Cause(); } }
class Checked extends Exception { void unwrapped() {} }
class Defined {}
class Defining extends ClassLoader {
    Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    public Class<?> loadClass(String name) throws ClassNotFoundException { return super.loadClass(name); }
}
class Main {
    public static void main(String[] args) throws Exception {
        try {
            args[0].length();
        } catch (IndexOutOfBoundsException index) {
            //? index -> {<merged java.lang.ArrayIndexOutOfBoundsException>}
            index.getMessage();
        }
        try {
            Object value = Broken.value;
        } catch (ExceptionInInitializerError error) {
            ((Cause) error.getCause()).found();
        }
        try {
            new FileInputStream("absent");
        } catch (FileNotFoundException absent) {
            //? absent -> {<merged java.io.FileNotFoundException>}
            absent.getStackTrace()[0].getMethodName().length();
            //? length calls {String.length}
        }

        PrivilegedAction<Object> first = () -> new Object(); // @first
        PrivilegedAction<Object> second = () -> new Object();
        Object result = AccessController.doPrivileged(first), other = AccessController.doPrivileged(second);
        //? result -> {first}
        try {
            AccessController.doPrivileged((PrivilegedExceptionAction<Object>) () -> { throw new Checked(); });
        } catch (PrivilegedActionException wrapped) {
            ((Checked) wrapped.getException()).unwrapped();
        }

        new Defining().define(Main.class.getResourceAsStream("Defined.class").readAllBytes());
        new Finalized();
        Cleaner.create().register(new Object(), new Cleanup());
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Watch watch = new Watch(queue);
        System.gc();
        if (queue.remove(1000) instanceof Watch queued) queued.cleared();
        KeyPairGenerator.getInstance("EC");
        //? reachable SunEC.<init>
        Object interned = "text".intern();
        //? interned -> {"text"}
        //? reachable Cause.found, Checked.unwrapped, Defining.loadClass, Finalized.finalize, Cleanup.run, Watch.cleared
        //? unreachable NeverMade.finalize
    }
}
