package constants;

// Equal string constants are one object, as are the constants of one class.
class Main {
    static Object greeting() { return "hello"; }
    public static void main(String[] args) {
        Object same = args.length == 0 ? greeting() : "hello";
        Object other = "bye";
        Object type = Main[].class;
        String argument = args.length == 0 ? null : args[0];
        //? same -> {"hello"}
        //? other -> {"bye"}
        //? type -> {<class constants.Main[]>}
        //? argument -> {<main java.lang.String>}
    }
}
