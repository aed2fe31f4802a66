#[test]
fn known() {
    ipnet_aggregate_top::property([0x0a00_0000, 0xffff_ff00], [8, 24], 0x0a00_0001);
}
