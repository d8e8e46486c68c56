// A program to analyse: one of its two commands comes from the network.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;

public class Server {
    static class Box {
        Object item;

        void set(Object value) { item = value; }
    }

    public static void main(String[] args) throws IOException {
        BufferedReader client = new BufferedReader(new InputStreamReader(new ServerSocket(0).accept().getInputStream()));
        Box fixed = new Box(), asked = new Box();
        fixed.set("uptime");
        asked.set(client.readLine());
        Runtime.getRuntime().exec((String) fixed.item);
        Runtime.getRuntime().exec((String) asked.item);
    }
}
