// Preceded by the `Camera` and `Surface` blocks, the id functions, `for_target` and constants from Rust.

@group(0) @binding(0) var<uniform> camera: Camera;

@group(1) @binding(0) var<storage> matrices: array<mat4x4f>;
// An array of vec3f would have a stride of 16 bytes, and the column's is 12.
@group(1) @binding(1) var<storage> colors: array<f32>;
@group(1) @binding(2) var<storage> opacities: array<f32>;
@group(1) @binding(3) var<storage> lights: array<f32>;
@group(1) @binding(4) var<storage> sky_lights: array<f32>;
@group(1) @binding(5) var<storage> emissives: array<vec4f>;
@group(1) @binding(6) var<storage> layers: array<u32>;

@group(2) @binding(0) var<uniform> surface: Surface;
@group(2) @binding(1) var base_texture: texture_2d<f32>;
@group(2) @binding(2) var texture_sampler: sampler;

@group(3) @binding(0) var bank_0: texture_2d<f32>;
@group(3) @binding(1) var bank_1: texture_2d<f32>;
@group(3) @binding(2) var bank_2: texture_2d<f32>;
@group(3) @binding(3) var bank_3: texture_2d<f32>;
@group(3) @binding(4) var bank_4: texture_2d<f32>;
@group(3) @binding(5) var bank_5: texture_2d<f32>;
@group(3) @binding(6) var bank_6: texture_2d<f32>;
@group(3) @binding(7) var bank_7: texture_2d<f32>;
// The texture layer that each of those holds.
@group(3) @binding(8) var<uniform> bank_layers: array<vec4u, 2>;

// Reading a bank is slow on a software adapter, even where no fragment does.
override CUSTOM_TEXTURES: bool = false;

const TO_KEY_LIGHT: vec3f = vec3f(0.28, 0.8, 0.53);
const KEY_LIGHT: vec3f = vec3f(0.7, 0.66, 0.58);
const SKY: vec3f = vec3f(0.36, 0.41, 0.5);
const GROUND: vec3f = vec3f(0.13, 0.115, 0.1);

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // Of the instance: its slot with the MIRRORED bit, and its generation.
    @location(4) entry: vec2u,
    @location(5) primitive: u32,
}

struct Corner {
    // Every pipeline must compute the same depths, or ties would depend on the pipeline.
    @builtin(position) @invariant position: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) @interpolate(flat, either) emissive: vec3f,
    @location(4) @interpolate(flat, either) opacity: f32,
    // The key light's level, and then the sky's.
    @location(5) @interpolate(flat, either) light: vec2f,
    // The entry of the list, and then the primitive.
    @location(6) @interpolate(flat, either) entry: vec3u,
    @location(7) @interpolate(flat, either) layer: u32,
}

// A `Corner` as the fragment stage gets it. GLES refuses `@invariant` on an input.
struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) @interpolate(flat, either) emissive: vec3f,
    @location(4) @interpolate(flat, either) opacity: f32,
    @location(5) @interpolate(flat, either) light: vec2f,
    @location(6) @interpolate(flat, either) entry: vec3u,
    @location(7) @interpolate(flat, either) layer: u32,
}

// Zero stays zero.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

// The cofactor matrix turns normals as the inverse transpose does, even where there is no inverse.
fn turn_normal(m: mat4x4f, normal: vec3f) -> vec3f {
    // Scaled so that the products neither overflow nor vanish.
    let reach: vec3f = max(abs(m[0].xyz), max(abs(m[1].xyz), abs(m[2].xyz)));
    let scale: f32 = 1.0 / max(max(reach.x, reach.y), max(reach.z, 1e-36));
    let x: vec3f = m[0].xyz * scale;
    let y: vec3f = m[1].xyz * scale;
    let z: vec3f = m[2].xyz * scale;
    return unit(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * normal);
}

@vertex
fn vertex(in: Vertex) -> Corner {
    let slot: u32 = in.entry.x & ~MIRRORED;
    let world_from_model: mat4x4f = matrices[slot];
    let world: vec3f = (world_from_model * vec4f(in.position, 1.0)).xyz;
    let tint: vec3f = vec3f(colors[3u * slot], colors[3u * slot + 1u], colors[3u * slot + 2u]);
    let emissive: vec4f = emissives[slot];

    var out: Corner;
    out.position = camera.clip_from_world * vec4f(world, 1.0);
    out.normal = turn_normal(world_from_model, in.normal) * select(1.0, -1.0, in.entry.x >= MIRRORED);
    out.uv = in.uv;
    out.color = in.color * vec4f(tint, 1.0);
    out.emissive = surface.emissive + emissive.rgb * emissive.a;
    out.opacity = min(opacities[slot], 1.0);
    out.light = vec2f(lights[slot], sky_lights[slot]);
    out.entry = vec3u(in.entry, in.primitive);
    out.layer = layers[slot];
    return out;
}

fn base_color(in: Fragment) -> vec4f {
    // Which bank is read differs between neighbouring fragments, so derivatives are taken before.
    let dx: vec2f = dpdx(in.uv);
    let dy: vec2f = dpdy(in.uv);
    var texel: vec4f = vec4f(1.0);
    if surface.textured != 0u {
        texel = textureSample(base_texture, texture_sampler, in.uv);
    }
    let binding: u32 = in.layer % BANK_SIZE;
    if CUSTOM_TEXTURES && in.layer == bank_layers[binding / 4u][binding % 4u] {
        switch binding {
            case 0u: { texel = textureSampleGrad(bank_0, texture_sampler, in.uv, dx, dy); }
            case 1u: { texel = textureSampleGrad(bank_1, texture_sampler, in.uv, dx, dy); }
            case 2u: { texel = textureSampleGrad(bank_2, texture_sampler, in.uv, dx, dy); }
            case 3u: { texel = textureSampleGrad(bank_3, texture_sampler, in.uv, dx, dy); }
            case 4u: { texel = textureSampleGrad(bank_4, texture_sampler, in.uv, dx, dy); }
            case 5u: { texel = textureSampleGrad(bank_5, texture_sampler, in.uv, dx, dy); }
            case 6u: { texel = textureSampleGrad(bank_6, texture_sampler, in.uv, dx, dy); }
            default: { texel = textureSampleGrad(bank_7, texture_sampler, in.uv, dx, dy); }
        }
    }
    return in.color * texel;
}

// A mirrored instance or camera turns the winding round.
fn is_front(in: Fragment, counter_clockwise: bool) -> bool {
    return counter_clockwise == ((in.entry.x >= MIRRORED) == (camera.mirrored != 0u));
}

fn is_drawn(front: bool, alpha: f32) -> bool {
    return (front || surface.double_sided != 0u) && alpha >= surface.cutoff;
}

fn shade(in: Fragment, base: vec4f, front: bool) -> vec4f {
    var color: vec3f = base.rgb;
    if surface.unlit == 0u {
        let normal: vec3f = unit(in.normal) * select(-1.0, 1.0, front);
        // The key light wraps a little way round, which softens its edge.
        let key: vec3f = KEY_LIGHT * saturate((dot(normal, TO_KEY_LIGHT) + 0.25) / 1.25);
        let sky: vec3f = mix(GROUND, SKY, normal.y * 0.5 + 0.5);
        color *= key * in.light.x + sky * in.light.y;
    }
    color = for_target(max(color + in.emissive, vec3f(0.0)));
    return vec4f(color, in.opacity * select(1.0, saturate(base.a), surface.blend != 0u));
}

// The pipeline culls back faces, and with no `discard` depth is tested early.
@fragment
fn plain(in: Fragment) -> @location(0) vec4f {
    return shade(in, base_color(in), true);
}

@fragment
fn general(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> @location(0) vec4f {
    let base: vec4f = base_color(in);
    let front: bool = is_front(in, counter_clockwise);
    if !is_drawn(front, base.a) {
        discard;
    }
    return shade(in, base, front);
}

@fragment
fn id(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> @location(0) vec4u {
    if !is_drawn(is_front(in, counter_clockwise), base_color(in).a) {
        discard;
    }
    let object: u32 = pick_id(surface.source, in.entry.x & ~MIRRORED);
    return pick_texel_detail(object, in.entry.y, in.position.z, in.entry.z);
}
