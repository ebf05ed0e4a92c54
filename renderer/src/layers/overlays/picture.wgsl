// Copies a picture over the whole viewport.

@group(0) @binding(0) var picture: texture_2d<f32>;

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
    let size: vec2u = textureDimensions(picture);
    return textureLoad(picture, min(vec2u(in.uv * vec2f(size)), size - 1u), 0);
}
