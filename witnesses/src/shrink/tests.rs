use super::*;
use crate::attempt::Symptom;

/// Hands out draws as a probe does.
struct Tape<'a> {
    given: &'a [Draw],
    taken: Attempt,
}

impl Tape<'_> {
    fn take(&mut self, scalar: Scalar, role: Role) -> u128 {
        let given = self.given.get(self.taken.draws.len()).filter(|draw| draw.scalar == scalar);
        let bits = given.map_or(0, |draw| draw.bits);
        self.taken.draws.push(Draw { scalar, bits });
        self.taken.roles.push(role);
        bits
    }

    fn value(&mut self, scalar: Scalar) -> u128 {
        self.take(scalar, Role::Value)
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> T) -> Vec<T> {
        (0..self.take(Scalar::Usize, Role::Size).min(64)).map(|_| item(self)).collect()
    }
}

/// `start` is written as the fuzzer writes draws.
fn shrunk(start: &str, fails: impl Fn(&mut Tape) -> bool) -> Vec<u128> {
    let mut run = |given: &[Draw]| {
        let mut tape = Tape { given, taken: Attempt::parse("harmless 0")? };
        if fails(&mut tape) {
            tape.taken.symptom = Symptom::Panic(1);
        }
        Some(tape.taken)
    };
    let failing = run(&Attempt::parse(&format!("harmless 0 {start}")).unwrap().draws).unwrap();
    assert_eq!(failing.symptom, Symptom::Panic(1));
    shrink(failing, Effort::Thorough, &mut run).iter().map(|draw| draw.bits).collect()
}

#[test]
fn a_number_goes_down_to_its_threshold() {
    assert_eq!(shrunk("u64:ffffffffffff", |tape| tape.value(Scalar::U64) > 1000), [1001]);
    assert_eq!(shrunk("u32:5f5e107", |tape| tape.value(Scalar::U32) % 1000 == 7), [7]);
    assert_eq!(shrunk("i16:8000", |tape| (tape.value(Scalar::I16) as i16) < -255), [0xff00]);
    assert_eq!(shrunk("i8:80", |tape| (tape.value(Scalar::I8) as i8).unsigned_abs() > 9), [10]);
}

#[test]
fn a_float_becomes_round() {
    let float = |tape: &mut Tape| f64::from_bits(tape.value(Scalar::F64) as u64);
    let shrunk = |start: f64, fails: fn(f64) -> bool| {
        f64::from_bits(shrunk(&format!("f64:{:x}", start.to_bits()), |t| fails(float(t)))[0] as u64)
    };
    assert_eq!(shrunk(1.234e200, |value| value > 99.5), 100.0);
    assert_eq!(shrunk(0.31234, |value| (0.25..0.4).contains(&value)), 0.3);
}

#[test]
fn equal_numbers_go_down_together() {
    let fails = |tape: &mut Tape| {
        let (a, b) = (tape.value(Scalar::U32), tape.value(Scalar::U32));
        a == b && a > 40
    };
    assert_eq!(shrunk("u32:12345 u32:12345", fails), [41, 41]);
}

#[test]
fn items_are_deleted_with_their_size() {
    let fails = |tape: &mut Tape| {
        let pairs = tape.list(|tape| (tape.value(Scalar::U8), tape.value(Scalar::Bool)));
        tape.value(Scalar::U16) == 5 && pairs.contains(&(9, 1))
    };
    let start = "usize:3 u8:1 bool:0 u8:9 bool:1 u8:7 bool:1 u16:5";
    assert_eq!(shrunk(start, fails), [1, 9, 1, 5]);
}

#[test]
fn the_used_part_of_an_array_gets_shorter() {
    let fails = |tape: &mut Tape| {
        let bytes = [(); 4].map(|()| tape.value(Scalar::U8));
        bytes.get(..tape.value(Scalar::U8) as usize).is_some_and(|used| used.contains(&0x2a))
    };
    assert_eq!(shrunk("u8:1 u8:2 u8:2a u8:3 u8:4", fails), [0x2a, 0, 0, 0, 1]);
}

#[test]
fn a_number_in_a_text_loses_every_spare_digit() {
    let fails = |tape: &mut Tape| {
        let text = String::from_utf8(tape.list(|tape| tape.value(Scalar::U8) as u8));
        text.is_ok_and(|text| text.parse::<u32>().is_ok_and(|number| number > 254))
    };
    assert_eq!(shrunk("usize:4 u8:31 u8:30 u8:30 u8:30", fails), [3, 0x32, 0x35, 0x35]);
}

#[test]
fn a_few_slow_attempts_end_a_quick_search() {
    let mut attempts = 0;
    let mut run = |given: &[Draw]| {
        attempts += 1;
        Some(Attempt { draws: given.to_vec(), ..Attempt::parse("slow 0 u64:0")? })
    };
    let failing = Attempt::parse("panic 1 u64:c0ffee000000c8").unwrap();
    assert_eq!(shrink(failing.clone(), Effort::Quick, &mut run), failing.draws);
    assert_eq!(attempts, 4);
}
