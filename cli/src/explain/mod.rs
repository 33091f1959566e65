//! `testaudit explain`: a rule, an entry point, a test or a pair of tests.
