package package_access.other;

public class Beneath extends package_access.Base.Widening { public void act() {} }
