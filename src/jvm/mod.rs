//! The JVM front end: class files to facts.
