package shop;

/** An everyday class. HotSpot reorders its fields, and what is left over is padding. */
class Order {
    boolean paid;
    long id;
    String customer;
    int quantity;
    volatile long updated;
    char currency;
}
