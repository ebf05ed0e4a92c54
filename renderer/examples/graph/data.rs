//! A made-up graph. Your own would come from a file or a layout.

use becalm_renderer::glam::Vec2;
use fastrand::Rng;

/// The nodes lie near the points of a grid, one unit apart.
pub(crate) const COLUMNS: u32 = 500;
pub(crate) const ROWS: u32 = 400;
const EDGES: usize = 300_000;
/// These come first, and join any two nodes. The rest join neighbours.
pub(crate) const LONG_EDGES: usize = EDGES / 20;

pub(crate) struct Graph {
    pub(crate) nodes: Vec<Vec2>,
    /// The two nodes of each.
    pub(crate) edges: Vec<[u32; 2]>,
}

impl Graph {
    /// The same graph at every call.
    pub(crate) fn generate() -> Self {
        let mut rng = Rng::with_seed(1);
        let count = COLUMNS * ROWS;
        let mut nodes = Vec::new();
        for node in 0..count {
            let cell = Vec2::new((node % COLUMNS) as f32, (node / COLUMNS) as f32);
            nodes.push(cell + 0.6 * Vec2::new(rng.f32(), rng.f32()));
        }
        let mut edges = Vec::new();
        while edges.len() < LONG_EDGES {
            edges.push([rng.u32(..count), rng.u32(..count)]);
        }
        let mut neighbours = Vec::new();
        for node in (0..count - COLUMNS).filter(|node| node % COLUMNS < COLUMNS - 1) {
            neighbours.extend([1, COLUMNS, COLUMNS + 1].map(|step| [node, node + step]));
        }
        rng.shuffle(&mut neighbours);
        edges.extend(&neighbours[..EDGES - LONG_EDGES]);
        Self { nodes, edges }
    }
}
