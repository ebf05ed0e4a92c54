// Colours each pixel that is within the line's width of an outlined object, unless it shows an outlined
// object that is in front of that one. `OutlineBlock` is put in front of this file.

@group(0) @binding(0) var<uniform> block: OutlineBlock;
@group(0) @binding(1) var ids: texture_2d<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    // In the texture of ids.
    @location(0) at_px: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    // The bits of these two numbers are the corners of a square's two triangles.
    let corner: vec2f = vec2f(vec2u(0x32u >> index, 0x2cu >> index) & vec2u(1u));
    let at_px: vec2f = corner * (block.size_px + 2.0 * block.width_px) - block.width_px;
    let ndc: vec2f = (block.corner_px + at_px) / block.viewport_px * 2.0 - 1.0;
    return Corner(vec4f(ndc.x, -ndc.y, 0.5, 1.0), at_px);
}

fn texel(at: vec2i) -> vec4u {
    let inside: vec2i = clamp(at, vec2i(0), vec2i(block.size_px) - 1);
    return select(vec4u(0u), textureLoad(ids, inside, 0), all(inside == at));
}

// Whether the line of the object at `at` lies over `own`. Of two objects, only one draws over the other.
fn covers(at: vec2i, own: vec4u) -> bool {
    let other: vec4u = texel(at);
    let nearer_by: f32 = (bitcast<f32>(own.y) - bitcast<f32>(other.y)) * block.depth_sign;
    let is_later: bool = (other.x > own.x) | ((other.x == own.x) & (other.z > own.z));
    let is_in_front: bool = (nearer_by > 0.0) | ((nearer_by == 0.0) & is_later);
    return (other.x != 0u) & ((own.x == 0u) | (any(other.xz != own.xz) & is_in_front));
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let at: vec2i = vec2i(floor(in.at_px));
    let own: vec4u = texel(at);
    if own.x != 0u && block.is_around_each == 0u {
        discard;
    }
    // This goes through a quarter of a disc, and turns each offset four ways.
    let width: i32 = i32(block.width_px);
    var is_near: bool = false;
    for (var x: i32 = 1; x <= width && !is_near; x++) {
        for (var y: i32 = 0; x * x + y * y <= width * width; y++) {
            is_near |= covers(at + vec2i(x, y), own) | covers(at + vec2i(-y, x), own);
            is_near |= covers(at - vec2i(x, y), own) | covers(at - vec2i(-y, x), own);
        }
    }
    let alpha: f32 = select(0.0, saturate(block.color.a), is_near);
    return vec4f(for_target(max(block.color.rgb, vec3f(0.0))), 1.0) * alpha;
}
