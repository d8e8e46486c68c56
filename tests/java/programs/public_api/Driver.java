package public_api;

class Driver {
    public static void main(String[] args) { new Stack().cursor().next(); }
}
