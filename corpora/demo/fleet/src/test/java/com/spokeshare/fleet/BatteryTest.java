package com.spokeshare.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class BatteryTest {
    @Test
    void aLowBatteryReachesTheNextDock() {
        int range = Battery.rangeInKm(10);
        assertEquals(6, range);
    }

    @Test
    void aHalfBatteryLastsAMorning() {
        int range = Battery.rangeInKm(50);
        assertEquals(30, range);
    }

    @Test
    void aNearlyFullBatteryLastsADay() {
        int range = Battery.rangeInKm(90);
        assertEquals(54, range);
    }
}
