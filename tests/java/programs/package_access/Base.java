package package_access;

//! main Base
// A method with package access is overridden only from its package, or beneath an overrider that widens it.
import package_access.other.Beneath;
import package_access.other.Stranger;

public class Base {
    void act() {}

    public static class Widening extends Base { public void act() {} }
    static class Returning extends Stranger { public void act() {} }

    public static void main(String[] args) {
        Stranger stranger = new Stranger();
        ((Base) stranger).act();
        //? act calls {Base.act}
        stranger.act();
        //? act calls {Stranger.act}
        Base beneath = new Beneath();
        beneath.act();
        //? act calls {Beneath.act}
        Base returning = new Returning();
        returning.act();
        //? act calls {Base$Returning.act}
    }
}
