import jdk.internal.vm.annotation.Contended;

/** The VM pads these fields apart, but only under -XX:-RestrictContended. */
class Counters {
    @Contended volatile long reads;
    @Contended volatile long writes;
    int id;
}
