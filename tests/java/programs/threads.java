package threads;

//! jdk
// The JVM runs threads, handlers and hooks, and the concurrent collections carry objects between threads.
import java.util.concurrent.*;

class Worker extends Thread { public void run() { ((Worker) Thread.currentThread()).identified(); } void identified() {} }
class Idle extends Thread { public void run() {} }
class Failure extends RuntimeException { void handled() {} }
class Fatal extends RuntimeException { void handled() {} }
class Hook implements Runnable { public void run() {} }
class Parcel { void mapped() {} void queued() {} void completed() {} void submitted() {} void joined() {} }
class Task extends RecursiveTask<Parcel> { protected Parcel compute() { return new Parcel(); } }
class Inherited extends InheritableThreadLocal<Object> {
    protected Object initialValue() { return new Object(); } // @initial
    protected Object childValue(Object parent) { return new Object(); } // @child
}
//! throws
class Main {
    public static void main(String[] args) throws Exception {
        ThreadLocal<Object> left = new ThreadLocal<>(), inherited = new Inherited();
        ThreadLocal<Object> right = ThreadLocal.withInitial(() -> new Object()); // @supplied
        left.set(new Object()); // @set
        Object fromLeft = left.get(), fromRight = right.get(), fromParent = inherited.get();
        //? fromLeft -> {set}
        //? fromRight -> {supplied}
        //? fromParent -> {initial, child}

        new Idle();
        Thread worker = new Worker(), failing = new Thread(() -> { throw new Failure(); });
        failing.setUncaughtExceptionHandler((thread, thrown) -> ((Failure) thrown).handled());
        worker.start();
        failing.start();
        Runtime.getRuntime().addShutdownHook(new Thread(new Hook()));
        //? reachable Worker.identified, Failure.handled, Hook.run
        //? unreachable Idle.run

        ConcurrentMap<String, Parcel> map = new ConcurrentHashMap<>();
        map.put("key", new Parcel());
        map.get("key").mapped();
        ConcurrentLinkedQueue<Parcel> queue = new ConcurrentLinkedQueue<>();
        queue.add(new Parcel());
        queue.poll().queued();
        CompletableFuture.supplyAsync(Parcel::new).thenAccept(Parcel::completed).get();
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.submit(Parcel::new).get().submitted();
        pool.shutdown();
        new ForkJoinPool(2).submit(new Task()).join().joined();
        //? reachable Parcel.mapped, Parcel.queued, Parcel.completed, Parcel.submitted, Parcel.joined

        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> ((Fatal) thrown).handled());
        //? steensgaard, context-insensitive: reachable Fatal.handled
        throw new Fatal();
    }
}
