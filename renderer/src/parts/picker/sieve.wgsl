// Copies the texels of listed objects from an image of the whole view into one of a window.

@group(0) @binding(0) var whole: texture_2d<u32>;
// First the number of objects and the window's corner. Then each object's stored id and tag, in ascending order.
@group(0) @binding(1) var list: texture_2d<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.5, 1.0);
}

fn entry(number: u32) -> vec4u {
    let width: u32 = textureDimensions(list).x;
    return textureLoad(list, vec2u(number % width, number / width), 0);
}

fn is_listed(key: vec2u) -> bool {
    var low: u32 = 1u;
    var high: u32 = entry(0u).x;
    while low < high {
        let middle: u32 = (low + high) / 2u;
        let own: vec2u = entry(middle).xy;
        if own.x < key.x || (own.x == key.x && own.y < key.y) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return all(entry(low).xy == key);
}

fn sifted(position: vec4f) -> vec4u {
    let texel: vec4u = textureLoad(whole, vec2u(position.xy) + entry(0u).yz, 0);
    if texel.x == 0u || !is_listed(texel.xz) {
        discard;
    }
    return texel;
}

@fragment
fn painted(@builtin(position) position: vec4f) -> @location(0) vec4u {
    return sifted(position);
}

struct Deep {
    @location(0) texel: vec4u,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn by_depth(@builtin(position) position: vec4f) -> Deep {
    let texel: vec4u = sifted(position);
    // What lies on the far plane must still pass a strict test.
    return Deep(texel, clamp(bitcast<f32>(texel.y), 1e-30, 0.9999999));
}
