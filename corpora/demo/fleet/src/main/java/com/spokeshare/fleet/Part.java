package com.spokeshare.fleet;

/** The parts that wear out with distance. */
public enum Part {
    BRAKE_PADS,
    CHAIN,
    TYRE
}
