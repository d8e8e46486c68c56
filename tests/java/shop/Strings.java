package shop;

import java.net.*;
import java.util.*;
import java.util.regex.*;
import jakarta.servlet.http.*;
import org.springframework.web.bind.annotation.*;

@RestController
public class Strings extends Base {

    @GetMapping public void badSqlConcatenation(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute("select " + in + "a");
    }
    @GetMapping public void goodSqlConcatenation(HttpServletRequest r) throws Exception {
        db.execute("select " + "fixed".trim() + "a");
    }

    @GetMapping public void badSqlBuilder(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); StringBuilder sql = new StringBuilder("select "), log = new StringBuilder(); sql.append(in); db.execute(sql.toString());
    }
    @GetMapping public void goodSqlBuilder(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); StringBuilder sql = new StringBuilder("select "), log = new StringBuilder(); log.append(in); db.execute(sql.toString());
    }

    @GetMapping public void badSqlBuffer(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new StringBuffer().insert(0, in).reverse().toString());
    }
    @GetMapping public void goodSqlBuffer(HttpServletRequest r) throws Exception {
        db.execute(new StringBuffer().insert(0, "fixed").reverse().toString());
    }

    @GetMapping public void badSqlFormat(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(String.format("select %s", in));
    }
    @GetMapping public void goodSqlFormat(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(String.format("select %s", in.length()));
    }

    @GetMapping public void badSqlSplit(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(in.split(":")[0].toLowerCase().substring(1));
    }
    @GetMapping public void goodSqlSplit(HttpServletRequest r) throws Exception {
        db.execute("a:b".split(":")[0].toLowerCase().substring(1));
    }

    @GetMapping public void badSqlJoin(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(String.join(",", Arrays.asList("a", in)));
    }
    @GetMapping public void goodSqlJoin(HttpServletRequest r) throws Exception {
        db.execute(String.join(",", Arrays.asList("a", "fixed")));
    }

    @GetMapping public void badSqlJoiner(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); StringJoiner joiner = new StringJoiner(","); joiner.add(in); db.execute(joiner.toString());
    }
    @GetMapping public void goodSqlJoiner(HttpServletRequest r) throws Exception {
        StringJoiner joiner = new StringJoiner(","); joiner.add("fixed"); db.execute(joiner.toString());
    }

    @GetMapping public void badSqlBase64(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new String(Base64.getDecoder().decode(in.getBytes())));
    }
    @GetMapping public void goodSqlBase64(HttpServletRequest r) throws Exception {
        db.execute(new String(Base64.getDecoder().decode("AAAA".getBytes())));
    }

    @GetMapping public void badSqlMatcher(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); Matcher found = Pattern.compile("(.*)").matcher(in); found.find(); db.execute(found.group(1));
    }
    @GetMapping public void goodSqlMatcher(HttpServletRequest r) throws Exception {
        Matcher found = Pattern.compile("(.*)").matcher("fixed"); found.find(); db.execute(found.group(1));
    }

    @GetMapping public void badSqlCharacters(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); StringBuilder copy = new StringBuilder(); for (char c : in.toCharArray()) copy.append(Text.upper(c)); db.execute("" + copy);
    }
    @GetMapping public void goodSqlCharacters(HttpServletRequest r) throws Exception {
        StringBuilder copy = new StringBuilder(); for (char c : "fixed".toCharArray()) copy.append(Text.upper(c)); db.execute("" + copy);
    }

    @GetMapping public void badSqlCharArray(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); char[] from = in.toCharArray(), to = new char[9]; System.arraycopy(from, 0, to, 0, 9); db.execute(new String(to));
    }
    @GetMapping public void goodSqlCharArray(HttpServletRequest r) throws Exception {
        char[] from = "fixed".toCharArray(), to = new char[9]; System.arraycopy(from, 0, to, 0, 9); db.execute(new String(to));
    }

    @GetMapping public void badSqlToString(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute("select " + new User(in, "guest"));
    }
    @GetMapping public void goodSqlToString(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute("select " + new User("guest", in));
    }

    @GetMapping public void badSqlRecordText(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(new Pair(in, "b").toString());
    }
    @GetMapping public void goodSqlRecordText(HttpServletRequest r) throws Exception {
        db.execute(new Pair("fixed", "b").toString());
    }

    @GetMapping public void badSqlHelper(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.same(in)); Text.same(in);
    }
    @GetMapping public void goodSqlHelper(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.same("fixed")); Text.same(in);
    }

    @GetMapping public void badSqlDeepHelper(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.deep1(in)); Text.deep1(in);
    }
    @GetMapping public void goodSqlDeepHelper(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.deep1("fixed")); Text.deep1(in);
    }

    @GetMapping public void badSqlRecursion(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.repeat(in, 3)); Text.repeat(in, 2);
    }
    @GetMapping public void goodSqlRecursion(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.repeat("fixed", 3)); Text.repeat(in, 2);
    }

    @GetMapping public void badSqlHelperBuilder(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.where("name", in)); Text.where("log", in);
    }
    @GetMapping public void goodSqlHelperBuilder(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); db.execute(Text.where("name", "fixed")); Text.where("log", in);
    }

    @GetMapping public void badSqlSharedSink(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); query("select " + in);
    }
    @GetMapping public void goodSqlSharedSink(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); query("select " + in.isEmpty());
    }

    @GetMapping public void badSqlOverwritten(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); String value = "a"; value = in; query(value);
    }
    @GetMapping public void goodSqlOverwritten(HttpServletRequest r) throws Exception {
        String in = r.getParameter("in"); String value = in; value = "a"; query(value);
    }

    @GetMapping public void badSqlOnlyHelpersFirst(HttpServletRequest r) throws Exception {
        query("select " + parameter(r));
    }
    @GetMapping public void goodSqlOnlyHelpersFirst(HttpServletRequest r) throws Exception {
        query("select " + Text.quote(parameter(r)));
    }

    @GetMapping public void badSqlOnlyHelpersSecond(HttpServletRequest r) throws Exception {
        query("select " + parameter(r));
    }
    @GetMapping public void goodSqlOnlyHelpersSecond(HttpServletRequest r) throws Exception {
        query("select " + Text.quote(parameter(r)));
    }

    @GetMapping public void badSqlJoinedCharacters(HttpServletRequest r) throws Exception {
        String sql = ""; for (char letter : r.getParameter("in").toCharArray()) sql += letter; db.execute(sql);
    }
    @GetMapping public void goodSqlJoinedCharacters(HttpServletRequest r) throws Exception {
        String sql = ""; for (char letter : "x".toCharArray()) sql += letter; db.execute(sql);
    }

    @GetMapping public void badSqlMaskedBytes(HttpServletRequest r) throws Exception {
        db.execute(Base64.getEncoder().encodeToString(Text.masked(Text.bytes(r.getParameter("in")))));
    }
    @GetMapping public void goodSqlMaskedBytes(HttpServletRequest r) throws Exception {
        db.execute(Base64.getEncoder().encodeToString(Text.masked(Text.bytes("x"))));
    }

    @GetMapping public void badSqlBytesOfString(HttpServletRequest r) throws Exception {
        db.execute(new String(Text.masked(Text.bytes(r.getParameter("in")))));
    }
    @GetMapping public void goodSqlBytesOfString(HttpServletRequest r) throws Exception {
        new String(Text.masked(Text.bytes(r.getParameter("in")))); db.execute(new String("x".getBytes()));
    }

    @GetMapping public void badSqlMatcherReset(HttpServletRequest r) throws Exception {
        Matcher matcher = Pattern.compile(".*").matcher(""); matcher.reset(r.getParameter("in")); db.execute(matcher.group());
    }
    @GetMapping public void goodSqlMatcherReset(HttpServletRequest r) throws Exception {
        Matcher matcher = Pattern.compile(".*").matcher(""); matcher.reset("x"); db.execute(matcher.group());
    }
}
