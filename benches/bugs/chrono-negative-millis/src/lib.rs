use chrono::NaiveDateTime;

/// A millisecond timestamp splits into whole seconds and the milliseconds left over.
pub fn property(millis: i64) {
    if let Some(moment) = NaiveDateTime::from_timestamp_millis(millis) {
        assert_eq!(moment.timestamp(), millis.div_euclid(1000));
        assert_eq!(i64::from(moment.timestamp_subsec_millis()), millis.rem_euclid(1000));
    }
}

#[cfg(kani)]
#[kani::proof]
fn check() {
    property(kani::any());
}
