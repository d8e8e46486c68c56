package services;

public class Listed implements Plugin { public void run() {} }
