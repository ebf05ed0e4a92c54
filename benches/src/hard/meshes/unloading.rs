//! A layer that once had a million instances, beside one that never had more than a thousand.

use fastrand::Rng;

use super::crowd::{Crowd, MILLION, placed, scattered};
use crate::gpu::Gpu;

const SURVIVORS: usize = 1000;

/// What a layer has been through before it holds the survivors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// It was given only them.
    Fresh,
    /// It drew a million, lost all but every thousandth, and was compacted.
    Unloaded,
}

/// A mesh layer that is to hold the survivors.
pub struct Level(Crowd);

impl Level {
    /// It has a model and no instances, and has been prepared.
    pub fn empty(gpu: &Gpu) -> Self {
        Self(Crowd::of_cubes(gpu, 0, 1.0))
    }

    /// Gives it the survivors, and prepares it.
    ///
    /// # Panics
    /// If they do not fit the device.
    pub fn live_through(&mut self, gpu: &Gpu, history: History) {
        let survives = |number: usize| number.is_multiple_of(MILLION / SURVIVORS);
        let mut rng = Rng::with_seed(7);
        let mut doomed = Vec::new();
        self.0.frame(gpu, |Crowd { layer, models, .. }| {
            for number in 0..MILLION {
                let instance = placed(scattered(&mut rng, MILLION));
                if survives(number) {
                    layer.insert(models[0], instance).unwrap();
                } else if history == History::Unloaded {
                    doomed.push(layer.insert(models[0], instance).unwrap());
                }
            }
        });
        self.0.frame(gpu, |Crowd { layer, .. }| {
            doomed.into_iter().for_each(|handle| _ = layer.remove(handle).unwrap());
            layer.compact();
        });
        assert_eq!(self.0.layer.instances().len(), SURVIVORS);
    }
}

impl std::fmt::Debug for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.layer.fmt(f)
    }
}
