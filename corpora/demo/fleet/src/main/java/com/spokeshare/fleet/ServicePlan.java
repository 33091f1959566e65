package com.spokeshare.fleet;

/** When a bike is due in the workshop. */
public final class ServicePlan {
    private static final int INSPECTION_KM = 500;

    private ServicePlan() {}

    public static int lifeInKm(Part part) {
        return switch (part) {
            case BRAKE_PADS -> 1_500;
            case CHAIN -> 3_000;
            case TYRE -> 4_000;
        };
    }

    public static int kmToInspection(int odometerKm) {
        if (odometerKm < 0) {
            throw new IllegalArgumentException("an odometer never runs backwards");
        }
        return INSPECTION_KM - odometerKm % INSPECTION_KM;
    }
}
