//! Reads what the runtime logged during a native run.

use refute_engine::Draw;

use crate::goal::GoalLog;
use crate::stored::{Kind, Place, scalar_named};

/// As in `runtime/kani/native/stack.rs`.
const MOST_FRAMES: usize = 128;
/// In bytes. A message goes to the terminal and into a file that is committed.
const LONGEST_MESSAGE: usize = 8 << 10;

/// What happened in a native run.
#[derive(Clone, Debug)]
pub struct Run {
    pub drawn: Vec<Drawn>,
    /// How many of the given draws the harness took.
    pub draws_taken: usize,
    /// The draws that another tool's input stands for, if the run was on one.
    pub transcript: Vec<Draw>,
    /// The panic that ended the run, or the last one before it ended in some other way.
    pub panic: Option<Failure>,
    /// How many panics came before that one.
    pub earlier_panics: u64,
    /// The first write outside a `modifies` clause.
    pub stray_write: Option<Failure>,
    pub ending: Ending,
    /// Where it panicked, died or ran out of time, for [`crate::frames`].
    pub stack: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Panicked,
    /// An assumption does not hold.
    Rejected,
    /// The harness wants more draws than it was given.
    Exhausted,
    Mismatch {
        wanted: String,
        given: String,
    },
    Unsupported(String),
    /// The process ended within the harness, as described.
    Died(String),
    TimedOut,
}

/// One value that the harness asked for.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub origin: Origin,
    pub type_name: String,
    /// A Rust expression, unless the type has a hand-written generator.
    pub value: Option<String>,
    pub parts: Vec<Drawn>,
}

impl Drawn {
    /// How many draws it was made from.
    pub fn draw_count(&self) -> usize {
        match self.origin {
            Origin::Bare if self.parts.is_empty() => 1,
            _ => self.parts.iter().map(Self::draw_count).sum(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    Call(Place),
    Label(String),
    /// A draw that did not come through `kani::any`.
    Bare,
}

impl Run {
    /// `otherwise` is the ending if the log names none.
    pub(crate) fn from_log(log: &str, otherwise: Ending) -> Self {
        let ending = Ending::Unsupported("the replay binary did not start".to_owned());
        let mut run = Self {
            drawn: Vec::new(),
            draws_taken: 0,
            transcript: Vec::new(),
            panic: None,
            earlier_panics: 0,
            stray_write: None,
            ending,
            stack: Vec::new(),
        };
        let addresses = |text: &str| {
            text.split(' ').filter_map(|address| u64::from_str_radix(address, 16).ok()).collect()
        };
        let (mut open, mut goal) = (Vec::<Drawn>::new(), GoalLog::default());
        let mut panics: Vec<(Failure, Vec<u64>)> = Vec::new();
        let (mut next_panic, mut round, mut is_preparing) = (Kind::Panic, None, false);
        let unescape =
            |field: &str| field.replace("\\n", "\n").replace("\\t", "\t").replace("\\b", "\\");
        let place = |text: &str| Place::try_from(text.to_owned()).ok();
        let drawn = |origin, type_name: &str| Drawn {
            origin,
            type_name: type_name.to_owned(),
            value: None,
            parts: Vec::new(),
        };
        for line in log.split('\n') {
            let fields: Vec<String> = line.split('\t').map(unescape).collect();
            match fields.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["start"] => run.ending = otherwise.clone(),
                ["call", at, ty] => {
                    open.push(drawn(place(at).map_or(Origin::Bare, Origin::Call), ty))
                }
                ["part", label, ty] => open.push(drawn(Origin::Label(label.to_owned()), ty)),
                ["draw", ty, value] => {
                    run.draws_taken += 1;
                    open.push(drawn(Origin::Bare, ty));
                    run.close(&mut open, Some(value));
                }
                ["transcribed", scalar, bits] => {
                    let draw = scalar_named(scalar).zip(bits.parse().ok());
                    run.transcript.extend(draw.map(|(scalar, bits)| Draw { scalar, bits }));
                }
                ["close", ref value @ ..] => run.close(&mut open, value.first().copied()),
                ["unnamed"] => _ = run.drawn.pop(),
                ["preparing"] => is_preparing = true,
                ["prepared"] => is_preparing = false,
                ["goal", state] => goal.state = Some(state.to_owned()),
                ["aside", text] => goal.asides.push(text.to_owned()),
                ["contract"] => next_panic = Kind::Contract,
                ["round", rounds] => round = Some(rounds.to_owned()),
                ["panic", at, message, stack] => {
                    let kind = std::mem::replace(&mut next_panic, Kind::Panic);
                    let message = match round.take().as_deref() {
                        None => message.to_owned(),
                        Some("0") => format!("{message} before the loop"),
                        Some(rounds) => format!("{message} after iteration {rounds}"),
                    };
                    let is_second = message == "panic in a function that cannot unwind";
                    let failure = Failure { kind, message, place: place(at) };
                    panics.push((failure, addresses(stack)));
                    // The panic that tried to unwind says more than the abort that follows it.
                    if run.panic.is_none() || !is_second {
                        run.blame(&panics);
                    }
                }
                // Any panic so far has been caught.
                ["halted", stack, "calm"] => (run.panic, run.stack) = (None, addresses(stack)),
                ["halted", stack, _] if run.panic.is_none() || otherwise == Ending::TimedOut => {
                    run.stack = addresses(stack);
                }
                ["frame", at, argument] => {
                    let message =
                        format!("it wrote through `{argument}`, outside its `modifies` clause");
                    run.stray_write.get_or_insert(Failure {
                        kind: Kind::Contract,
                        message,
                        place: place(at),
                    });
                }
                ["passed"] => run.ending = Ending::Passed,
                ["panicked", escaped] => {
                    run.ending = Ending::Panicked;
                    // A destructor may have caught a panic of its own since.
                    let last =
                        panics.iter().rposition(|(panic, _)| panic.message.starts_with(escaped));
                    run.blame(&panics[..last.map_or(0, |index| index + 1)]);
                }
                ["rejected"] => run.ending = Ending::Rejected,
                ["exhausted"] => run.ending = Ending::Exhausted,
                ["mismatch", wanted, given] => {
                    run.ending =
                        Ending::Mismatch { wanted: wanted.to_owned(), given: given.to_owned() };
                }
                ["unsupported", what] => run.ending = Ending::Unsupported(what.to_owned()),
                _ => {}
            }
        }
        // A constructor that fails has made no input. Its own obligation reports that failure.
        if is_preparing
            && matches!(run.ending, Ending::Panicked | Ending::Died(_) | Ending::TimedOut)
        {
            run.ending = Ending::Rejected;
        }
        if let Some(panic) = &mut run.panic {
            goal.describe(panic);
            if panic.message.len() > LONGEST_MESSAGE {
                let kept = panic.message.floor_char_boundary(LONGEST_MESSAGE);
                panic.message.replace_range(kept.., " …");
            }
        }
        // The run may have ended within a generator.
        while !open.is_empty() {
            run.close(&mut open, None);
        }
        run
    }

    /// Whether the stack had more frames than were logged, as when it overflows.
    pub fn is_deep(&self) -> bool {
        self.stack.len() >= MOST_FRAMES
    }

    /// Takes the last of these for the failure. Each comes with its stack.
    fn blame(&mut self, panics: &[(Failure, Vec<u64>)]) {
        if let [earlier @ .., (panic, stack)] = panics {
            (self.panic, self.stack) = (Some(panic.clone()), stack.clone());
            self.earlier_panics = earlier.len() as u64;
        }
    }

    fn close(&mut self, open: &mut Vec<Drawn>, value: Option<&str>) {
        let Some(closed) = open.pop() else { return };
        let siblings = open.last_mut().map_or(&mut self.drawn, |parent| &mut parent.parts);
        siblings.push(Drawn { value: value.map(str::to_owned), ..closed });
    }
}
