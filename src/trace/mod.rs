//! A witness's run through the user's code.
