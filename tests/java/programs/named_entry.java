package named_entry;

//! entry Handler.handle
// A named entry gets a constructed receiver, and objects for its parameters.
interface Request { void read(); }
class Upload implements Request { public void read() {} }
class Handler {
    Object state = new Object(); // @state

    void handle(int count, Request request, Upload[] parts) {
        Object own = state;
        Upload part = parts[0];
        request.read();
        //? own -> {state}
        //? part -> {<entry named_entry.Upload>}
        //? read calls {Upload.read}
    }

    public static void main(String[] args) {}
    //? unreachable Handler.main
}
class Driver {
    public static void main(String[] args) { new Handler().handle(1, new Upload(), new Upload[1]); }
}
