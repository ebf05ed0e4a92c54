// The id image in false colours, over the whole viewport.

@group(0) @binding(0) var ids: texture_2d<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv: vec2f = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0), uv);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let size: vec2u = textureDimensions(ids);
    let stored: u32 = textureLoad(ids, min(vec2u(in.uv * vec2f(size)), size - 1u), 0).x;
    // Steps of the golden ratio put neighbouring ids far apart in hue.
    let hash: u32 = stored * 0x9e3779b9u;
    let hue: f32 = f32(hash >> 16u) / 65536.0;
    let light: f32 = 0.5 + f32((hash >> 8u) & 255u) / 510.0;
    let wave: vec3f = 0.55 + 0.45 * cos(6.2831853 * (hue + vec3f(0.0, 1.0, 2.0) / 3.0));
    // The background dims the picture under it.
    return select(vec4f(for_target(wave * wave * light), 1.0), vec4f(0.0, 0.0, 0.0, 0.9), stored == 0u);
}
