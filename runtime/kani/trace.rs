//! What a traced build calls.
