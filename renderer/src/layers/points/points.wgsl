// Points as flat discs. The two blocks, the constants, `for_target` and the id functions come from Rust.
//
// Nothing here branches on a uniform, not even by `&&`: lavapipe would specialise the shader anew
// for every submission, which costs more than ten picks.
//
// Each vertex output's position is `@invariant`, since the picture and a pick must agree on depth. GLES
// refuses that on an input, so each fragment has a struct of its own.

@group(0) @binding(0) var<uniform> block: PointBlock;
@group(1) @binding(0) var<uniform> cloud: CloudBlock;

const SQRT_2: f32 = 1.4142136;
const RING_SCALE: f32 = 8.0;
const RING_WIDTH_PX: f32 = 1.5;
const TINT: vec3f = vec3f(1.0, 0.0, 1.0);
const TINT_SHARE: f32 = 0.75;
// The subpixel precision that every rasteriser has, in steps to a pixel.
const GRID: f32 = 16.0;
// The most that a 16-bit float target holds.
const BRIGHTEST: f32 = 65504.0;
// Keeps the size of a point at the very eye finite.
const LEAST_W: f32 = 1e-18;
// Before the near plane. Three equal corners draw nothing anyway.
const NOWHERE: vec4f = vec4f(0.0, 0.0, -1.0, 1.0);

// A pick's list of candidates may come from several clouds, and puts other values in some places.
struct PointRecord {
    @location(0) position_and_radius: vec4f,
    // The magnitude. A candidate has its cloud's extent.
    @location(1) magnitude_or_extent: f32,
    // The weight, the colour with the flags, and the index. A candidate has its weight, tag and whole id.
    @location(2) words: vec3u,
}

struct Disc {
    // Zero area where the point is not drawn.
    corner: vec4f,
    // From the centre to the corner, in radii.
    offset: vec2f,
    radius_px: f32,
    // Premultiplied.
    color: vec4f,
}

fn has_flag(point: PointRecord, flag: u32) -> bool {
    return (point.words.y & flag) != 0u;
}

fn is_hidden(point: PointRecord) -> bool {
    return has_flag(point, HIDDEN)
        | ((block.real_only != 0u) & has_flag(point, ESTIMATED))
        | ((block.bias_mode == VOLUME_LIMITED) & (point.magnitude_or_extent > block.abs_mag_limit));
}

fn disc(point: PointRecord, vertex: u32, scale: f32) -> Disc {
    let position: vec3f = point.position_and_radius.xyz;
    let clip: vec4f = block.view_proj * vec4f(position, 1.0);
    let natural_px: f32 = point.position_and_radius.w / max(clip.w, LEAST_W) * block.px_per_rad;
    let radius_px: f32 = min(max(block.point_size_px, natural_px), LARGEST_PX);

    let is_weighted: bool = block.bias_mode > VOLUME_LIMITED;
    let weight: f32 = select(1.0, bitcast<f32>(point.words.x), is_weighted);
    let away: f32 = distance(position, block.camera_position);
    let is_candidate: bool = cloud.is_cloud == 0u;
    let extent: f32 = select(cloud.extent, point.magnitude_or_extent, is_candidate);
    let dimming: f32 = select(1.0, 1.0 + away / extent, block.depth_fade != 0u);
    let intensity: f32 = block.brightness * weight / dimming;
    let band_px: f32 = block.fade_end_px - block.fade_start_px;
    let faded: f32 = smoothstep(0.0, 1.0, (radius_px - block.fade_start_px) / band_px);
    let opacity: f32 = select(1.0, 1.0 - faded, band_px > 0.0);
    // Each channel is the square root of its light, in ten bits.
    let bits: u32 = point.words.y;
    let root: vec3f = vec3f(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u)) / 1023.0;
    let tint: f32 = select(0.0, TINT_SHARE, (block.highlight_fallback != 0u) & has_flag(point, ESTIMATED));
    let color: vec3f = mix(root * root, TINT, tint);

    let in_depth: bool = (clip.w > 0.0) & (clip.z >= 0.0) & (clip.z <= clip.w);
    // A point that `fade` has made invisible stays pickable, since the host is expected to draw it in another
    // way.
    let bright: bool = intensity * select(opacity, 1.0, block.pick_pass != 0u) >= FAINTEST;
    // A candidate has passed the filters already.
    let drawn: bool = in_depth & bright & (is_candidate | !is_hidden(point));

    // One right triangle around the disc costs less than a quad's two. It is fitted to the disc's
    // part of the viewport here, since a clipper would spoil a huge one's offsets.
    let half_px: vec2f = block.viewport_px / 2.0;
    let centre: vec2f = clip.xy / clip.w * half_px;
    let reach: f32 = scale * radius_px;
    let least: vec2f = max(centre - reach, -half_px);
    let most: vec2f = min(centre + reach, half_px);
    // Its corners are on the grid, so that the rasteriser does not move the disc by snapping them. The
    // index counts on that to tell which points reach a pixel.
    let low: vec2f = floor(least * GRID) / GRID;
    let around_disc: f32 = SQRT_2 * reach - dot(low - centre, vec2f(1.0));
    let around_box: f32 = dot(most - low, vec2f(1.0));
    let leg: f32 = ceil(min(around_disc, around_box) * GRID) / GRID;
    let corner: vec2f = low + leg * vec2f(f32(vertex & 1u), f32(vertex >> 1u));
    let placed: vec4f = vec4f(corner / half_px, clip.z / clip.w, 1.0);
    let on_screen: bool = (leg > 0.0) & all(most > least);
    return Disc(
        select(NOWHERE, placed, drawn & on_screen),
        (corner - centre) / reach,
        reach,
        vec4f(for_target(color * clamp(intensity, 0.0, BRIGHTEST)), 1.0) * opacity,
    );
}

struct Visible {
    @builtin(position) @invariant corner: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

struct VisibleFragment {
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

@vertex
fn visible_vertex(point: PointRecord, @builtin(vertex_index) vertex: u32) -> Visible {
    let shape: Disc = disc(point, vertex, 1.0);
    return Visible(shape.corner, shape.offset, shape.color);
}

@fragment
fn solid_fragment(in: VisibleFragment) -> @location(0) vec4f {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return in.color;
}

// No alpha, so that premultiplied blending adds.
@fragment
fn glow_fragment(in: VisibleFragment) -> @location(0) vec4f {
    let falloff: f32 = max(1.0 - dot(in.offset, in.offset), 0.0);
    return vec4f(in.color.rgb * falloff * falloff, 0.0);
}

struct Ring {
    @builtin(position) @invariant corner: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) radius_px: f32,
}

struct RingFragment {
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) radius_px: f32,
}

@vertex
fn ring_vertex(point: PointRecord, @builtin(vertex_index) vertex: u32) -> Ring {
    let shape: Disc = disc(point, vertex, RING_SCALE);
    return Ring(shape.corner, shape.offset, shape.radius_px);
}

@fragment
fn ring_fragment(in: RingFragment) -> @location(0) vec4f {
    let inside_px: f32 = (1.0 - length(in.offset)) * in.radius_px;
    return vec4f(saturate(min(inside_px, RING_WIDTH_PX + 1.0 - inside_px)));
}

struct Id {
    @builtin(position) @invariant corner: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) id_and_tag: vec2u,
    @location(2) @interpolate(flat, either) depth: f32,
    // By how much its radius exceeds the minimum. Padding raises only the minimum, so this point grows that
    // much less.
    @location(3) @interpolate(flat, either) excess_px: f32,
}

struct IdFragment {
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) id_and_tag: vec2u,
    @location(2) @interpolate(flat, either) depth: f32,
    @location(3) @interpolate(flat, either) excess_px: f32,
}

struct IdTexel {
    @location(0) texel: vec4u,
    // Interpolation may round, and the index counts on equal depths staying equal.
    @builtin(frag_depth) depth: f32,
}

@vertex
fn id_vertex(point: PointRecord, @builtin(vertex_index) vertex: u32) -> Id {
    let shape: Disc = disc(point, vertex, 1.0);
    let in_cloud: vec2u = vec2u(pick_id(cloud.source, point.words.z), cloud.tag);
    let id_and_tag: vec2u = select(point.words.zy, in_cloud, cloud.is_cloud != 0u);
    return Id(shape.corner, shape.offset, id_and_tag, shape.corner.z, shape.radius_px - block.point_size_px);
}

@fragment
fn id_fragment(in: IdFragment) -> IdTexel {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    let detail: u32 = bitcast<u32>(in.excess_px);
    return IdTexel(pick_texel_detail(in.id_and_tag.x, in.id_and_tag.y, in.depth, detail), in.depth);
}
