//! One report, and its writers.
