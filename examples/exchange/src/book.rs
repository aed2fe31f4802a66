//! The routine that crosses a resting offer, which is where an order book calls [`exchange`].

use crate::{Error, Limits, Mode, Price, Trade, adjust_offer, exchange};

/// What the seller's and the taker's accounts allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    /// The most sheep that the seller can still hold.
    pub seller_sheep: i64,
    /// The most wheat that the taker still wants.
    pub taker_wheat: i64,
    /// The most sheep that the taker still has to give.
    pub taker_sheep: i64,
}

/// Crosses an offer of `amount` wheat, after cutting it down to what it can really sell.
///
/// An offer that this cuts down to nothing is expected to have left the book already. Nothing here
/// checks that.
///
/// # Panics
///
/// If the taker wants nothing or has nothing to give.
pub fn cross_offer(price: Price, amount: i64, room: Room, mode: Mode) -> Result<Trade, Error> {
    // An offer is validated like this when it is made.
    if price.n <= 0 || price.d <= 0 || amount < 0 || room.seller_sheep < 0 {
        return Err(Error::InvalidInput);
    }
    assert!(room.taker_wheat > 0 && room.taker_sheep > 0, "the taker cannot trade");

    let limits = Limits {
        max_wheat_send: adjust_offer(price, amount, room.seller_sheep)?,
        max_wheat_receive: room.taker_wheat,
        max_sheep_send: room.taker_sheep,
        max_sheep_receive: room.seller_sheep,
    };
    exchange(price, limits, mode)
}
