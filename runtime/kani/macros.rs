//! The facade's declarative macros.

/// Reports whether some input gets here, with the condition true if there is one.
#[macro_export]
macro_rules! cover {
    () => {
        $crate::cover!(true, "this line is reached")
    };
    ($condition:expr $(,)?) => {
        $crate::cover!($condition, ::core::stringify!($condition))
    };
    ($condition:expr, $message:expr $(,)?) => {{
        // The place keeps apart covers with the same text. The hook's arguments are constants, so
        // that the engine can list covers that it never reaches.
        const LABEL: &str = ::core::concat!(
            $message,
            "\0",
            ::core::file!(),
            ":",
            ::core::line!(),
            ":",
            ::core::column!()
        );
        $crate::internal::__refute_cover(
            $condition,
            const { LABEL.as_ptr() },
            const { LABEL.len() },
        )
    }};
}

/// Leaves out the inputs for which a condition is false, and says why:
/// `assume!([name:] condition [, "reason"] [, origin = type_invariant])`.
#[macro_export]
macro_rules! assume {
    (@ $name:expr, $condition:expr $(, $reason:literal)? $(, origin = $origin:ident)? $(,)?) => {{
        $(const _: $crate::internal::AssumptionOrigin = $crate::internal::AssumptionOrigin::$origin;)?
        // `src/assumptions.rs` reads this label.
        const LABEL: &str = ::core::concat!(
            $name, "\0", $(::core::stringify!($origin),)? "\0", ::core::stringify!($condition), "\0", $($reason)?
        );
        $crate::internal::__refute_assume_labelled($crate::review::assumed($condition), const { LABEL.as_ptr() }, const { LABEL.len() })
    }};
    ($name:ident: $($rest:tt)+) => {
        $crate::assume!(@ ::core::stringify!($name), $($rest)+)
    };
    ($($rest:tt)+) => {
        $crate::assume!(@ "", $($rest)+)
    };
}

/// `implies!(premise => conclusion)`. The conclusion is evaluated only if the premise holds.
#[macro_export]
macro_rules! implies {
    ($premise:expr => $conclusion:expr) => {
        !($premise) || ($conclusion)
    };
}

/// `forall!(|i in (low, high)| condition)`, for `low <= i < high`.
#[macro_export]
macro_rules! forall {
    ($($quantified:tt)*) => {
        !$crate::__some_index_gives!(false, $($quantified)*)
    };
}

/// `exists!(|i in (low, high)| condition)`, for `low <= i < high`.
#[macro_export]
macro_rules! exists {
    ($($quantified:tt)*) => {
        $crate::__some_index_gives!(true, $($quantified)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __some_index_gives {
    ($wanted:literal, |$index:ident in ($low:expr, $high:expr)| $condition:expr) => {
        $crate::internal::some_index_gives::<usize>($wanted, $low, $high, |$index| $condition)
    };
    ($wanted:literal, |$index:ident : $type:tt in ($low:expr, $high:expr)| $condition:expr) => {
        $crate::internal::some_index_gives::<$type>($wanted, $low, $high, |$index| $condition)
    };
    ($wanted:literal, |$index:ident $(: $type:ty)?| $condition:expr) => {
        $crate::internal::unbounded_quantifier(|$index $(: $type)?| $condition)
    };
}

/// `stub_set!(name, stub(target, replacement), use_stub_set(other), ..)`, for `#[use_stub_set(name)]`.
#[macro_export]
macro_rules! stub_set {
    ($visibility:vis $name:ident $(, $attribute:ident $arguments:tt)* $(,)?) => {
        $visibility mod $name {
            macro_rules! apply {
                ($harness:item) => {
                    $(#[::kani::$attribute $arguments])*
                    $harness
                };
            }
            pub(crate) use apply;
        }
    };
}

/// The function that the engine and a native run start from, and the record that says it exists.
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($symbol:literal, $section:literal, $record:literal, $length:literal, $body:block) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            fn __refute_entry() {
                $crate::review::begin();
                $body
            }
            #[used]
            #[unsafe(link_section = "refute_harnesses")]
            static __REFUTE_HARNESS: $crate::internal::Harness =
                $crate::internal::Harness { symbol: $symbol, entry: __refute_entry };
            #[used]
            #[unsafe(link_section = $section)]
            static __REFUTE_RECORD: [u8; $length] = *$record;
        };
    };
}
