package missing_classes;

//! delete Servlet Helper
// A class whose superclass is missing keeps its methods and fields, and passes casts to what it might extend.
interface Service { void serve(); }
abstract class Servlet implements Service { Object config; }
class Helper { static void help() {} }
class Page extends Servlet { public void serve() {} void unused() {} }
class Unrelated { public void serve() {} }
class Main {
    public static void main(String[] args) {
        Helper.help();
        //? unresolved missing-class
        Page page = new Page(); // @page
        Object any = args.length == 0 ? page : new Unrelated();
        Service service = (Service) any;
        //? service -> {page}
        service.serve();
        //? serve calls {Page.serve}
        Servlet servlet = page;
        servlet.serve();
        //? serve calls {Page.serve}
        page.config = new Object(); // @config
        Object config = servlet.config;
        //? config -> {config}
        //? unreachable Page.unused, Unrelated.serve
    }
}
