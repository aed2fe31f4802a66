use crate::{Error, Limits, Mode, Price, Room, Trade, adjust_offer, cross_offer, exchange};

const MAX: i64 = i64::MAX;

/// The limits are in the order of the fields of [`Limits`].
fn cross((n, d): (i32, i32), limits: [i64; 4], mode: Mode) -> Result<Trade, Error> {
    let [max_wheat_send, max_wheat_receive, max_sheep_send, max_sheep_receive] = limits;
    let limits = Limits { max_wheat_send, max_wheat_receive, max_sheep_send, max_sheep_receive };
    exchange(Price { n, d }, limits, mode)
}

fn trade(wheat_received: i64, sheep_sent: i64, wheat_stays: bool) -> Result<Trade, Error> {
    Ok(Trade { wheat_received, sheep_sent, wheat_stays })
}

#[test]
fn the_papers_counterexample_sends_no_sheep() {
    assert_eq!(cross((2, 4), [1, 2, 1, 0], Mode::StrictSend), Err(Error::NoSheepSent));
}

#[test]
fn positive_limits_can_still_send_no_sheep() {
    assert_eq!(cross((2, 4), [1, 2, 1, 1], Mode::StrictSend), Err(Error::NoSheepSent));
}

#[test]
fn underpaying_by_a_third_fails_a_payment_and_cancels_a_normal_trade() {
    assert_eq!(cross((3, 2), [1, 1, 2, 2], Mode::StrictReceive), Err(Error::PriceError));
    assert_eq!(cross((3, 2), [1, 1, 2, 2], Mode::Normal), trade(0, 0, false));
}

#[test]
fn only_a_payment_may_overpay_by_more_than_one_percent() {
    assert_eq!(cross((3, 2), [28, 27, MAX, MAX], Mode::StrictReceive), trade(27, 41, true));
    assert_eq!(cross((3, 2), [28, 27, MAX, MAX], Mode::Normal), trade(0, 0, true));
}

#[test]
fn exactly_one_percent_is_allowed() {
    assert_eq!(cross((100, 99), [1, MAX, MAX, MAX], Mode::Normal), trade(1, 1, false));
    assert_eq!(cross((99, 98), [1, MAX, MAX, MAX], Mode::Normal), trade(0, 0, false));
}

#[test]
fn strict_send_may_pay_for_no_wheat() {
    assert_eq!(cross((3, 1), [5, MAX, 2, MAX], Mode::StrictSend), trade(0, 2, true));
}

#[test]
fn the_largest_inputs_do_not_overflow() {
    assert_eq!(cross((i32::MAX, i32::MAX), [MAX; 4], Mode::Normal), trade(MAX, MAX, false));
}

#[test]
fn input_outside_the_domain_is_rejected() {
    for price in [(0, 1), (1, 0), (i32::MIN, 1), (1, -1)] {
        assert_eq!(cross(price, [1; 4], Mode::Normal), Err(Error::InvalidInput));
    }
    for negative in 0..4 {
        let mut limits = [1; 4];
        limits[negative] = -1;
        assert_eq!(cross((1, 1), limits, Mode::Normal), Err(Error::InvalidInput));
    }
}

#[test]
fn the_offers_that_fail_adjust_to_nothing() {
    assert_eq!(adjust_offer(Price { n: 2, d: 4 }, 1, 0), Ok(0));
    assert_eq!(adjust_offer(Price { n: 2, d: 4 }, 1, 1), Ok(0));
    assert_eq!(adjust_offer(Price { n: 3, d: 2 }, 1, 2), Ok(0));
    assert_eq!(adjust_offer(Price { n: 3, d: 2 }, 28, MAX), Ok(28));
}

#[test]
fn an_offer_that_is_cut_down_to_nothing_is_still_crossed() {
    let (price, room) =
        (Price { n: 2, d: 4 }, Room { seller_sheep: 5, taker_wheat: 2, taker_sheep: 1 });
    assert_eq!(cross_offer(price, 1, room, Mode::StrictSend), Err(Error::NoSheepSent));
    assert_eq!(cross_offer(price, 3, room, Mode::StrictSend), trade(2, 1, false));
}
