package com.spokeshare.fleet;

import java.util.LinkedHashMap;
import java.util.Map;

/** One day's repairs. */
public class Workshop {
    private static final int LONGEST_JOB_MINUTES = 240;

    private final Map<String, Integer> minutesByBike = new LinkedHashMap<>();

    /** Books a repair, and gives the minutes now booked for that bike. */
    public int book(String bikeId, int minutes) {
        if (minutes < 1 || minutes > LONGEST_JOB_MINUTES) {
            throw new IllegalArgumentException("a job takes 1 to 240 minutes");
        }
        return minutesByBike.merge(bikeId, minutes, Integer::sum);
    }

    public int bikesWaiting() {
        return minutesByBike.size();
    }
}
