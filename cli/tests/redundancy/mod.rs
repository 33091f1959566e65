//! Tests of redundancy.
