package services;

public class Texts_fr extends java.util.ListResourceBundle {
    protected Object[][] getContents() { return new Object[][] {{"other", new Streamed()}}; }
}
