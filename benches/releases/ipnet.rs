//! What `benches/upgrades` claims of every version of ipnet, besides that no public function panics.

use std::net::Ipv4Addr;

use crate::{IpAdd, IpSub, Ipv4Net};

fn network(address: u32, prefix: u8) -> Ipv4Net {
    refute::assume!(prefix <= 32, "a longer one is refused");
    Ipv4Net::new(Ipv4Addr::from(address), prefix).unwrap()
}

#[refute::obligation]
fn a_network_holds_its_address(address: u32, prefix: u8) {
    assert!(network(address, prefix).contains(&Ipv4Addr::from(address)));
}

#[refute::obligation]
fn the_masks_are_complements(prefix: u8) {
    let network = network(0, prefix);
    assert_eq!(u32::from(network.netmask()), !u32::from(network.hostmask()));
}

#[refute::obligation]
fn truncating_twice_changes_nothing(address: u32, prefix: u8) {
    let truncated = network(address, prefix).trunc();
    assert_eq!(truncated.trunc(), truncated);
}

#[refute::obligation]
fn a_supernet_holds_its_network(address: u32, prefix: u8) {
    let network = network(address, prefix);
    assert!(network.supernet().is_none_or(|wider| wider.contains(&network)));
}

#[refute::obligation]
fn adding_and_subtracting_agree(address: u32, step: u32) {
    refute::assume!(address.checked_add(step).is_some(), "otherwise it saturates");
    let start = Ipv4Addr::from(address);
    assert_eq!(start.saturating_add(step).saturating_sub(start), step);
}

#[refute::obligation]
fn aggregating_one_network_keeps_it(address: u32, prefix: u8) {
    let network = network(address, prefix);
    assert_eq!(Ipv4Net::aggregate(&[network].to_vec()), [network.trunc()]);
}
