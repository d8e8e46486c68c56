package special_calls;

// Private, `super` and static calls have one target, even where a subclass has a method of that name.
class Main {
    static class Top {
        private void secret() {}
        void act() {}
        static void shared() {}
    }
    static class Middle extends Top {}
    static class Bottom extends Middle {
        void secret() {}
        void act() {
            super.act();
            //? act calls {Main$Top.act}
        }
    }
    public static void main(String[] args) {
        Top top = new Bottom();
        top.secret();
        //? secret calls {Main$Top.secret}
        top.act();
        //? act calls {Main$Bottom.act}
        Bottom.shared();
        //? shared calls {Main$Top.shared}
        //? unreachable Main$Bottom.secret
    }
}
