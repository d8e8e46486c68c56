package services;

public class Streamed implements Codec { public void encode() {} }
