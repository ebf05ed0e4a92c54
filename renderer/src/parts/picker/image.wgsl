// Makes one id image of three, by the rule of a pick. Rust declares `FARTHER`, the sign of depth.

// With no padding, the whole scene and only its points. Then its points with the padding.
@group(0) @binding(0) var scene: texture_2d<u32>;
@group(0) @binding(1) var points: texture_2d<u32>;
@group(0) @binding(2) var padded_points: texture_2d<u32>;

struct Corner {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat, either) points_win_ties: u32,
}

// Vertices 3 to 5 are the same triangle as 0 to 2, for a scene whose points are drawn first.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let corner: vec2u = vec2u((index % 3u) & 1u, (index % 3u) >> 1u);
    return Corner(vec4f(vec2f(corner) * 4.0 - 1.0, 0.5, 1.0), index / 3u);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4u {
    let at: vec2u = vec2u(in.at.xy);
    let shown: vec4u = textureLoad(scene, at, 0);
    let padded: vec4u = textureLoad(padded_points, at, 0);
    let lead: f32 = (bitcast<f32>(shown.y) - bitcast<f32>(padded.y)) * FARTHER;
    let is_nearer: bool = lead > 0.0 || (lead == 0.0 && in.points_win_ties != 0u);
    let shows_surface: bool = shown.x != textureLoad(points, at, 0).x;
    return select(shown, padded, padded.x != 0u && (shown.x == 0u || (shows_surface && is_nearer)));
}
