//! The harnesses that `gen` wrote, and the obligations that they are copies of.

use std::collections::VecDeque;
use std::path::Path;

use refute_engine::{Draw, Scalar};
use refute_harnessgen::write::{Supply, originals};
use refute_witnesses::Run;

use crate::obligation::Obligation;
use crate::project::{Package, Project};

/// The function of each harness in the file, and the name of its obligation.
pub fn copies_in(file: &Path) -> Vec<(String, String)> {
    originals(&std::fs::read_to_string(file).unwrap_or_default())
}

/// Has the build make this obligation, even if that takes `--auto`.
pub fn want(project: &mut Project, package: &str, name: &str) {
    project.wanted.push(format!("{package}/lib/{name}"));
}

pub fn original<'a>(
    all: &'a [Obligation<'a>],
    package: &Package,
    name: &str,
) -> Option<&'a Obligation<'a>> {
    all.iter().find(|each| each.package.id == package.id && each.name == name)
}

/// The draws of a playback of a Kani harness, for each of its calls of `kani::any` or the like.
pub struct Transcript(VecDeque<VecDeque<Draw>>);

impl Transcript {
    pub fn of(run: &Run) -> Self {
        let mut draws = run.transcript.iter().copied();
        Self(
            run.drawn.iter().map(|call| draws.by_ref().take(call.draw_count()).collect()).collect(),
        )
    }

    /// Those that the obligation's body took.
    pub fn rest(self) -> impl Iterator<Item = Draw> {
        self.0.into_iter().flatten()
    }

    fn next(&mut self) -> Option<Draw> {
        let draw = self.0.front_mut()?.pop_front();
        self.0.pop_front_if(|call| call.is_empty());
        draw
    }

    fn number(&mut self, scalar: Scalar) -> Option<u128> {
        self.next().filter(|draw| draw.scalar == scalar).map(|draw| draw.bits)
    }
}

impl Supply for Transcript {
    type Value = Draw;

    fn scalar(&mut self, _: &str, _: Option<&[String; 2]>) -> Option<Draw> {
        self.next()
    }

    fn choice(&mut self, count: usize) -> Option<usize> {
        self.count(0, count - 1)
    }

    /// The harness has held it to the limits that it was written with.
    fn count(&mut self, _: usize, _: usize) -> Option<usize> {
        u16::try_from(self.number(Scalar::Usize)?).ok().map(usize::from)
    }

    fn text(&mut self, least: usize, most: usize) -> Option<String> {
        let bytes = (0..self.count(least, most)?).map(|_| Some(self.number(Scalar::U8)? as u8));
        String::from_utf8(bytes.collect::<Option<_>>()?).ok()
    }

    fn generated(&mut self) -> Option<Vec<Draw>> {
        self.0.pop_front().map(Vec::from)
    }
}
