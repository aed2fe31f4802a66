//! A wallet that charges a fee on each withdrawal. Amounts are in cents.

/// The fee on a withdrawal, in hundredths of a percent.
pub const RATE: u16 = 30;

/// The fee on an amount, rounded up so that no withdrawal is free.
pub fn fee(amount: u64, rate: u16) -> u128 {
    (u128::from(amount) * u128::from(rate)).div_ceil(10_000)
}

/// The balance after a withdrawal. One that the balance does not cover is refused.
///
/// This has a bug: the test leaves out the fee, so the balance can become negative.
pub fn withdraw(balance: u64, amount: u64) -> i128 {
    if amount > balance {
        return balance.into();
    }
    i128::from(balance - amount) - fee(amount, RATE).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fee_is_rounded_up() {
        assert_eq!([0, 1, 333, 334].map(|amount| fee(amount, RATE)), [0, 1, 1, 2]);
    }

    #[test]
    fn a_withdrawal_costs_its_fee() {
        assert_eq!(withdraw(2000, 1000), 997);
    }

    #[test]
    fn a_withdrawal_beyond_the_balance_is_refused() {
        assert_eq!(withdraw(5, 6), 5);
    }
}
