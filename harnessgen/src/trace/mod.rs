//! Makes the user's code say what it does as it runs.
