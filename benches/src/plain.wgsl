// Instanced quads with nothing but a position and a colour. Rust adds `RADIUS_PX` and the id functions.

struct Camera {
    clip_from_world: mat4x4f,
    viewport_px: vec2f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) id: u32,
    @location(2) @interpolate(flat, either) color: vec4f,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @builtin(vertex_index) corner: u32,
    @builtin(instance_index) instance: u32,
) -> Corner {
    let offset: vec2f = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let clip: vec4f = camera.clip_from_world * vec4f(position, 1.0);
    let shift: vec2f = offset * 2.0 * RADIUS_PX / camera.viewport_px * clip.w;
    return Corner(vec4f(clip.xy + shift, clip.zw), offset, instance + 1u, color);
}

@fragment
fn id(in: Corner) -> @location(0) u32 {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return in.id;
}

// The same for the picker's target.
@fragment
fn texel(in: Corner) -> @location(0) vec4u {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return pick_texel(pick_id(0u, in.id - 1u), 0u, in.position.z);
}

@fragment
fn disc(in: Corner) -> @location(0) vec4f {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return in.color;
}

@fragment
fn square(in: Corner) -> @location(0) vec4f {
    return in.color;
}
