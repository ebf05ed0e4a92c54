// Copies packed blocks to their places in a column. The Rust side declares:
//   Unit         what is copied at once: vec4u if the block size allows, else u32
//   BLOCK_UNITS  the units of a block
//   BLOCK_WORDS  its 4-byte words
//   SHARE        the units that one invocation copies: a divisor of BLOCK_UNITS, at most 4
//   values       binding 0, the packet as an array of units

@group(0) @binding(1) var<storage, read_write> column: array<Unit>;
// The whole packet again, for its indices and their number.
@group(0) @binding(2) var<storage, read> words: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn scatter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let blocks: u32 = words[arrayLength(&words) - 1u];
    let unit: u32 = (id.y * groups.x * WORKGROUP_SIZE + id.x) * SHARE;
    if unit >= blocks * BLOCK_UNITS {
        return;
    }
    let place: u32 = words[blocks * BLOCK_WORDS + unit / BLOCK_UNITS] * BLOCK_UNITS + unit % BLOCK_UNITS;
    // Unrolled, since wgpu adds a counter to every loop.
    column[place] = values[unit];
    if SHARE > 1u { column[place + 1u] = values[unit + 1u]; }
    if SHARE > 2u { column[place + 2u] = values[unit + 2u]; }
    if SHARE > 3u { column[place + 3u] = values[unit + 3u]; }
}
