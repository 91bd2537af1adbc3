/** Fields that nobody wrote: javac keeps the enclosing instance and each captured variable. */
class Listeners {
    int calls;

    Runnable counting(long step, String label) {
        return new Runnable() {
            @Override
            public void run() {
                calls += step;
                System.out.println(label);
            }
        };
    }
}
