//! `report`, and the formats for CI.
