//! One try at a request, from its first pass until its texels are back.

use alloc::{string::String, vec::Vec};

use super::frame::Scope;
use super::images::Images;
use super::job::Job;
use super::pass::{Drawn, Plan};
use super::search::Slow;
use crate::{Request, Source};

/// A second try makes no guesses, and its answer is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Try {
    First,
    Second,
}

#[derive(Debug)]
pub(super) struct Flight {
    pub(super) request: Request,
    pub(super) attempt: Try,
    pub(super) job: Job,
    pub(super) scope: Scope,
    pub(super) passes: Vec<Drawn>,
}

impl Flight {
    pub(super) fn next_pass(&self) -> Option<Plan> {
        self.job.next_pass(&self.scope, &self.passes)
    }

    pub(super) fn slow(&self) -> Option<(Source, Slow)> {
        self.passes.iter().find_map(|pass| pass.slow)
    }

    /// Gives the reason if the texels are not those of its passes.
    pub(super) fn take_images(&mut self, texels: Vec<Vec<[u32; 4]>>) -> Result<Images, String> {
        Images::new(self.scope.clone(), core::mem::take(&mut self.passes), texels)
    }
}
