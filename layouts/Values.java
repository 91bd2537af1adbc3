// Needs --jdk 28 --enable-preview.
value record Point(int x, int y) {}

record Line(Point from, Integer weight) {}

class Order {
    Integer quantity;
    Long id;
    Point at;
}
