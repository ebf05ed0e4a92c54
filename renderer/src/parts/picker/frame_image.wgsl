// Merges a picture with its padding, as `Padding::hit` does for the pixel under the pointer. Rust declares
// `INDEX_BITS` and `TABLE_WIDTH`.

// The whole scene as it shows, and with its points padded.
@group(0) @binding(0) var picture: texture_2d<u32>;
@group(0) @binding(1) var padded: texture_2d<u32>;
// Entry 0 has the number of point sources, how far ties reach, and the bits of the padding. Each later entry
// has such a source, and whether it can be hit.
@group(0) @binding(2) var table: texture_2d<u32>;

const SURFACE: u32 = 0;
const OCCLUDING_POINT: u32 = 1;
const PICKABLE_POINT: u32 = 2;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner: vec2u = vec2u(index & 1u, index >> 1u);
    return vec4f(vec2f(corner) * 4.0 - 1.0, 0.5, 1.0);
}

fn entry(number: u32) -> vec4u {
    return textureLoad(table, vec2u(number % TABLE_WIDTH, number / TABLE_WIDTH), 0);
}

// An empty texel gets a number that no source has.
fn source_of(texel: vec4u) -> u32 {
    return (texel.x - 1u) >> INDEX_BITS;
}

fn depth_of(texel: vec4u) -> f32 {
    return bitcast<f32>(texel.y);
}

// `grown` is a texel that padding has changed, so its source is points even if the table lacks it.
fn kind_of(texel: vec4u, grown: vec4u) -> u32 {
    for (var number: u32 = 1; number <= entry(0).x; number++) {
        if entry(number).x == source_of(texel) {
            return select(OCCLUDING_POINT, PICKABLE_POINT, entry(number).y != 0u);
        }
    }
    return select(SURFACE, PICKABLE_POINT, source_of(texel) == source_of(grown));
}

// Of the points at the depth of `grown`, the one that shows nearest to `at`.
fn nearest_tied_with(grown: vec4u, at: vec2i) -> vec4u {
    let reach: i32 = i32(entry(0).y);
    let first: vec2i = max(at - reach, vec2i(0));
    let last: vec2i = min(at + reach, vec2i(textureDimensions(picture)) - 1);
    var nearest: vec4u = grown;
    // Twice the squared distance, and one more for another point, so that `grown` wins a draw.
    var least_rank: i32 = 2 * reach * reach + 2;
    for (var y: i32 = first.y; y <= last.y; y++) {
        for (var x: i32 = first.x; x <= last.x; x++) {
            let texel: vec4u = textureLoad(picture, vec2i(x, y), 0);
            let is_another: bool = texel.x != grown.x;
            let offset: vec2i = vec2i(x, y) - at;
            let squared: i32 = offset.x * offset.x + offset.y * offset.y;
            let rank: i32 = 2 * squared + i32(is_another);
            let grown_px: f32 = bitcast<f32>(entry(0).z) - bitcast<f32>(texel.w);
            let reaches: bool = !is_another || (grown_px >= 0.0 && f32(squared) <= grown_px * grown_px);
            let is_tied: bool = depth_of(texel) == depth_of(grown);
            if rank < least_rank && reaches && is_tied && kind_of(texel, grown) == PICKABLE_POINT {
                least_rank = rank;
                nearest = select(grown, texel, is_another);
            }
        }
    }
    return nearest;
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let at: vec2i = vec2i(position.xy);
    let shown: vec4u = textureLoad(picture, at, 0);
    let grown: vec4u = textureLoad(padded, at, 0);
    if grown.x == shown.x || grown.x == 0u {
        return shown;
    }
    if kind_of(shown, grown) != SURFACE || kind_of(grown, grown) != PICKABLE_POINT {
        return shown;
    }
    return nearest_tied_with(grown, at);
}
