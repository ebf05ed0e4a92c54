//! What is lost when an extension is not read, which decides whether a file may require it.

/// The extensions that the loader reads.
pub(super) const READ: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// The scopes of extensions, such as `lights` in `KHR_lights_punctual`, that concern nothing in a `Model`.
const UNUSED_SCOPES: [&str; 5] = ["animation", "audio", "lights", "physics", "xmp"];

/// Other extensions that leave the triangles and their colours as the core of the file gives them.
const UNUSED: &[&str] = &[
    // Data about the model.
    "AGI_stk_metadata",
    "EXT_feature_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "FB_ngon_encoding",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    // How it behaves. The stored pose is shown, as it is for an animation.
    "AGI_articulations",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    // Further materials to choose from, beside each primitive's own.
    "KHR_materials_variants",
    // How a surface reflects light, which is left out as its roughness is.
    "ADOBE_materials_clearcoat_specular",
    "ADOBE_materials_clearcoat_tint",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "MSFT_packing_normalRoughnessMetallic",
    "MSFT_packing_occlusionRoughnessMetallic",
];

/// What a model would have wrong without an extension.
pub(super) enum Loss {
    Nothing,
    /// Its colours, textures or transparency.
    Looks,
    /// Its triangles, or which of them show. An unknown extension might change either.
    Shapes,
}

pub(super) fn loss_without(name: &str) -> Loss {
    // By the registry's convention, the word after the vendor is an extension's scope.
    let scope = name.split('_').nth(1).unwrap_or_default();
    if UNUSED_SCOPES.contains(&scope) || UNUSED.contains(&name) {
        Loss::Nothing
    } else if matches!(scope, "materials" | "techniques" | "texture") {
        Loss::Looks
    } else {
        Loss::Shapes
    }
}
