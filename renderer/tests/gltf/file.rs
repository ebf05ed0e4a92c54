//! Writes the files.

use becalm_renderer::{GltfError, GltfScene, Primitive, load_gltf, load_gltf_lenient};
use serde_json::{Value, json};

pub(crate) const I8: u32 = 5120;
pub(crate) const U8: u32 = 5121;
pub(crate) const I16: u32 = 5122;
pub(crate) const U16: u32 = 5123;
pub(crate) const U32: u32 = 5125;
pub(crate) const F32: u32 = 5126;

pub(crate) const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl File {
    /// One node, whose mesh has these positions in accessor 0, and no scene.
    pub(crate) fn new(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "buffers": [{}], "bufferViews": [], "accessors": [],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.accessor("VEC3", F32, positions);
        file
    }

    /// A triangle whose material has this image.
    pub(crate) fn textured(image: &[u8]) -> Self {
        let mut file = Self::new(&TRIANGLE);
        file.json["images"] = json!([{"bufferView": file.view(image), "mimeType": "image/png"}]);
        file.json["textures"] = json!([{"source": 0}]);
        file.json["materials"] =
            json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        file.primitive()["material"] = json!(0);
        file
    }

    pub(crate) fn view<T: bytemuck::Pod>(&mut self, data: &[T]) -> Value {
        let view =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend(bytemuck::cast_slice::<T, u8>(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.binary.len());
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor<T: bytemuck::Pod>(
        &mut self,
        kind: &str,
        component: u32,
        data: &[T],
    ) -> Value {
        let view = self.view(data);
        self.push("accessors", json!({"bufferView": view, "type": kind, "componentType": component, "count": data.len()}))
    }

    pub(crate) fn normalized<T: bytemuck::Pod>(
        &mut self,
        kind: &str,
        component: u32,
        data: &[T],
    ) -> Value {
        let index = self.accessor(kind, component, data);
        self.json["accessors"][index.as_u64().unwrap() as usize]["normalized"] = json!(true);
        index
    }

    /// The `sparse` object of an accessor of vectors.
    pub(crate) fn sparse(&mut self, indices: &[u16], values: &[[f32; 3]]) -> Value {
        json!({
            "count": indices.len(),
            "indices": {"bufferView": self.view(indices), "componentType": U16},
            "values": {"bufferView": self.view(values)},
        })
    }

    pub(crate) fn push(&mut self, array: &str, value: Value) -> Value {
        let array = self.json[array].as_array_mut().unwrap();
        array.push(value);
        json!(array.len() - 1)
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |n: usize| (n as u32).to_le_bytes();
        let total = 28 + text.len() + self.binary.len();
        let binary = &self.binary;
        [
            &b"glTF"[..],
            &word(2),
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(binary.len()),
            b"BIN\0",
            binary,
        ]
        .concat()
    }

    pub(crate) fn load(&self) -> Result<GltfScene, GltfError> {
        load(&self.glb())
    }

    /// The first primitive of the first model.
    pub(crate) fn first(&self) -> Primitive {
        self.load().unwrap().models[0].model.primitives()[0].clone()
    }
}

/// With no external files.
pub(crate) fn load(bytes: &[u8]) -> Result<GltfScene, GltfError> {
    load_gltf(bytes, |_| Err(std::io::ErrorKind::NotFound.into()))
}

pub(crate) fn lenient(file: &File) -> Result<GltfScene, GltfError> {
    load_gltf_lenient(&file.glb(), |uri| panic!("{uri} was fetched"))
}

pub(crate) fn corners(primitive: &Primitive) -> Vec<[f32; 3]> {
    primitive.indices().iter().map(|&i| primitive.vertices()[i as usize].position).collect()
}

#[track_caller]
pub(crate) fn assert_near<T: bytemuck::Pod + std::fmt::Debug>(found: &[T], expected: &[T]) {
    let [a, b] = [found, expected].map(bytemuck::cast_slice::<T, f32>);
    let near = a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(near, "{found:?} is not {expected:?}");
}

pub(crate) fn instancing(attributes: Value) -> Value {
    json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}})
}

pub(crate) fn data_uri(bytes: &[u8]) -> String {
    let digits: Vec<char> =
        ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let mut uri = String::from("data:application/octet-stream;base64,");
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, i| bits << 8 | usize::from(*chunk.get(i).unwrap_or(&0)));
        uri.extend(
            (0..4).map(|i| if i > chunk.len() { '=' } else { digits[bits >> (18 - 6 * i) & 63] }),
        );
    }
    uri
}

pub(crate) fn png(
    [width, height]: [u32; 2],
    color: png::ColorType,
    depth: png::BitDepth,
    data: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub(crate) fn red_png() -> Vec<u8> {
    png([1, 1], png::ColorType::Rgb, png::BitDepth::Eight, &[255, 0, 0])
}

/// A mid-grey JPEG with data for 8×8 texels, whatever size it claims. A comment before its frame
/// looks like the frame of a 1×1 thumbnail.
pub(crate) fn jpeg(width: u16, height: u16) -> Vec<u8> {
    let segment = |marker: u8, parts: &[&[u8]]| {
        let data = parts.concat();
        [&[0xFF, marker][..], &(data.len() as u16 + 2).to_be_bytes(), &data].concat()
    };
    // Each Huffman table has one code, for "no difference" and for "end of block".
    let table = |class: u8| segment(0xC4, &[&[class, 1], &[0; 16]]);
    [
        vec![0xFF, 0xD8],
        segment(0xFE, &[&[0xFF, 0xC0, 0, 11, 8, 0, 1, 0, 1]]),
        segment(0xDB, &[&[0], &[1; 64]]),
        segment(0xC0, &[&[8], &height.to_be_bytes(), &width.to_be_bytes(), &[1, 1, 0x11, 0]]),
        table(0x00),
        table(0x10),
        segment(0xDA, &[&[1, 1, 0, 0, 63, 0]]),
        vec![0x3F, 0xFF, 0xD9],
    ]
    .concat()
}

/// Returns the result, and the most bytes that were allocated at once on the way to it.
pub(crate) fn with_peak<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let mut result = None;
    let peak = allocation_counter::measure(|| result = Some(work())).bytes_max;
    (result.unwrap(), peak)
}
