package library;

public class Trolley {
    private int books;

    public void load(int count) {
        if (count <= 0) throw new IllegalArgumentException("count");
        books += count;
    }

    public int books() {
        return books;
    }
}
