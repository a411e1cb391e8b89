//! The seed, steps, scale, sampler and scheduler among a node's values.

use std::ops::Range;

use super::forms::{is_sampler_name, is_scheduler_name, is_size, is_solver};
use super::{Guess, Purpose};
use crate::metadata::workflow::widgets::is_control;

/// Sizes begin here, and counts of steps stay below it.
const LEAST_SIZE: f64 = 200.0;
/// No size or count reaches this.
const LEAST_BARE_SEED: f64 = 100_000.0;

impl Guess<'_, '_> {
    pub(super) fn sampling(&mut self) {
        let sampler = self.only(|_, value| is_sampler_name(value.raw()));
        self.name(sampler, "sampler_name");
        // Words such as "normal" mean a scheduler only beside a sampler, or first on a node that gives sigmas.
        let is_meant = |place: usize| match sampler {
            Some(sampler) => place.abs_diff(sampler) == 1,
            None => place == 0 && self.node.gives("SIGMAS"),
        };
        let scheduler = self
            .only(|place, value| is_scheduler_name(value.raw()) && is_meant(place))
            .or_else(|| self.only(|_, value| is_scheduler_name(value.raw()) && sampler.is_some()))
            .or_else(|| self.only(|_, value| self.purpose == Purpose::Sampler && is_solver(value.raw())));
        self.name(scheduler, "scheduler");

        let samples = sampler.is_some() || (self.purpose == Purpose::Sampler && self.has_prompt());
        let is_large = |place, _| samples && self.number(place).is_some_and(|number| number >= LEAST_BARE_SEED);
        let seed = self.only(|place, _| is_control(self.values, place + 1)).or_else(|| self.only(is_large));
        // Under the name of its socket, the value gives way to a wire.
        let socket = self.node.inputs.iter().find(|socket| socket.has_widget && socket.name.ends_with("seed"));
        self.name(seed, socket.map_or("seed", |socket| socket.name));

        if samples {
            self.steps_and_cfg(seed, sampler, scheduler);
        } else if self.node.gives("SIGMAS") && scheduler == Some(0) && self.is_steps(1) {
            self.name(Some(1), "steps");
        } else if self.purpose == Purpose::Maker {
            self.name(self.only(|_, value| is_size(value.raw())), "size");
        }
    }

    /// Nearly every sampler has the two side by side, next to its seed or its sampler's name.
    fn steps_and_cfg(&mut self, seed: Option<usize>, sampler: Option<usize>, scheduler: Option<usize>) {
        // A guider holds the scale, and sigmas the steps.
        if self.node.inputs.iter().any(|socket| socket.has_link() && matches!(socket.kind, "GUIDER" | "SIGMAS")) {
            return;
        }
        let is_small =
            |place: usize| Some(place) != seed && self.number(place).is_some_and(|it| (0.0..LEAST_SIZE).contains(&it));
        let before = |end: usize| (0..end).rev().take_while(|place| is_small(*place)).last().unwrap_or(end)..end;
        let after = |place: usize| {
            let start = place + 1 + usize::from(is_control(self.values, place + 1));
            start..(start..).find(|place| !is_small(*place)).unwrap_or(start)
        };
        let pair = |run: Range<usize>| self.pair(run.start).filter(|_| run.len() == 2);
        // The first of a longer run, if no number before it could be the steps.
        let is_first = |run: &Range<usize>| {
            let is_many = |place| is_small(place) && self.is_steps(place) && self.number(place) > Some(3.0);
            is_many(run.start) && !(0..run.start).any(is_many)
        };
        let leading = |run: Range<usize>| {
            let is_rest_slight = (run.start + 2..run.end).all(|place| self.number(place).is_some_and(|it| it <= 1.0));
            let is_likely = |cfg: f64| cfg <= 12.0 && (is_rest_slight || cfg > 2.0);
            self.pair(run.start).filter(|(_, cfg)| is_first(&run) && self.number(*cfg).is_some_and(is_likely))
        };
        // Those for video put a count of frames before them, or a shift after them.
        let of_video = |run: Range<usize>| {
            let is_frames = self.number(run.start).is_some_and(|count| count % 2.0 == 1.0)
                && self.number(run.start + 1).is_some_and(|steps| steps > 12.0);
            let start = run.start + usize::from(is_frames);
            self.pair(start).filter(|(steps, _)| *steps == start && (2..=3).contains(&(run.end - start)))
        };
        let found = (sampler.map(before).and_then(pair))
            .or_else(|| seed.map(after).and_then(leading))
            .or_else(|| seed.map(before).and_then(pair))
            .or_else(|| scheduler.map(before).and_then(pair))
            .or_else(|| sampler.max(scheduler).map(after).and_then(leading))
            .or_else(|| seed.map(before).filter(|run| run.len() > 2 && !self.node.takes("MODEL")).and_then(of_video));
        let alone = || [seed, scheduler].into_iter().flatten().map(after).find(is_first).map(|run| run.start);
        let places = found.map_or_else(|| [alone(), None], |(steps, cfg)| [Some(steps), Some(cfg)]);
        for (place, word) in places.into_iter().zip(["steps", "cfg"]) {
            let socket = self.node.inputs.iter().find(|socket| socket.has_widget && socket.name.ends_with(word));
            self.name(place, socket.map_or(word, |socket| socket.name));
        }
    }

    /// The places of steps and scale, if the two numbers from `start` can be them.
    fn pair(&self, start: usize) -> Option<(usize, usize)> {
        let (first, second) = (self.number(start)?, self.number(start + 1)?);
        // A scale is seldom above 12, and then it is hardly ever above the steps.
        let is_cfg = |cfg: f64, steps: f64| (1.0..=30.0).contains(&cfg) && (cfg <= 12.0 || cfg < steps);
        if self.is_steps(start)
            && is_cfg(second, first)
            && (first > 1.0 || is_sampler_name(self.values.get(start + 2)?.raw()))
        {
            Some((start, start + 1))
        } else {
            (self.is_steps(start + 1) && second > 12.0 && is_cfg(first, second)).then_some((start + 1, start))
        }
    }

    fn is_steps(&self, place: usize) -> bool {
        self.number(place).is_some_and(|count| count.fract() == 0.0 && (1.0..LEAST_SIZE).contains(&count))
    }
}
