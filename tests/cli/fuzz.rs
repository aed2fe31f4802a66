//! The fuzz engine, its race with the symbolic one, and shrinking.
