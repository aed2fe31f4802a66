//! Small changes to a function, of which a strong property rejects each.
