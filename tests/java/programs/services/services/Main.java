package services;

//! jdk
// A service gives its own providers and no others, also inside the JDK, and a bundle is found by its name.
import java.sql.DriverManager;
import java.util.*;
import javax.xml.parsers.SAXParserFactory;

interface Plugin { void run(); default void first() {} }
interface Unasked {}
interface Codec { void encode(); }
class Unlisted implements Plugin { public void run() {} }
class Main {
    static <T> ServiceLoader<T> load(Class<T> service) { return ServiceLoader.load(service); }

    public static void main(String[] args) throws Exception {
        for (Plugin plugin : ServiceLoader.load(Plugin.class)) plugin.run();
        //? run calls {Listed.run}
        ServiceLoader.load(Plugin.class).findFirst().get().first();
        load(Codec.class).stream().map(ServiceLoader.Provider::get).forEach(Codec::encode);
        Object unasked = Unasked.class;
        DriverManager.getDriver("jdbc:services").connect("", null);
        SAXParserFactory.newInstance().newSAXParser();
        //? reachable Plugin.first, Streamed.encode, Database.connect, Parsers.newSAXParser
        //? unreachable Unlisted.run, Other.<init>

        ResourceBundle.getBundle("services.plain").getString("greeting").length();
        //? length calls {String.length}
        ((Codec) ResourceBundle.getBundle("services.Texts", Locale.FRENCH).getObject("codec")).encode();
        //? reachable Texts.getContents, Texts_fr.getContents
        //? unreachable Unread.getContents
    }
}
