//! `--stats`, for a reader and as JSON.

use refute_engine::Work;
use refute_witnesses::Place;
use serde::Serialize;

use crate::check::Stats;

pub fn lines(stats: &Stats) -> Vec<String> {
    let total = stats.total;
    let seconds = [total.executing(), total.solving, total.smt].map(|time| time.as_secs_f64());
    let Work { forks, merges, questions, smt_questions, .. } = total;
    let mut lines = vec![
        format!(
            "time: {:.2}s executing, {:.2}s in the built-in solvers, {:.2}s in SMT solvers",
            seconds[0], seconds[1], seconds[2]
        ),
        format!(
            "forks: {forks}, merges: {merges}, solver questions: {questions}, to SMT solvers: {smt_questions}"
        ),
    ];
    lines.extend(stats.places.iter().map(|cost| {
        let Work { time, solving, smt, forks, .. } = cost.work;
        format!(
            "{:4.0}% {:6.2}s  {} (forks: {forks}, solving: {:.0}%)",
            100.0 * time.div_duration_f64(total.time),
            time.as_secs_f64(),
            cost.describe(),
            100.0 * (solving + smt).div_duration_f64(time),
        )
    }));
    lines
}

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    total: Figures,
    places: Vec<JsonPlace<'a>>,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    location: &'a Place,
    #[serde(rename = "loop")]
    is_loop: bool,
    within: Option<&'a str>,
    #[serde(flatten)]
    work: Figures,
}

#[derive(Serialize)]
struct Figures {
    seconds: f64,
    solver_seconds: f64,
    forks: u64,
}

impl From<Work> for Figures {
    fn from(Work { time, solving, smt, forks, .. }: Work) -> Self {
        Self { seconds: time.as_secs_f64(), solver_seconds: (solving + smt).as_secs_f64(), forks }
    }
}

impl<'a> From<&'a Stats> for Json<'a> {
    fn from(stats: &'a Stats) -> Self {
        let places = stats.places.iter().map(|cost| JsonPlace {
            location: &cost.place,
            is_loop: cost.is_loop,
            within: cost.within.as_deref(),
            work: cost.work.into(),
        });
        Self { total: stats.total.into(), places: places.collect() }
    }
}
