//! The cost model that chooses between plans.

/// The bytes of the index that a scatter sends with each block.
pub(crate) const INDEX_SIZE: usize = size_of::<u32>();
/// With this many changes or more, ranges may send at most [`MOST_WASTE`] times the changed bytes.
const MANY_CHANGES: usize = 128;
const MOST_WASTE: u128 = 200;

/// What each way of uploading costs, in units of one byte sent by a plain buffer write.
///
/// The costs decide only how a column is sent, never what the GPU's buffer ends up holding.
///
/// **Unchanged bytes are sent too, where that is faster.** Changes that are at most [`write`](Self::write)
/// bytes apart, 40 KiB by default, are sent as one write together with everything between them. A column of
/// 200 matrices is only 12.5 KiB, so changing 10 of them, spread evenly, uploads nearly the whole column.
///
/// One rule overrides the costs, so that many sparse changes of a small attribute do not upload far more
/// than changed: 128 changes or more are [scattered](crate::Plan::Scatter), if the host can do that,
/// whenever ranges would send over 200 times the changed bytes.
///
/// The defaults were fitted to wgpu on an NVIDIA H100, with an earlier version of this crate. The current
/// code has not been run on any hardware GPU.
///
/// ```
/// use becalm_instancing::{Changes, Costs};
///
/// let mut changes = Changes::default();
/// (0..200).step_by(20).for_each(|matrix| changes.mark(matrix));
/// let sent = |costs| changes.plan(64, 200, &costs).counters(64, 200);
///
/// let mut costs = Costs::default();
/// assert_eq!((sent(costs).upload_calls, sent(costs).elements_written), (1, 181));
///
/// costs.write = 0; // Send only what changed, however many writes that takes.
/// costs.scatter = None; // This host has no compute shaders.
/// assert_eq!((sent(costs).upload_calls, sent(costs).elements_written), (10, 10));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// The overhead of one buffer write. Ranges at most this many bytes apart are merged.
    pub write: u32,
    /// The overhead of one scatter, or `None` if the host cannot scatter.
    pub scatter: Option<u32>,
    /// The cost of each byte that a scatter sends, indices included, relative to a byte of a plain write.
    pub scatter_byte: u32,
}

impl Default for Costs {
    fn default() -> Self {
        Self { write: 40 << 10, scatter: Some(288 << 10), scatter_byte: 4 }
    }
}

/// The two ways to send the changes of one array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ways {
    /// As a scatter: this many blocks, of this many bytes each.
    pub(crate) blocks: usize,
    pub(crate) block_size: usize,
    /// As ranges: this many writes, of this many bytes in all.
    pub(crate) writes: usize,
    pub(crate) written_bytes: usize,
}

impl Costs {
    pub(crate) fn prefer_scatter(&self, ways: Ways) -> bool {
        let Some(overhead) = self.scatter else { return false };
        // No product of a count and a cost overflows this.
        let wide = |count: usize| count as u128;
        let changed_bytes = wide(ways.blocks) * wide(ways.block_size);
        let packet_bytes = changed_bytes + wide(ways.blocks) * wide(INDEX_SIZE);
        let scatter = u128::from(overhead) + packet_bytes * u128::from(self.scatter_byte);
        let writes = wide(ways.writes) * u128::from(self.write) + wide(ways.written_bytes);
        let is_wasteful =
            ways.blocks >= MANY_CHANGES && wide(ways.written_bytes) > MOST_WASTE * changed_bytes;
        scatter < writes || is_wasteful
    }
}
