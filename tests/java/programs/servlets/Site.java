package servlets;

import jakarta.servlet.*;
import jakarta.servlet.http.*;

//! stubs
// A container calls servlets, filters and listeners, with requests that answer calls.
class Cart { void total() {} public String getName() { return null; } }
class Shop extends HttpServlet {
    Object pool;

    public void init() { pool = new Object(); } // @pool

    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        Object opened = pool;
        //? opened -> {pool}
        String name = request.getParameter("name");
        //? name -> {<entry java.lang.String>}
        String first = request.getParameterValues("tags")[0];
        //? first -> {<entry java.lang.String>}
        Cart cart = new Cart();
        cart.getName();
        request.getCookies()[0].getName().hashCode();
        //? getName calls {Cookie.getName}
        request.getSession().setAttribute("cart", cart);
    }

    public void export() {}
    //? unreachable Shop.export
}
class checkout_jsp extends org.apache.jasper.runtime.HttpJspBase {
    public void _jspService(HttpServletRequest request, HttpServletResponse response) {
        ((Cart) request.getSession().getAttribute("cart")).total();
        //? total calls {Cart.total}
    }
}
@javax.servlet.annotation.WebServlet("/old")
class Old extends javax.servlet.http.HttpServlet {
    protected void doPost(javax.servlet.http.HttpServletRequest request) {}
}
class Audit implements Filter {
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain) {
        String user = ((HttpServletRequest) request).getParameterValues("user")[0];
        //? user -> {<entry java.lang.String>}
        ((Cookie) request.getAttribute("cookie")).getName();
        //? getName calls {Cookie.getName}
    }
}
class Startup implements ServletContextListener {
    public void contextInitialized(java.util.EventObject event) {}
    public void reload() {}
    //? reachable Old.doPost, Audit.doFilter, Startup.contextInitialized
    //? unreachable Startup.reload
}
// Only web.xml says that this is a servlet.
class Legacy extends vendor.PageServlet {
    protected void render() {}
    private void helper() {}
    //? reachable Legacy.render
    //? unreachable Legacy.helper
}
class NoServlet {
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
    //? unreachable NoServlet.doGet
}
class Driver implements HttpServletRequest, HttpSession {
    Object kept;

    public String getParameter(String name) { return name; }
    public String[] getParameterValues(String name) { return new String[] {name}; }
    public Object getAttribute(String name) { return kept; }
    public void setAttribute(String name, Object value) { kept = value; }
    public Cookie[] getCookies() { return new Cookie[] {new Cookie()}; }
    public HttpSession getSession() { return this; }

    public static void main(String[] args) {
        Driver request = new Driver();
        Shop shop = new Shop();
        shop.init();
        shop.doGet(request, null);
        new checkout_jsp()._jspService(request, null);
        new Legacy().render();
    }
}
