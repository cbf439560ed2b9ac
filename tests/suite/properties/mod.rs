//! Seeded property tests. `TOOLWATCH_ROUNDS` sets how many seeds each one tries.

mod actions;
mod calls;
mod files;
mod judged;
mod prefilter;
mod renames;
mod repositories;
mod respell;
mod schemas;
mod spans;
mod styles;

use fastrand::Rng;

fn seeds(by_default: u64) -> impl Iterator<Item = (u64, Rng)> {
    let rounds = std::env::var("TOOLWATCH_ROUNDS").map_or(by_default, |rounds| rounds.parse().unwrap());
    (0..rounds).map(|seed| (seed, Rng::with_seed(seed)))
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}
