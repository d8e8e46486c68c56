package services;

import javax.xml.parsers.*;

public class Parsers extends SAXParserFactory {
    public SAXParser newSAXParser() { return null; }
    public void setFeature(String name, boolean value) {}
    public boolean getFeature(String name) { return false; }
}
