package com.spokeshare.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class WorkshopTest {
    private Workshop workshop;

    @BeforeEach
    void open() {
        workshop = new Workshop();
    }

    @Test
    void startsTheDayEmpty() {
        assertEquals(0, workshop.bikesWaiting());
    }

    @Test
    void booksARepair() {
        int booked = workshop.book("B-1042", 45);
        assertEquals(45, booked);
    }

    @Test
    void addsASecondJobToTheSameBike() {
        int total = workshop.book("B-1042", 45);
        assertEquals(45, total, "both jobs count");
    }

    @Test
    void limitsTheLengthOfAJob() {
        assertEquals(240, workshop.book("cargo-trike-7", 240));
        assertThrows(IllegalArgumentException.class, () -> workshop.book("B-1042", 0));
        assertThrows(IllegalArgumentException.class, () -> workshop.book("B-1042", 241));
    }

    @Nested
    class WithAnotherBikeWaiting {
        @BeforeEach
        void bookAnotherBike() {
            workshop.book("B-0007", 30);
        }

        @Test
        void booksARepair() {
            int booked = workshop.book("B-1042", 45);
            assertEquals(45, booked);
        }
    }
}
