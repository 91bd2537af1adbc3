// Up to JDK 14 each class starts where its superclass ends, so D takes 40 bytes. From 15 it takes 32.

class A {
    long a;
}

class B extends A {
    boolean b;
}

class C extends B {
    int c;
}

class D extends C {
    boolean d;
}
