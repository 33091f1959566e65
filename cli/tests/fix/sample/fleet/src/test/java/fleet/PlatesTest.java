package fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PlatesTest {
    /** Scanners add these. */
    @Test
    @DisplayName("drops a tab")
    void tidyTab() {
        assertEquals("A1", Plates.tidy("\tA1"));
    }

    @Test
    @DisplayName("drops a space")
    void tidySpace() {
        assertEquals("B2", Plates.tidy("B2 "));
    }

    @Test
    void firstOfOne() {
        assertTrue(Plates.first(new byte[] {1}) > 0);
    }

    @Test
    void firstOfTwo() {
        assertTrue(Plates.first(new byte[] {2}) > 0);
    }

    @Nested
    class Serials {
        @Test
        void countsFromZero() {
            long serial = 0L;
            assertEquals(1L, Plates.next(serial));
        }

        @Test
        void passesTheLargestInt() {
            long serial = 2147483647L;
            assertEquals(2147483648L, Plates.next(serial));
        }
    }
}
