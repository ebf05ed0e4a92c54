// Puts the points that show over an id image that was drawn with padding.

// With no padding: the whole scene, and only the parts that draw points.
@group(0) @binding(0) var scene: texture_2d<u32>;
@group(0) @binding(1) var points: texture_2d<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.5, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4u {
    let shown: vec4u = textureLoad(scene, vec2u(at.xy), 0);
    if shown.x == 0u || shown.x != textureLoad(points, vec2u(at.xy), 0).x {
        discard;
    }
    return shown;
}
