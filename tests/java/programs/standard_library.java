package standard_library;

//! jdk
// The JDK's streams hold objects, and its collections and builders call back into the application.
import java.util.ArrayList;
import java.util.List;

class Printed { public String toString() { return "printed"; } }
class Quiet { public String toString() { return "quiet"; } }
class Main {
    public static void main(String[] args) throws Exception {
        System.out.println(new Printed());
        //? println calls {PrintStream.println}
        System.err.flush();
        //? flush calls {PrintStream.flush}
        System.in.available();
        //? available calls {BufferedInputStream.available}
        List<Quiet> list = new ArrayList<>();
        list.add(new Quiet()); // @quiet
        Quiet got = list.get(0);
        //? got -> {quiet}
        //? reachable Printed.toString
        Object text = Integer.toBinaryString(1);
        //? text -> {<merged java.lang.String>}
    }
}
