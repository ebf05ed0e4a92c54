// Copies packed blocks to their places in a column. The Rust side declares:
//   Unit         what is copied at once: vec4u if the block size allows, else u32
//   UNIT_WORDS   4 or 1
//   BLOCK_UNITS  the units of a block
//   SHARE        the units that one invocation copies: a divisor of BLOCK_UNITS, at most 4

// The number of blocks and the index of each, a word apiece; then, from the next unit, the blocks.
@group(0) @binding(0) var<storage, read> packet: array<Unit>;
@group(0) @binding(1) var<storage, read_write> column: array<Unit>;
// The packet again. Indexing into a splatted unit instead crashes the GLSL compiler of Mesa 22.
@group(0) @binding(2) var<storage, read> words: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn scatter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let blocks: u32 = words[0];
    let unit: u32 = (id.y * groups.x * WORKGROUP_SIZE + id.x) * SHARE;
    if unit >= blocks * BLOCK_UNITS {
        return;
    }
    let source: u32 = blocks / UNIT_WORDS + 1u + unit;
    let place: u32 = words[1u + unit / BLOCK_UNITS] * BLOCK_UNITS + unit % BLOCK_UNITS;
    // Unrolled, since wgpu adds a counter to every loop.
    column[place] = packet[source];
    if SHARE > 1u { column[place + 1u] = packet[source + 1u]; }
    if SHARE > 2u { column[place + 2u] = packet[source + 2u]; }
    if SHARE > 3u { column[place + 3u] = packet[source + 3u]; }
}
