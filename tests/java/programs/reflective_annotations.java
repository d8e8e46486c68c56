//! jdk
// An annotation is an object that holds its values, and classes among them can be instantiated.
package reflective_annotations;

import java.lang.annotation.*;
import java.lang.reflect.*;

interface Check { void check(); }
class Strict implements Check { public void check() {} }
class Lenient implements Check { public void check() {} }
class OnField implements Check { public void check() {} }
class Decoy implements Check { public void check() {} }
@Retention(RetentionPolicy.RUNTIME) @Inherited @interface Checked {
    Class<? extends Check>[] by();
    Class<? extends Check> otherwise() default Lenient.class;
    String hook() default "ready";
}
@Checked(by = Strict.class) class Base {}
class Form extends Base { @Checked(by = OnField.class) String name; public void ready() {} public void idle() {} }
@Checked(by = Decoy.class) class Unread {}

class Main {
    public static void main(String[] args) throws Exception {
        Checked checked = Form.class.getAnnotation(Checked.class);
        checked.by()[0].getDeclaredConstructor().newInstance().check();
        checked.otherwise().getDeclaredConstructor().newInstance().check();
        Form.class.getMethod(checked.hook()).invoke(new Form());
        for (Field field : Form.class.getDeclaredFields()) {
            for (Annotation written : field.getAnnotations()) ((Checked) written).by()[0].newInstance().check();
        }
        //? context-insensitive, steensgaard: reachable Strict.check, Lenient.check, OnField.check, Form.ready
        //? unreachable Decoy.check, Form.idle
    }
}
