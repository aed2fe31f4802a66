//! How to make the standard library's types, which rustdoc does not describe.

use crate::Code;
use crate::api::{Substitution, Ty};
use crate::recipe::shape::Gives;

/// A type, then one way to make it. `$name: Type$` is a part, `@path@` is below `std`, and a final
/// `?`, `!` or `~` marks an `Option`, a `Result` or the error of one. Rows for one type are alternatives, and the first
/// type that matches is used.
const ROWS: &[(&str, &str)] = &[
    ("option::Option<T>", "None"),
    ("option::Option<T>", "Some($value: T$)"),
    ("result::Result<T, convert::Infallible>", "Ok($value: T$)"),
    ("result::Result<T, E>", "Ok($value: T$)"),
    ("result::Result<T, E>", "Err($error: E$)"),
    ("boxed::Box<str>", "Box::<str>::from($text: string::String$)"),
    ("boxed::Box<[T]>", "Vec::into_boxed_slice($items: vec::Vec<T>$)"),
    ("boxed::Box<T>", "Box::new($value: T$)"),
    ("rc::Rc<str>", "@rc::Rc@::<str>::from($text: string::String$)"),
    ("rc::Rc<[T]>", "@rc::Rc@::<[_]>::from($items: vec::Vec<T>$)"),
    ("rc::Rc<T>", "@rc::Rc@::new($value: T$)"),
    ("sync::Arc<str>", "@sync::Arc@::<str>::from($text: string::String$)"),
    ("sync::Arc<[T]>", "@sync::Arc@::<[_]>::from($items: vec::Vec<T>$)"),
    ("sync::Arc<T>", "@sync::Arc@::new($value: T$)"),
    ("pin::Pin<boxed::Box<T>>", "Box::pin($value: T$)"),
    ("cell::Cell<T>", "@cell::Cell@::new($value: T$)"),
    ("cell::RefCell<T>", "@cell::RefCell@::new($value: T$)"),
    ("sync::Mutex<T>", "@sync::Mutex@::new($value: T$)"),
    ("sync::RwLock<T>", "@sync::RwLock@::new($value: T$)"),
    ("mem::ManuallyDrop<T>", "@mem::ManuallyDrop@::new($value: T$)"),
    ("borrow::Cow<str>", "@borrow::Cow@::<str>::Owned($text: string::String$)"),
    ("borrow::Cow<str>", "@borrow::Cow@::Borrowed($text: &str$)"),
    ("borrow::Cow<[T]>", "@borrow::Cow@::<[_]>::Owned($items: vec::Vec<T>$)"),
    ("borrow::Cow<[T]>", "@borrow::Cow@::<[_]>::Borrowed($items: &[T]$)"),
    ("borrow::Cow<T>", "@borrow::Cow@::Owned($value: T$)"),
    ("borrow::Cow<T>", "@borrow::Cow@::Borrowed($value: &T$)"),
    ("collections::VecDeque<T>", "@collections::VecDeque@::from($items: vec::Vec<T>$)"),
    ("collections::BinaryHeap<T>", "@collections::BinaryHeap@::from($keys: vec::Vec<T>$)"),
    (
        "collections::LinkedList<T>",
        "$items: vec::Vec<T>$.into_iter().collect::<@collections::LinkedList@<_>>()",
    ),
    (
        "collections::BTreeSet<T>",
        "$keys: vec::Vec<T>$.into_iter().collect::<@collections::BTreeSet@<_>>()",
    ),
    (
        "collections::BTreeMap<K, V>",
        "$entries: vec::Vec<(K, V)>$.into_iter().collect::<@collections::BTreeMap@<_, _>>()",
    ),
    (
        "collections::HashSet<T>",
        "$keys: vec::Vec<T>$.into_iter().collect::<@collections::HashSet@<_, _>>()",
    ),
    (
        "collections::HashMap<K, V>",
        "$entries: vec::Vec<(K, V)>$.into_iter().collect::<@collections::HashMap@<_, _, _>>()",
    ),
    ("vec::IntoIter<T>", "$items: vec::Vec<T>$.into_iter()"),
    ("slice::Iter<T>", "<[_]>::iter($items: &[T]$)"),
    ("str::Chars", "$text: &str$.chars()"),
    ("ops::Range<T>", "$start: T$..$end: T$"),
    ("ops::RangeInclusive<T>", "$start: T$..=$end: T$"),
    ("ops::RangeFrom<T>", "$start: T$.."),
    ("ops::RangeTo<T>", "..$end: T$"),
    ("ops::RangeToInclusive<T>", "..=$end: T$"),
    ("ops::RangeFull", ".."),
    ("ops::Bound<T>", "@ops::Bound@::Unbounded"),
    ("ops::Bound<T>", "@ops::Bound@::Included($value: T$)"),
    ("ops::Bound<T>", "@ops::Bound@::Excluded($value: T$)"),
    ("num::NonZero<T>", "@num::NonZero@::new($value: T$)?"),
    ("num::Wrapping<T>", "@num::Wrapping@($value: T$)"),
    ("num::Saturating<T>", "@num::Saturating@($value: T$)"),
    ("panic::AssertUnwindSafe<T>", "@panic::AssertUnwindSafe@($value: T$)"),
    ("cmp::Reverse<T>", "@cmp::Reverse@($value: T$)"),
    ("cmp::Ordering", "@cmp::Ordering@::Equal"),
    ("cmp::Ordering", "@cmp::Ordering@::Less"),
    ("cmp::Ordering", "@cmp::Ordering@::Greater"),
    ("marker::PhantomData", "@marker::PhantomData@"),
    ("fmt::Error", "@fmt::Error@"),
    ("num::ParseIntError", "$text: &str$.parse::<i8>()~"),
    ("num::ParseFloatError", "$text: &str$.parse::<f32>()~"),
    ("num::TryFromIntError", "<u8 as @convert::TryFrom@<i8>>::try_from(-1)~"),
    ("str::Utf8Error", "std::str::from_utf8($bytes: &[u8]$)~"),
    ("string::FromUtf8Error", "String::from_utf8($bytes: vec::Vec<u8>$)~"),
    ("io::ErrorKind", "@io::ErrorKind@::Other"),
    ("io::SeekFrom", "@io::SeekFrom@::Start($offset: u64$)"),
    ("io::SeekFrom", "@io::SeekFrom@::End($offset: i64$)"),
    ("io::SeekFrom", "@io::SeekFrom@::Current($offset: i64$)"),
    ("pin::Pin<T>", "@pin::Pin@::new($pointer: T$)"),
    ("mem::MaybeUninit<T>", "@mem::MaybeUninit@::uninit()"),
    ("mem::MaybeUninit<T>", "@mem::MaybeUninit@::new($value: T$)"),
    (
        "time::Duration",
        "@time::Duration@::new($seconds: u64$, $nanoseconds: u32 = 0..=999_999_999$)",
    ),
    ("time::SystemTime", "@time::UNIX_EPOCH@.checked_add($since: time::Duration$)?"),
    ("time::SystemTime", "@time::UNIX_EPOCH@.checked_sub($before: time::Duration$)?"),
    ("net::Ipv4Addr", "@net::Ipv4Addr@::from_bits($bits: u32$)"),
    ("net::Ipv6Addr", "@net::Ipv6Addr@::from_bits($bits: u128$)"),
    ("net::IpAddr", "@net::IpAddr@::V4($address: net::Ipv4Addr$)"),
    ("net::IpAddr", "@net::IpAddr@::V6($address: net::Ipv6Addr$)"),
    ("net::SocketAddrV4", "@net::SocketAddrV4@::new($address: net::Ipv4Addr$, $port: u16$)"),
    (
        "net::SocketAddrV6",
        "@net::SocketAddrV6@::new($address: net::Ipv6Addr$, $port: u16$, $flow: u32$, $scope: u32$)",
    ),
    ("net::SocketAddr", "@net::SocketAddr@::V4($address: net::SocketAddrV4$)"),
    ("net::SocketAddr", "@net::SocketAddr@::V6($address: net::SocketAddrV6$)"),
    ("&path::Path", "@path::Path@::new($text: &str$)"),
    ("path::PathBuf", "@path::PathBuf@::from($text: string::String$)"),
    ("&ffi::OsStr", "@ffi::OsStr@::new($text: &str$)"),
    ("ffi::OsString", "@ffi::OsString@::from($text: string::String$)"),
    ("&ffi::CStr", "@ffi::CStr@::from_bytes_until_nul($bytes: &[u8]$)!"),
    ("ffi::CString", "@ffi::CString@::new($bytes: &[u8]$)!"),
    ("io::Cursor<T>", "@io::Cursor@::new($inner: T$)"),
    ("io::Error", "@io::Error@::from(@io::ErrorKind@::Other)"),
    ("hash::DefaultHasher", "@hash::DefaultHasher@::new()"),
    ("hash::RandomState", "@hash::RandomState@::new()"),
    ("sync::atomic::AtomicBool", "@sync::atomic::AtomicBool@::new($value: bool$)"),
    ("sync::atomic::AtomicU32", "@sync::atomic::AtomicU32@::new($value: u32$)"),
    ("sync::atomic::AtomicU64", "@sync::atomic::AtomicU64@::new($value: u64$)"),
    ("sync::atomic::AtomicUsize", "@sync::atomic::AtomicUsize@::new($value: usize$)"),
];

/// What the rows for a type leave out, if the limit on lengths does not already say so.
const LIMITS: &[(&str, &str)] = &[
    ("rc::Rc", "an `Rc` has one owner"),
    ("sync::Arc", "an `Arc` has one owner"),
    ("cell::Cell", "no two references lead to one `Cell`"),
    ("sync::atomic::Atomic", "no two references lead to one atomic"),
    ("cell::RefCell", "a `RefCell` is not borrowed"),
    ("sync::Mutex", "a `Mutex` is neither locked nor poisoned"),
    ("sync::RwLock", "an `RwLock` is neither locked nor poisoned"),
    ("io::Cursor", "a `Cursor` is at its start"),
    ("io::Error", "an I/O error is of kind `Other`"),
    ("hash::DefaultHasher", "a hasher is new"),
    ("mem::MaybeUninit", "a `MaybeUninit` is wholly initialised or not at all"),
    ("ops::RangeInclusive", "an inclusive range has not been iterated to its end"),
];

pub struct Row {
    pub code: Code,
    pub parts: Vec<RowPart>,
    pub gives: Gives,
}

pub struct RowPart {
    pub name: &'static str,
    pub ty: Ty,
    pub range: Option<(&'static str, &'static str)>,
}

/// Empty if the type is not known.
pub fn rows(ty: &Ty) -> Vec<Row> {
    let matching = |(pattern, _): &(&'static str, _)| {
        let mut with = Substitution::new();
        parse(pattern).unify(ty, &mut with).then_some((*pattern, with))
    };
    let Some((pattern, with)) = ROWS.iter().find_map(matching) else { return Vec::new() };
    ROWS.iter().filter(|(each, _)| *each == pattern).map(|(_, text)| row(text, &with)).collect()
}

/// One with a hasher of its own has no `new`.
pub fn collection(ty: &Ty) -> Option<Code> {
    let (path, arguments) = ty.in_std().filter(|(path, _)| path.starts_with("collections::"))?;
    (arguments.len() == 1 + usize::from(path.ends_with("Map")))
        .then(|| Code::path(&format!("std::{path}")))
}

pub fn limit(ty: &Ty) -> Option<&'static str> {
    let (path, _) = ty.in_std()?;
    LIMITS.iter().find(|(each, _)| path.starts_with(each)).map(|(_, limit)| *limit)
}

fn row(text: &'static str, with: &Substitution) -> Row {
    let gives = match text.chars().last() {
        Some('?') => Gives::Option,
        Some('!') => Gives::Result,
        Some('~') => Gives::Error,
        _ => Gives::Value,
    };
    let (mut pieces, mut parts) = (Vec::new(), Vec::new());
    for (index, piece) in text.trim_end_matches(['?', '!', '~']).split('$').enumerate() {
        if let Some((name, ty)) = piece.split_once(": ").filter(|_| index % 2 == 1) {
            let (ty, range) = ty.split_once(" = ").unwrap_or((ty, ""));
            pieces.push(Code::hole(parts.len()));
            parts.push(RowPart {
                name,
                ty: parse(ty).substitute(with),
                range: range.split_once("..="),
            });
        } else {
            let path = |(index, text)| {
                if index % 2 == 1 { Code::path(&format!("std::{text}")) } else { Code::new(text) }
            };
            pieces.extend(piece.split('@').enumerate().map(path));
        }
    }
    Row { code: Code::joined(pieces, ""), parts, gives }
}

/// A type as these tables write it: a capital letter is a parameter, and a path is below `std`.
pub fn parse(text: &str) -> Ty {
    if let Some(to) = text.strip_prefix("&mut ") {
        return Ty::Reference { is_mutable: true, is_static: false, to: parse(to).into() };
    } else if let Some(to) = text.strip_prefix('&') {
        return parse(to).shared();
    } else if let Some(item) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return Ty::Slice(parse(item).into());
    } else if let Some(parts) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return Ty::Tuple(parse_list(parts));
    }
    match text.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        Some((path, arguments)) => Ty::std(path, parse_list(arguments)),
        None if text.contains("::") => Ty::std(text, []),
        None if text.len() == 1 => Ty::Parameter(text.to_owned()),
        None => Ty::primitive(text),
    }
}

fn parse_list(text: &str) -> Vec<Ty> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from("<(".contains(c)) - i32::from(">)".contains(c));
        c == ',' && depth == 0
    };
    text.split(is_separator).map(|item| parse(item.trim())).collect()
}
