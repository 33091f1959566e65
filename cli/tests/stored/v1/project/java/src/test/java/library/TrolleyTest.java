package library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TrolleyTest {
    @Test
    void loads() {
        Trolley trolley = new Trolley();
        trolley.load(4);
        assertEquals(4, trolley.books());
    }

    @Test
    void loadsTwice() {
        Trolley trolley = new Trolley();
        trolley.load(4);
        assertEquals(4, trolley.books());
        trolley.load(6);
        assertEquals(10, trolley.books());
    }

    @Test
    void startsEmpty() {
        assertEquals(0, new Trolley().books());
    }

    @Test
    void startsWithNothing() {
        assertEquals(0, new Trolley().books(), "empty");
    }
}
