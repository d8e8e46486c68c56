package exceptions;

//! jdk
// An exception goes to the first handler that covers its place and takes its type, across calls.
class Low extends RuntimeException {}
class High extends RuntimeException {}
class Other extends RuntimeException {}
class Main {
    static void fail(int how) {
        if (how == 0) throw new Low();  // @low
        if (how == 1) throw new High(); // @high
    }

    static void cleanUp(int how) {
        try {
            fail(how);
        } finally {
            how++;
        }
    }

    public static void main(String[] args) {
        Object state = new Object(); // @before
        try {
            try {
                state = new Object(); // @during
                cleanUp(args.length);
            } catch (Low inner) {
                Object seen = state;
                //? inner -> {low}
                throw new Other(); // @other
            } catch (Other sibling) {
                sibling.hashCode();
                //? sibling -> {}
            }
        } catch (Low | High | Other outer) {
            Object late = state;
            late.hashCode();
            //? outer -> {high, other}
            //? late -> {before, during}
        }
    }
}
