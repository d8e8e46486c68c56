package locals;

// A reused slot or variable does not merge values, and a source name holds all of its variable's.
class Main {
    Object field;

    static void reassigned(Object parameter) {
        Object before = parameter;
        parameter = new Object(); // @replacement
        Object after = parameter;
        //? before -> {argument}
        //? after -> {replacement}
        //? parameter -> {argument, replacement}
    }

    public static void main(String[] args) {
        reassigned(new Object()); // @argument
        {
            Object first = new Object(); // @one
            first.getClass();
            //? first -> {one}
        }
        {
            Object second = new Object(); // @two
            second.getClass();
            //? second -> {two}
        }
        Object split;
        if (args.length == 0) {
            split = new Object(); // @yes
        } else {
            split = new Object(); // @no
        }
        //? split -> {yes, no}
        Object nothing = null;
        Object copy = nothing;
        //? copy -> {}
        Object current = new Object(); // @start
        Object previous = null;
        for (long turn = 0; turn < args.length; turn++) {
            previous = current;
            current = new Object(); // @next
        }
        Object last = previous;
        //? last -> {start, next}
        current = new Object(); // @end
        Object fresh = current;
        //? fresh -> {end}
        //? current -> {start, next, end}
    }
}
