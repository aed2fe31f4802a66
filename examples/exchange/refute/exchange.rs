//! Four properties of the exchange, for every price and limit at full width.

use crate::{Error, Limits, Mode, Price, Trade, adjust_offer, exchange, raw_amounts};

/// P1. Stated on the raw amounts, since on the returned ones it would only repeat the guards of
/// the price threshold.
#[refute::obligation]
fn rounding_favours_the_survivor(price: Price, limits: Limits, mode: Mode) {
    assume_domain(price, limits);

    let Ok(raw) = raw_amounts(price, limits, mode) else { return };
    let (wheat_value, sheep_value) = values(price, raw);
    if raw.wheat_stays {
        assert!(sheep_value >= wheat_value, "the offer stays and is underpaid");
    } else {
        assert!(sheep_value <= wheat_value, "the taker stays and overpays");
    }
}

/// P2. The empty trade counts as within 1%.
#[refute::obligation]
fn normal_trade_within_one_percent(price: Price, limits: Limits) {
    assume_domain(price, limits);

    if let Ok(trade) = exchange(price, limits, Mode::Normal) {
        assert!(is_close(price, trade));
    }
}

/// P3. A normal trade is cancelled exactly when it is more than 1% off. A path payment is never
/// changed, and can be more than 1% off only by overpaying.
#[refute::obligation]
fn only_path_payments_exceed_one_percent(price: Price, limits: Limits, mode: Mode) {
    assume_domain(price, limits);

    let Ok(trade) = exchange(price, limits, mode) else { return };
    let raw = raw_amounts(price, limits, mode).expect("the exchange succeeded");
    match mode {
        Mode::Normal if is_close(price, raw) => assert_eq!(trade, raw),
        Mode::Normal => assert_eq!((trade.wheat_received, trade.sheep_sent), (0, 0)),
        Mode::StrictSend | Mode::StrictReceive => {
            assert_eq!(trade, raw);
            assert!(pays_enough(price, trade));
        }
    }
}

/// P4, assuming only what the crossing routine asserts. **This one is false**, in two ways. Each
/// has its own `panic!`, so that `--keep-going` reports an input for each.
#[refute::obligation]
fn exchange_never_fails(price: Price, limits: Limits, mode: Mode) {
    assume_domain(price, limits);
    assume_taker_can_trade(limits);

    match exchange(price, limits, mode) {
        Ok(_) => {}
        Err(Error::NoSheepSent) => panic!("the exchange returned Err(NoSheepSent)"),
        Err(Error::PriceError) => panic!("the exchange returned Err(PriceError)"),
        Err(other) => panic!("the exchange returned Err({other:?})"),
    }
}

/// P4, also assuming what the order book provides: the offer is adjusted and not empty.
#[refute::obligation]
fn adjusted_offer_never_fails(price: Price, limits: Limits, mode: Mode) {
    assume_domain(price, limits);
    assume_taker_can_trade(limits);
    refute::assume!(offer_not_empty: limits.max_wheat_send > 0, "an empty offer leaves the book");
    let adjusted = adjust_offer(price, limits.max_wheat_send, limits.max_sheep_receive);
    refute::assume!(
        offer_adjusted: adjusted == Ok(limits.max_wheat_send),
        "the order book adjusts an offer just before crossing it"
    );

    assert!(exchange(price, limits, mode).is_ok());
}

fn assume_domain(price: Price, limits: Limits) {
    refute::assume!(
        valid_price: price.n > 0 && price.d > 0,
        "offers are validated when made",
        origin = type_invariant
    );
    refute::assume!(
        wheat_limits: limits.max_wheat_send >= 0 && limits.max_wheat_receive >= 0,
        "a balance is never negative"
    );
    refute::assume!(
        sheep_limits: limits.max_sheep_send >= 0 && limits.max_sheep_receive >= 0,
        "a balance is never negative"
    );
}

fn assume_taker_can_trade(limits: Limits) {
    refute::assume!(
        taker_can_trade: limits.max_wheat_receive > 0 && limits.max_sheep_send > 0,
        "the crossing routine asserts this"
    );
}

/// What the wheat and the sheep of a trade are worth, in one unit.
fn values(price: Price, trade: Trade) -> (i128, i128) {
    (
        i128::from(price.n) * i128::from(trade.wheat_received),
        i128::from(price.d) * i128::from(trade.sheep_sent),
    )
}

/// The trade is within 1% of the price, either way.
fn is_close(price: Price, trade: Trade) -> bool {
    let (wheat_value, sheep_value) = values(price, trade);
    100 * (wheat_value - sheep_value).abs() <= wheat_value
}

/// The taker underpays by at most 1%.
fn pays_enough(price: Price, trade: Trade) -> bool {
    let (wheat_value, sheep_value) = values(price, trade);
    100 * (wheat_value - sheep_value) <= wheat_value
}
