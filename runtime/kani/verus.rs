//! Stands in for what executable code uses of `vstd`, in a crate that does not depend on it.

#![doc(hidden)]
#![allow(non_camel_case_types)]

use std::marker::PhantomData;

pub mod vstd {
    pub use crate::verus::{self as map, self as multiset, self as seq, self as set};
    pub use crate::verus::{
        self as array, self as pervasive, self as prelude, self as slice, self as string,
        self as view,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct int;
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct nat;
pub struct Seq<T>(PhantomData<T>);
pub struct Set<T>(PhantomData<T>);
pub struct Multiset<T>(PhantomData<T>);
pub struct Map<K, V>(PhantomData<(K, V)>);

macro_rules! wrappers {
    ($($name:ident)*) => {$(
        pub struct $name<T>(PhantomData<T>);

        impl<T> $name<T> {
            pub const fn assume_new() -> Self {
                Self(PhantomData)
            }

            pub const fn assume_new_fallback(_: fn() -> T) -> Self {
                Self(PhantomData)
            }
        }

        )*};
}

wrappers!(Ghost Tracked);

impl<T> Clone for Ghost<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ghost<T> {}

pub trait View {
    type V;
}

pub trait DeepView {
    type V;
}

macro_rules! views {
    ($($type:ty)*) => {$(
        impl View for $type {
            type V = Self;
        }

        impl DeepView for $type {
            type V = Self;
        }
    )*};
}

views!(bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T> View for Vec<T> {
    type V = Seq<T>;
}

pub trait Settable<T>: AsMut<[T]> {
    #[track_caller]
    fn set(&mut self, index: usize, value: T) {
        self.as_mut()[index] = value;
    }

    #[track_caller]
    fn set_and_swap(&mut self, index: usize, value: &mut T) {
        std::mem::swap(&mut self.as_mut()[index], value);
    }
}

impl<T> Settable<T> for Vec<T> {}
impl<T> Settable<T> for [T] {}
impl<T, const N: usize> Settable<T> for [T; N] {}

pub trait Characters: AsRef<str> {
    fn unicode_len(&self) -> usize {
        self.as_ref().chars().count()
    }

    #[track_caller]
    fn get_char(&self, index: usize) -> char {
        self.as_ref().chars().nth(index).expect("the index is within the text")
    }

    #[track_caller]
    fn get_ascii(&self, index: usize) -> u8 {
        self.as_ref().as_bytes()[index]
    }
}

impl Characters for str {}

#[track_caller]
pub fn slice_index_get<T>(slice: &[T], index: usize) -> &T {
    &slice[index]
}

#[track_caller]
pub fn array_index_get<T, const N: usize>(array: &[T; N], index: usize) -> &T {
    &array[index]
}

#[track_caller]
pub fn slice_subrange<T>(slice: &[T], start: usize, end: usize) -> &[T] {
    &slice[start..end]
}

pub fn slice_to_vec<T: Copy>(slice: &[T]) -> Vec<T> {
    slice.to_vec()
}

#[track_caller]
pub fn unreached<T>() -> T {
    panic!("`unreached` is reached")
}

#[track_caller]
pub fn runtime_assert(holds: bool) {
    assert!(holds);
}

pub fn print_u64(value: u64) {
    println!("{value}");
}
