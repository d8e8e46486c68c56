package services;

public class Unread extends java.util.ListResourceBundle {
    protected Object[][] getContents() { return new Object[][] {{"other", new Streamed()}}; }
}
