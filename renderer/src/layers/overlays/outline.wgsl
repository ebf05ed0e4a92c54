
// Colours the empty pixels that have an id within two pixels. `OutlineBlock` is put in front of this.

@group(0) @binding(0) var<uniform> block: OutlineBlock;
@group(0) @binding(1) var ids: texture_2d<u32>;

const WIDTH_PX: f32 = 2.0;

struct Corner {
    @builtin(position) position: vec4f,
    // In the texture of ids.
    @location(0) at_px: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    // The bits of these two numbers are the corners of a square's two triangles.
    let corner: vec2f = vec2f(vec2u(0x32u >> index, 0x2cu >> index) & vec2u(1u));
    let at_px: vec2f = corner * (block.size_px + 2.0 * WIDTH_PX) - WIDTH_PX;
    let ndc: vec2f = (block.corner_px + at_px) / block.viewport_px * 2.0 - 1.0;
    return Corner(vec4f(ndc.x, -ndc.y, 0.5, 1.0), at_px);
}

fn has_id(at: vec2i) -> bool {
    let inside: vec2i = clamp(at, vec2i(0), vec2i(block.size_px) - 1);
    return all(inside == at) & (textureLoad(ids, inside, 0).x != 0u);
}

// Whether there is an id at this offset, turned by any number of quarters.
fn has_id_around(at: vec2i, offset: vec2i) -> bool {
    let turned: vec2i = vec2i(-offset.y, offset.x);
    return has_id(at + offset) | has_id(at + turned) | has_id(at - offset) | has_id(at - turned);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let at: vec2i = vec2i(floor(in.at_px));
    let is_near: bool = has_id_around(at, vec2i(1, 0)) | has_id_around(at, vec2i(1, 1)) | has_id_around(at, vec2i(2, 0));
    let alpha: f32 = select(0.0, saturate(block.color.a), is_near & !has_id(at));
    return vec4f(for_target(max(block.color.rgb, vec3f(0.0))), 1.0) * alpha;
}
