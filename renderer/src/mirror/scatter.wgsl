// Copies packed blocks to their places in a column: one word an invocation.

struct Packet {
    blocks: u32,
    block_words: u32,
    // The index of each block, then the words of all the blocks.
    data: array<u32>,
}

@group(0) @binding(0) var<storage, read> packet: Packet;
@group(0) @binding(1) var<storage, read_write> column: array<u32>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let word: u32 = id.y * groups.x * 64u + id.x;
    let block: u32 = word / packet.block_words;
    if block < packet.blocks {
        let place: u32 = packet.data[block] * packet.block_words + word % packet.block_words;
        column[place] = packet.data[packet.blocks + word];
    }
}
