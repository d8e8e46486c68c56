package shop;

import java.io.*;
import java.net.*;
import java.sql.*;
import java.util.*;
import java.util.function.*;
import org.springframework.stereotype.Service;

// What the vulnerable handlers share with their safe twins.

abstract class Base {
    static Statement db;

    static String parameter(jakarta.servlet.http.HttpServletRequest request) { return request.getParameter("in"); }

    static void query(String sql) {
        try { db.executeQuery(sql); } catch (SQLException failure) { throw new IllegalStateException(); }
    }
}

class Text {
    static String same(String text) { return text; }
    static String deep1(String text) { return deep2(text == null ? deep2("") : text); }
    static String deep2(String text) { return deep3(text == null ? deep3("") : text); }
    static String deep3(String text) { return deep4(text == null ? deep4("") : text); }
    static String deep4(String text) { return same(text); }
    static String repeat(String text, int times) { return times == 0 ? text : repeat(text + ",", times - 1); }
    static String where(String column, String value) { return new StringBuilder(column).append("='").append(value).toString(); }
    static String quote(String text) { return "'" + text.replace("'", "''") + "'"; }
    static <T> List<T> listOf(T item) { List<T> list = new ArrayList<>(); list.add(item); return list; }
    static String apply(Function<String, String> function, String text) { return function.apply(text); }
    static void fill(StringBuilder builder, String text) { builder.append(text); }
    static char upper(char letter) { return Character.toUpperCase(letter); }
    static byte[] bytes(String text) { return text.getBytes(); }
    static byte[] masked(byte[] bytes) { return new byte[] {(byte) (bytes[0] ^ 1)}; }
    static URI address(String text) throws URISyntaxException { return new URI(text); }
    static URI addressOrNull(String text) { try { return new URI(text); } catch (Exception failure) { return null; } }
    public String echo(String text) { return text; }
    public String ignore(String text) { return "fixed"; }
}

class Box<T> {
    T item;
    Box<T> next;
    Box() {}
    Box(T item) { this.item = item; }
    void set(T item) { this.item = item; }
    T get() { return item; }
}

class User {
    public String name, role;
    private Long id;
    User() {}
    User(String name, String role) { this.name = name; this.role = role; }
    public String getName() { return name; }
    public String getRole() { return role; }
    public Long getId() { return id; }
    @Override public String toString() { return "user " + name; }
}

record Pair(String left, String right) {}

enum Order { NAME, PRICE }

interface Filter { String apply(String text); default String twice(String text) { return apply(apply(text)); } }
class Keep implements Filter { public String apply(String text) { return text; } }
class Drop implements Filter { public String apply(String text) { return "none"; } }

abstract class Report { String run(String text) { return "select " + clause(text); } abstract String clause(String text); }
class RawReport extends Report { String clause(String text) { return text; } }
class FixedReport extends Report { String clause(String text) { return "1"; } }

class Names extends ArrayList<String> {}

class Single implements Iterable<String> {
    private final String item;
    Single(String item) { this.item = item; }
    public Iterator<String> iterator() { return List.of(item).iterator(); }
}

class Repeated extends AbstractList<String> {
    private final String item;
    Repeated(String item) { this.item = item; }
    public String get(int index) { return item; }
    public int size() { return 2; }
}

class Complaint extends Exception {
    private final String subject;
    Complaint(String subject) { this.subject = subject; }
    @Override public String getMessage() { return subject; }
}

class Refusal extends RuntimeException { Refusal(String message) { super(message); } }

class Initial {
    private final char letter;
    Initial(String text) { letter = text.charAt(0); }
    char letter() { return letter; }
}

class Letters {
    private final char[] letters = new char[9];
    void add(String text) { letters[0] = text.charAt(0); }
    String text() { return new String(letters); }
}

class Script extends Writer {
    public void write(char[] text, int start, int length) { Base.query(new String(text, start, length)); }
    public void flush() {}
    public void close() {}
}

class TextReader extends Reader {
    private final String text;
    TextReader(String text) { this.text = text; }
    public int read(char[] buffer, int start, int length) { text.getChars(0, 1, buffer, start); return 1; }
    public void close() {}
}

class TextStream extends InputStream {
    private final String text;
    private int position;
    TextStream(String text) { this.text = text; }
    public int read() { return position < text.length() ? text.charAt(position++) : -1; }
}

@Service
class Catalog {
    String search(String term) { return "select * from items where " + Text.where("name", term); }
}
