//! The whole picker, driven by a host that draws in software.

mod frames;
mod guesses;
mod host;
mod kept;
mod misuse;
mod oracle;
mod questions;
mod random;
mod scene;

use becalm_picking::{Event, Hit, LogicalPos};
use fastrand::Rng;

fn seeded() -> Rng {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("a u64"));
    Rng::with_seed(seed)
}

/// The middle of a pixel.
fn at([x, y]: [u32; 2]) -> LogicalPos {
    LogicalPos::new(x as f32 + 0.5, y as f32 + 0.5)
}

/// The numbers of a hit's source and index.
fn named(hit: Option<Hit>) -> Option<[u32; 2]> {
    hit.map(|hit| [hit.object.source.get(), hit.object.index])
}

fn clicks(events: &[Event]) -> Vec<Option<[u32; 2]>> {
    let click = |event: &Event| match event {
        Event::Click { hit, .. } => Some(named(*hit)),
        _ => None,
    };
    events.iter().filter_map(click).collect()
}
