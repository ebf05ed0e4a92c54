//! Medians of interleaved runs, and how they are printed.

use std::time::{Duration, Instant};

/// One side of a comparison: how many times it runs in each round, and one run.
///
/// Fast sides run many times a round, so that their median is of a warm machine.
pub type Side<'a> = (usize, &'a mut dyn FnMut());

/// The median time of one run of each side. The sides take turns for `rounds` rounds, after one
/// round that is not counted.
pub fn medians<const N: usize>(rounds: usize, mut sides: [Side<'_>; N]) -> [Duration; N] {
    let mut times = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for ((runs, run), times) in sides.iter_mut().zip(&mut times) {
            for _ in 0..*runs {
                let start = Instant::now();
                run();
                if round > 0 {
                    times.push(start.elapsed());
                }
            }
        }
    }
    times.map(median)
}

/// The middle one of `times`, or zero if there are none.
pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

/// Prints a time, indented so that it is not taken for a `NAME VALUE` line.
pub fn print_time(what: &str, time: Duration) {
    println!("  {what}: {time:.3?}");
}

/// Prints the line `NAME VALUE`, where the value is `over` divided by `under`.
pub fn print_ratio(name: &str, over: Duration, under: Duration) {
    println!("{name} {:.2}", over.div_duration_f64(under));
}
