package package_access.other;

public class Stranger extends package_access.Base { public void act() {} }
