// Nodes and edges are both segments with round ends. A node's segment has no length.

struct Camera {
    clip_from_world: mat4x4f,
    // Added to every radius, in world units. It is the same on screen at any zoom.
    stroke: f32,
}
@group(0) @binding(0) var<uniform> camera: Camera;

struct Corner {
    @builtin(position) position: vec4f,
    // From the segment's middle: along it, and across it.
    @location(0) local: vec2f,
    @location(1) @interpolate(flat, either) half_length: f32,
    @location(2) @interpolate(flat, either) radius: f32,
    @location(3) @interpolate(flat, either) color: vec4f,
    @location(4) @interpolate(flat, either) id: u32,
}

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) start: vec2f,
    @location(1) end: vec2f,
    @location(2) own_radius: f32,
    @location(3) color: vec4f,
    @location(4) id: u32,
) -> Corner {
    let radius: f32 = own_radius + camera.stroke;
    let half_length: f32 = distance(start, end) / 2.0;
    let along: vec2f = select(vec2f(1.0, 0.0), normalize(end - start), half_length > 0.0);
    let across: vec2f = vec2f(-along.y, along.x);
    let side: vec2f = vec2f(vec2u(corner % 2u, corner / 2u)) * 2.0 - 1.0;
    let local: vec2f = side * vec2f(half_length + radius, radius);
    let world: vec2f = (start + end) / 2.0 + local.x * along + local.y * across;
    return Corner(camera.clip_from_world * vec4f(world, 0.0, 1.0), local, half_length, radius, color, id);
}

fn is_outside(in: Corner) -> bool {
    let past_end: f32 = max(abs(in.local.x) - in.half_length, 0.0);
    return length(vec2f(past_end, in.local.y)) > in.radius;
}

@fragment
fn color(in: Corner) -> @location(0) vec4f {
    if is_outside(in) {
        discard;
    }
    return in.color;
}

// Picking adds only this entry point, and the `id` that it reads.
@fragment
fn id(in: Corner) -> @location(0) vec4u {
    if is_outside(in) {
        discard;
    }
    return pick_texel(in.id, 0u, in.position.z);
}
