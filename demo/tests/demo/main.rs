//! The built program, run as a user runs it.

#[path = "../../src/window/hand.rs"]
mod hand;
mod headless;
mod touch;
#[cfg(target_os = "linux")]
mod window;

use std::{path::PathBuf, process::Command};

/// A folder of one test's own, in which the demo runs.
struct Folder(PathBuf);

impl Folder {
    fn new(test: &str) -> Self {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("demo-{test}-{}", std::process::id()));
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.join(name), contents).unwrap();
    }

    /// A square of side 2 that faces +Z, once at each of `places`, with its buffer in another file.
    fn write_squares(&self, name: &str, places: &[[f32; 3]]) {
        let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0f32, 1.0, 0.0]];
        let numbers = corners.iter().chain(places).flatten();
        let bytes: Vec<_> = numbers.flat_map(|number| number.to_le_bytes()).collect();
        let gltf = serde_json::json!({
            "asset": {"version": "2.0"},
            "extensionsUsed": ["EXT_mesh_gpu_instancing"],
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
            "materials": [{"doubleSided": true}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4, "min": corners[0], "max": corners[3]},
                {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "type": "VEC3", "count": places.len()},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": bytes.len(), "byteStride": 12}],
            "buffers": [{"uri": format!("{name}%20data.bin"), "byteLength": bytes.len()}],
        });
        self.write(&format!("{name} data.bin"), bytes);
        self.write(name, gltf.to_string());
    }

    /// The demo with no display.
    fn demo(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_becalm-demo"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0);
    }
}
