package services;

import java.sql.*;
import java.util.Properties;

public class Database implements Driver {
    static { try { DriverManager.registerDriver(new Database()); } catch (SQLException e) { throw new Error(e); } }
    public Connection connect(String url, Properties info) { return null; }
    public boolean acceptsURL(String url) { return true; }
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) { return null; }
    public int getMajorVersion() { return 1; }
    public int getMinorVersion() { return 0; }
    public boolean jdbcCompliant() { return false; }
    public java.util.logging.Logger getParentLogger() { return null; }
}
