//! A function lifted out of its module, with the items that it needs.
