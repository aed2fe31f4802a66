//! The step of Stellar's order book that crosses one offer.
//!
//! A resting offer sells *wheat* for *sheep* at a fixed [`Price`], and a taker pays sheep. Amounts
//! are whole numbers, so most trades have to be rounded. [`exchange`] decides how much of each asset
//! moves and which side stays in the book, and rounds in favour of the side that stays.

use std::fmt;

mod book;
#[cfg(test)]
mod tests;

pub use book::{Room, cross_offer};

/// `n / d` sheep for one wheat. The fraction need not be reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    pub n: i32,
    pub d: i32,
}

/// The most that each side will give and accept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most wheat that the offer gives.
    pub max_wheat_send: i64,
    /// The most wheat that the taker accepts.
    pub max_wheat_receive: i64,
    /// The most sheep that the taker gives.
    pub max_sheep_send: i64,
    /// The most sheep that the offer accepts.
    pub max_sheep_receive: i64,
}

/// What kind of operation the taker is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Another offer.
    Normal,
    /// A path payment that must send an exact amount.
    StrictSend,
    /// A path payment that must deliver an exact amount.
    StrictReceive,
}

/// What changes hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trade {
    pub wheat_received: i64,
    pub sheep_sent: i64,
    /// Whether the resting offer is the larger side, and so stays in the book.
    pub wheat_stays: bool,
}

/// Why no trade was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    InvalidInput,
    Overflow,
    WheatOutOfBounds,
    SheepOutOfBounds,
    FavoredSheep,
    FavoredWheat,
    PriceError,
    NoSheepSent,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InvalidInput => "the price is not positive, or a limit is negative",
            Self::Overflow => "an amount does not fit in 64 bits",
            Self::WheatOutOfBounds => "the wheat exceeds a limit",
            Self::SheepOutOfBounds => "the sheep exceed a limit",
            Self::FavoredSheep => "rounding favoured the taker, though the offer stays",
            Self::FavoredWheat => "rounding favoured the offer, though it does not stay",
            Self::PriceError => "the offer would be underpaid by more than 1%",
            Self::NoSheepSent => "a strict-send payment would send nothing",
        })
    }
}

impl std::error::Error for Error {}

/// Crosses one offer.
///
/// In [`Mode::Normal`], a trade that rounding takes more than 1% away from the price becomes the
/// empty trade. A path payment may overpay by any amount, and fails if it would underpay by more.
pub fn exchange(price: Price, limits: Limits, mode: Mode) -> Result<Trade, Error> {
    let trade = raw_amounts(price, limits, mode)?;
    apply_price_threshold(price, trade, mode)
}

/// How much wheat an offer would sell to a taker without limits.
///
/// The order book cuts an offer down to this amount just before crossing it.
pub fn adjust_offer(
    price: Price,
    max_wheat_send: i64,
    max_sheep_receive: i64,
) -> Result<i64, Error> {
    let limits = Limits {
        max_wheat_send,
        max_wheat_receive: i64::MAX,
        max_sheep_send: i64::MAX,
        max_sheep_receive,
    };
    let trade = raw_amounts(price, limits, Mode::Normal)?;
    Ok(apply_price_threshold(price, trade, Mode::Normal)?.wheat_received)
}

/// The largest trade within the limits, however far rounding takes it from the price.
fn raw_amounts(price: Price, limits: Limits, mode: Mode) -> Result<Trade, Error> {
    if price.n <= 0 || price.d <= 0 {
        return Err(Error::InvalidInput);
    }
    let n = widen(price.n.into())?;
    let d = widen(price.d.into())?;
    let wheat_send = widen(limits.max_wheat_send)?;
    let wheat_receive = widen(limits.max_wheat_receive)?;
    let sheep_send = widen(limits.max_sheep_send)?;
    let sheep_receive = widen(limits.max_sheep_receive)?;

    // Both sides in one unit, in which a wheat is worth `n` and a sheep `d`.
    let offer_value = (wheat_send * n).min(sheep_receive * d);
    let taker_value = (sheep_send * d).min(wheat_receive * n);
    let wheat_stays = offer_value > taker_value;

    let (wheat, sheep) = if wheat_stays {
        if mode == Mode::StrictSend {
            (taker_value / n, sheep_send.min(sheep_receive))
        } else if n > d || mode == Mode::StrictReceive {
            let wheat = taker_value / n;
            (wheat, (wheat * n).div_ceil(d))
        } else {
            let sheep = taker_value / d;
            (sheep * d / n, sheep)
        }
    } else if n > d {
        let wheat = offer_value / n;
        (wheat, wheat * n / d)
    } else {
        let sheep = offer_value / d;
        ((sheep * d).div_ceil(n), sheep)
    };

    let wheat_received = narrow(wheat)?;
    let sheep_sent = narrow(sheep)?;
    if wheat_received > limits.max_wheat_send.min(limits.max_wheat_receive) {
        return Err(Error::WheatOutOfBounds);
    }
    if sheep_sent > limits.max_sheep_send.min(limits.max_sheep_receive) {
        return Err(Error::SheepOutOfBounds);
    }
    Ok(Trade { wheat_received, sheep_sent, wheat_stays })
}

/// Cancels or rejects a trade that is too far from the price.
fn apply_price_threshold(price: Price, trade: Trade, mode: Mode) -> Result<Trade, Error> {
    let empty = Trade { wheat_received: 0, sheep_sent: 0, ..trade };
    if trade.wheat_received == 0 || trade.sheep_sent == 0 {
        return match mode {
            Mode::StrictSend if trade.sheep_sent == 0 => Err(Error::NoSheepSent),
            Mode::StrictSend => Ok(trade),
            Mode::Normal | Mode::StrictReceive => Ok(empty),
        };
    }

    let wheat_value = i128::from(price.n) * i128::from(trade.wheat_received);
    let sheep_value = i128::from(price.d) * i128::from(trade.sheep_sent);
    if trade.wheat_stays && sheep_value < wheat_value {
        return Err(Error::FavoredSheep);
    }
    if !trade.wheat_stays && sheep_value > wheat_value {
        return Err(Error::FavoredWheat);
    }

    let shortfall = wheat_value - sheep_value;
    match mode {
        Mode::Normal if 100 * shortfall.abs() <= wheat_value => Ok(trade),
        Mode::Normal => Ok(empty),
        Mode::StrictSend | Mode::StrictReceive if 100 * shortfall <= wheat_value => Ok(trade),
        Mode::StrictSend | Mode::StrictReceive => Err(Error::PriceError),
    }
}

fn widen(input: i64) -> Result<u128, Error> {
    u128::try_from(input).map_err(|_| Error::InvalidInput)
}

fn narrow(amount: u128) -> Result<i64, Error> {
    i64::try_from(amount).map_err(|_| Error::Overflow)
}
