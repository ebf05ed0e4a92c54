//! The little `f64` algebra that unprojecting needs.

use core::array;

use glam::Mat4;

/// The `x` for which `matrix * x = rhs`, by elimination with pivoting. `None` if singular.
pub(crate) fn solve(matrix: &Mat4, rhs: [f64; 4]) -> Option<[f64; 4]> {
    let mut rows: [[f64; 5]; 4] = array::from_fn(|r| {
        let [x, y, z, w] = matrix.row(r).to_array().map(f64::from);
        [x, y, z, w, rhs[r]]
    });
    for col in 0..4 {
        let best = (col..4).max_by(|&a, &b| rows[a][col].abs().total_cmp(&rows[b][col].abs()))?;
        rows.swap(col, best);
        let pivot = rows[col];
        if pivot[col] == 0.0 {
            return None;
        }
        for r in (0..4).filter(|&r| r != col) {
            let factor = rows[r][col] / pivot[col];
            rows[r] = array::from_fn(|c| rows[r][c] - factor * pivot[c]);
        }
    }
    Some(array::from_fn(|r| rows[r][4] / rows[r][r]))
}
