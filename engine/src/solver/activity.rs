//! The order in which the SAT solver decides variables: those in recent conflicts first.

const ABSENT: u32 = u32::MAX;
const DECAY: f64 = 0.95;
const RESCALE_AT: f64 = 1e100;

/// A heap of variables by score.
pub struct Activity {
    scores: Vec<f64>,
    heap: Vec<u32>,
    positions: Vec<u32>,
    increment: f64,
    /// The variables with a score.
    scored: Vec<usize>,
}

impl Default for Activity {
    fn default() -> Self {
        Self {
            scores: Vec::new(),
            heap: Vec::new(),
            positions: Vec::new(),
            increment: 1.0,
            scored: Vec::new(),
        }
    }
}

impl Activity {
    pub fn grow(&mut self) {
        self.scores.push(0.0);
        self.positions.push(ABSENT);
    }

    /// Makes a variable a candidate again, if it has been in a conflict.
    pub fn restore(&mut self, variable: usize) {
        if self.scores[variable] > 0.0 && self.positions[variable] == ABSENT {
            self.heap.push(variable as u32);
            self.rise(self.heap.len() - 1);
        }
    }

    pub fn clear(&mut self) {
        self.scored.drain(..).for_each(|variable| self.scores[variable] = 0.0);
        self.increment = 1.0;
        for variable in self.heap.drain(..) {
            self.positions[variable as usize] = ABSENT;
        }
    }

    pub fn bump(&mut self, variable: usize) {
        if self.scores[variable] == 0.0 {
            self.scored.push(variable);
        }
        self.scores[variable] += self.increment;
        if self.positions[variable] != ABSENT {
            self.rise(self.positions[variable] as usize);
        }
    }

    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > RESCALE_AT {
            self.scored.iter().for_each(|&variable| self.scores[variable] /= RESCALE_AT);
            self.increment /= RESCALE_AT;
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        let (best, last) = (*self.heap.first()?, self.heap.pop()?);
        self.positions[best as usize] = ABSENT;
        if best != last {
            let mut at = 0;
            while let Some(&left) = self.heap.get(2 * at + 1) {
                let right_wins =
                    self.heap.get(2 * at + 2).is_some_and(|&right| self.precedes(right, left));
                let child = 2 * at + 1 + usize::from(right_wins);
                if !self.precedes(self.heap[child], last) {
                    break;
                }
                self.place(self.heap[child], at);
                at = child;
            }
            self.place(last, at);
        }
        Some(best as usize)
    }

    fn precedes(&self, a: u32, b: u32) -> bool {
        self.scores[a as usize] > self.scores[b as usize]
    }

    fn place(&mut self, variable: u32, at: usize) {
        self.heap[at] = variable;
        self.positions[variable as usize] = at as u32;
    }

    fn rise(&mut self, mut at: usize) {
        let variable = self.heap[at];
        while at > 0 && self.precedes(variable, self.heap[(at - 1) / 2]) {
            self.place(self.heap[(at - 1) / 2], at);
            at = (at - 1) / 2;
        }
        self.place(variable, at);
    }
}
