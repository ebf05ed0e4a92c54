//! The cost model that chooses between plans.

/// What each way of uploading costs, in units of one byte sent by a plain buffer write.
///
/// The costs decide only how a column is sent, never what the mirror ends up holding.
/// One rule stands above them, so that traffic stays in proportion to many sparse changes of a
/// small attribute too: 128 changes or more are scattered, where that is possible, if ranges
/// would send over 200 times their bytes.
///
/// The defaults were fitted to wgpu on a discrete GPU.
///
/// ```
/// let mut costs = becalm_instancing::Costs::default();
/// costs.scatter = None; // This host has no compute shaders.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// The overhead of one buffer write. Ranges at most this many bytes apart are merged.
    pub write: u32,
    /// The overhead of one scatter, or `None` if the host cannot scatter.
    pub scatter: Option<u32>,
    /// The cost of each byte that a scatter sends, indices included.
    pub scatter_byte: u32,
}

impl Default for Costs {
    fn default() -> Self {
        Self { write: 40 << 10, scatter: Some(288 << 10), scatter_byte: 4 }
    }
}

impl Costs {
    /// Whether to scatter `[blocks, block_size]`, in place of writes of `[calls, bytes]` in all.
    pub(crate) fn prefer_scatter(&self, scatter: [usize; 2], writes: [usize; 2]) -> bool {
        let Some(overhead) = self.scatter else { return false };
        let [blocks, block_size] = scatter.map(|n| n as u128);
        let [calls, bytes] = writes.map(|n| n as u128);
        let scatter =
            u128::from(overhead) + blocks * (block_size + 4) * u128::from(self.scatter_byte);
        let writes = calls * u128::from(self.write) + bytes;
        let wasteful = blocks >= 128 && bytes > 200 * blocks * block_size;
        scatter < writes || wasteful
    }
}
