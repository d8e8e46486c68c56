package services;

public class Texts extends java.util.ListResourceBundle {
    protected Object[][] getContents() { return new Object[][] {{"codec", new Streamed()}}; }
}
