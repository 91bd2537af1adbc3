/** Padding by inheritance. From JDK 15, v moves into the hole behind the header, in front of the padding. */
class Pad {
    long p1, p2, p3, p4, p5, p6, p7;
}

class Val extends Pad {
    volatile int v;
}
