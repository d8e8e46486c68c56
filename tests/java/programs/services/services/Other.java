package services;

public class Other implements Unasked {}
