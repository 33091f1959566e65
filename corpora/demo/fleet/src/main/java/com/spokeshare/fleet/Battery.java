package com.spokeshare.fleet;

/** The battery of an electric bike. */
public final class Battery {
    private static final int FULL_RANGE_KM = 60;

    private Battery() {}

    public static int rangeInKm(int chargePercent) {
        if (chargePercent < 0 || chargePercent > 100) {
            throw new IllegalArgumentException("charge out of range: " + chargePercent);
        }
        return FULL_RANGE_KM * chargePercent / 100;
    }
}
