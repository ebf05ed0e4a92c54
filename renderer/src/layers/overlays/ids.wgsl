// The id image in false colours, over the whole viewport. `viewport.wgsl` is put in front of this.

@group(0) @binding(0) var ids: texture_2d<u32>;

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let stored: u32 = textureLoad(ids, texel_at(in, textureDimensions(ids)), 0).x;
    // Steps of the golden ratio put neighbouring ids far apart in hue.
    let hash: u32 = stored * 0x9e3779b9u;
    let hue: f32 = f32(hash >> 16u) / 65536.0;
    let light: f32 = 0.5 + f32((hash >> 8u) & 255u) / 510.0;
    let wave: vec3f = 0.55 + 0.45 * cos(6.2831853 * (hue + vec3f(0.0, 1.0, 2.0) / 3.0));
    // The background dims the picture under it.
    return select(vec4f(for_target(wave * wave * light), 1.0), vec4f(0.0, 0.0, 0.0, 0.9), stored == 0u);
}
