// Copies a picture over the whole viewport. `viewport.wgsl` is put in front of this.

@group(0) @binding(0) var picture: texture_2d<f32>;

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return textureLoad(picture, texel_at(in, textureDimensions(picture)), 0);
}
