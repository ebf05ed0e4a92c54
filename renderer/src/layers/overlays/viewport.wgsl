// One triangle over the whole viewport, and the texel of an image that is stretched over that.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv: vec2f = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0), uv);
}

fn texel_at(in: Corner, size: vec2u) -> vec2u {
    return min(vec2u(in.uv * vec2f(size)), size - 1u);
}
