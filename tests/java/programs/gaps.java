package gaps;

//! jdk
//! throws
// What has no model is reported at its line.
import java.lang.invoke.MethodHandle;

class Main {
    static native Object outside();
    //? unresolved native

    static void handle(MethodHandle handle) throws Throwable {
        long wide = (long) handle.invokeExact(1L, handle);
        //? unresolved no-receiver
    }

    public static void main(String[] args) throws Throwable {
        outside();
        handle(null);
    }
}
