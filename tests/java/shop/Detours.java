package shop;

import java.beans.PropertyChangeSupport;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.Pattern;
import jakarta.servlet.http.*;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.*;

// Input that other code hands back: in its exceptions, through overrides, and out of a handler's result.
@RestController
public class Detours extends Base {
    @Autowired JdbcTemplate jdbc;

    @GetMapping public void badSqlParseError(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); try { Integer.parseInt(in); } catch (NumberFormatException failure) { db.execute(failure.getMessage()); }
    }
    @GetMapping public void goodSqlParseError(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); try { Integer.parseInt("1"); } catch (NumberFormatException failure) { db.execute(failure.getMessage()); }
    }

    @GetMapping public void badSqlErrorOfHelper(HttpServletRequest r) throws Exception {
        try { Text.address(r.getParameter("in")); } catch (URISyntaxException failure) { db.execute("log " + failure); }
    }
    @GetMapping public void goodSqlErrorOfHelper(HttpServletRequest r) throws Exception {
        try { Text.address(r.getParameter("in")); } catch (Refusal failure) { db.execute("log " + failure); }
    }

    @GetMapping public void badSqlErrorCaughtFirst(HttpServletRequest r) throws Exception {
        try { Text.address(r.getParameter("in")); } catch (Exception failure) { db.execute(failure.getMessage()); }
    }
    @GetMapping public void goodSqlErrorCaughtFirst(HttpServletRequest r) throws Exception {
        try { Text.addressOrNull(r.getParameter("in")); } catch (Exception failure) { db.execute(failure.getMessage()); }
    }

    @GetMapping public void badSqlErrorOfPattern(HttpServletRequest r) throws Exception {
        try { Pattern.compile(r.getParameter("in")); } catch (RuntimeException failure) { db.execute(failure.getMessage()); }
    }
    @GetMapping public void goodSqlErrorOfPattern(HttpServletRequest r) throws Exception {
        try { r.getParameter("in").trim(); } catch (RuntimeException failure) { db.execute(failure.getMessage()); }
    }

    @GetMapping public Object badResponseObject(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); return "<p>" + in;
    }
    @GetMapping public Object goodResponseObject(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); return List.of(new User(in, "guest"));
    }

    @GetMapping public CompletableFuture<Object> badResponseFuture(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); return CompletableFuture.completedFuture("<p>" + in);
    }
    @GetMapping public CompletableFuture<Object> goodResponseFuture(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); return CompletableFuture.completedFuture(new User(in, "guest"));
    }

    @GetMapping public Callable<String> badResponseCallable(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); return () -> "<p>" + in;
    }
    @GetMapping public Callable<String> goodResponseCallable(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); return () -> "<p>" + in.length();
    }

    @GetMapping public void badSqlCharField(HttpServletRequest r) throws Exception {
        Initial typed = new Initial(r.getParameter("in")), fixed = new Initial("x"); db.execute("like " + typed.letter());
    }
    @GetMapping public void goodSqlCharField(HttpServletRequest r) throws Exception {
        Initial typed = new Initial(r.getParameter("in")), fixed = new Initial("x"); db.execute("like " + fixed.letter());
    }

    @GetMapping public void badSqlCharsInField(HttpServletRequest r) throws Exception {
        Letters typed = new Letters(), fixed = new Letters(); typed.add(r.getParameter("in")); fixed.add("x"); db.execute(typed.text());
    }
    @GetMapping public void goodSqlCharsInField(HttpServletRequest r) throws Exception {
        Letters typed = new Letters(), fixed = new Letters(); typed.add(r.getParameter("in")); fixed.add("x"); db.execute(fixed.text());
    }

    @GetMapping public void badSqlListener(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); PropertyChangeSupport news = new PropertyChangeSupport(this); news.addPropertyChangeListener(event -> query("set " + event.getNewValue())); news.firePropertyChange("name", "old", in);
    }
    @GetMapping public void goodSqlListener(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); PropertyChangeSupport news = new PropertyChangeSupport(this); news.addPropertyChangeListener(event -> query("set " + event.getNewValue())); news.firePropertyChange("name", "old", "new");
    }

    @GetMapping public void badSqlOwnWriter(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); new Script().write(in);
    }
    @GetMapping public void goodSqlOwnWriter(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); new Script().write("fixed");
    }

    @GetMapping public void badSqlOwnWriterWrapped(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); new PrintWriter(new Script(), true).println(in);
    }
    @GetMapping public void goodSqlOwnWriterWrapped(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); new PrintWriter(new Script(), true).println("fixed");
    }

    @GetMapping public void badSqlOwnReader(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new BufferedReader(new TextReader(in)).readLine());
    }
    @GetMapping public void goodSqlOwnReader(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new BufferedReader(new TextReader("fixed")).readLine());
    }

    @GetMapping public void badSqlOwnStream(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new String(new TextStream(in).readAllBytes()));
    }
    @GetMapping public void goodSqlOwnStream(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new String(new TextStream("fixed").readAllBytes()));
    }

    @GetMapping public void badSqlRowMapper(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(jdbc.query("select", (row, number) -> new User(in, "guest")).get(0).getName());
    }
    @GetMapping public void goodSqlRowMapper(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(jdbc.query("select", (row, number) -> new User(in, "guest")).get(0).getRole());
    }

    @GetMapping public void badReflectionForName(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); Class.forName(in);
    }
    @GetMapping public void goodReflectionForName(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); Class.forName("shop.Keep");
    }

    @GetMapping public void badReflectionMethod(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); Drop.class.getMethod(in, String.class);
    }
    @GetMapping public void goodReflectionMethod(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); Drop.class.getMethod("apply", String.class);
    }

    @GetMapping public void badHeaderCookie(HttpServletRequest r, HttpServletResponse response) throws Exception {
        String in = r.getParameter("in"); response.addCookie(new Cookie("name", in));
    }
    @GetMapping public void goodHeaderCookie(HttpServletRequest r, HttpServletResponse response) throws Exception {
        String in = r.getParameter("in"); response.addCookie(new Cookie("name", URLEncoder.encode(in, "UTF-8")));
    }
}
