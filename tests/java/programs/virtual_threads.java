package virtual_threads;

//! jdk
//! release 25
// Virtual threads, scoped values and switches on patterns, with the concurrent classes of a recent JDK.
import java.util.concurrent.*;

sealed interface Shape permits Round, Flat {}
enum Round implements Shape { DISC, BALL }
record Flat(Parcel parcel) implements Shape {}
enum Size { SMALL, LARGE }
class Parcel { void started() {} void scoped() {} void completed() {} void matched() {} void mapped() {} void idle() {} }
class Main {
    static final ScopedValue<Parcel> CURRENT = ScopedValue.newInstance();

    static void match(Shape shape, Size size) {
        switch (shape) {
            case Round.DISC -> {}
            case Round other -> {}
            case Flat(Parcel parcel) -> parcel.matched();
        }
        switch (size) {
            case SMALL -> {}
            case Size other -> {}
        }
    }

    public static void main(String[] args) throws Exception {
        Parcel parcel = new Parcel();
        Thread.ofVirtual().start(parcel::started).join();
        Runnable never = parcel::idle;
        ScopedValue.where(CURRENT, parcel).run(() -> CURRENT.get().scoped());
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            CompletableFuture.supplyAsync(Parcel::new, pool).thenAcceptAsync(Parcel::completed).get();
        }
        new ConcurrentHashMap<String, Parcel>().computeIfAbsent("key", key -> parcel).mapped();
        match(new Flat(parcel), Size.LARGE);
        match(Round.BALL, Size.SMALL);
        //? reachable Parcel.started, Parcel.scoped, Parcel.completed, Parcel.matched, Parcel.mapped
        //? unreachable Parcel.idle
    }
}
