//! What is set up before a harness runs, or lies outside the process.

#[kani::proof]
fn unproved_program_has_no_arguments() {
    assert_eq!(std::env::args().len(), 0);
}

#[kani::proof]
fn bounded_thread_has_no_name() {
    assert!(std::thread::current().name().is_none());
}

#[kani::proof]
fn bounded_variable_is_not_set() {
    assert!(std::env::var_os("SOME_SETTING").is_none());
}

#[cfg(target_arch = "x86_64")]
#[kani::proof]
fn bounded_processor_lacks_a_feature() {
    assert!(!is_x86_feature_detected!("avx2"));
}

#[kani::proof]
fn proved_standard_output_needs_no_set_up() {
    use std::io::Write;
    writeln!(std::io::stdout(), "{}", kani::any::<bool>()).unwrap();
}
