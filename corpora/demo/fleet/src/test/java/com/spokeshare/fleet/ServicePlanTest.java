package com.spokeshare.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ServicePlanTest {
    @ParameterizedTest
    @EnumSource
    void everyPartOutlastsAnInspection(Part part) {
        assertTrue(ServicePlan.lifeInKm(part) > 500);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 500",
        "120, 380",
        "499, 1",
        "1750, 250",
        "120, 380",
    })
    void countsDownToTheNextInspection(int odometerKm, int remainingKm) {
        assertEquals(remainingKm, ServicePlan.kmToInspection(odometerKm));
    }

    @Test
    void refusesANegativeReading() {
        assertThrows(IllegalArgumentException.class, () -> ServicePlan.kmToInspection(-1));
    }
}
