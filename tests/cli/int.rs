//! `refute::Int`
