/** 48 bytes of padding look safe, but head and tail share a 64-byte line in one placement of eight. */
class Ring {
    volatile long head;
    long p1, p2, p3, p4, p5, p6;
    volatile long tail;
}
