//! The declaration macro.

/// Declares a struct that Rust, WGSL and GLSL's std140 lay out alike, or that does not compile.
///
/// The struct is `#[repr(C)]`, `Clone`, `Copy`, `Pod` and `Zeroable`; derive anything else as
/// usual. It gets `FIELDS`, `wgsl()`, `glsl()` and `check_wgsl()`, which
/// [`PointBlock`](crate::PointBlock) shows. The [crate's page](crate) lists the field types, among
/// which are other blocks.
///
/// A field whose name starts with `_` is padding, and may be any `Pod` type of whole 4-byte words.
///
/// ```
/// use becalm_uniforms::{glam::UVec2, uniform_block};
///
/// uniform_block! {
///     #[derive(Debug, Default)]
///     pub struct Tile {
///         pub level: u32,
///         _pad: u32, // Without this, `origin` is refused.
///         pub origin: UVec2,
///     }
/// }
/// assert_eq!(Tile::FIELDS[2].offset(), 8);
/// ```
#[macro_export]
macro_rules! uniform_block {
    (
        $(#[$attribute:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_vis:vis $field:ident: $ty:ty),+ $(,)?
        }
    ) => {
        use $crate::__private::derives::*;

        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #[derive($crate::bytemuck::Pod, $crate::bytemuck::Zeroable)]
        #[bytemuck(crate = "__becalm_uniforms_bytemuck")]
        #[repr(C)]
        $(#[$attribute])*
        $vis struct $name {
            $($(#[$field_attribute])* $field_vis $field: $ty),+
        }

        impl $name {
            /// The offset table: every field in order, padding included.
            pub const FIELDS: &'static [$crate::Field] = {
                #[allow(unused_imports)]
                use $crate::__private::Unsupported as _;
                &[$($crate::__private::field(
                    ::core::stringify!($field),
                    ::core::mem::offset_of!($name, $field),
                    ::core::mem::size_of::<$ty>(),
                    $crate::__private::Probe::<$ty>::TYPE,
                )),+]
            };

            /// The WGSL declaration of a struct with the same name and layout, after one
            /// declaration of each block that it holds.
            pub fn wgsl() -> $crate::__private::String {
                $crate::__private::wgsl(::core::stringify!($name), Self::FIELDS)
            }

            /// The same declarations in GLSL, for a member of a `layout(std140) uniform` block.
            /// A name that GLSL reserves gets a leading `_`, and an array of arrays is one array.
            pub fn glsl() -> $crate::__private::String {
                $crate::__private::glsl(::core::stringify!($name), Self::FIELDS)
            }

            /// Checks that the struct `name` in a WGSL `source` reads these bytes as they are meant.
            ///
            /// # Errors
            /// If that struct is missing or cannot be read, or with every field that differs.
            pub fn check_wgsl(
                source: &str,
                name: &str,
            ) -> ::core::result::Result<(), $crate::DriftError> {
                $crate::__private::check_wgsl(Self::FIELDS, source, name)
            }
        }

        impl $crate::__private::Supported for $name {
            const TYPE: &'static $crate::__private::Type =
                &$crate::__private::Type::Block(::core::stringify!($name), Self::FIELDS);
        }

        // A constant is evaluated by the compiler, so a refusal is a compile error.
        const _: () = $crate::__private::enforce(
            ::core::stringify!($name),
            $name::FIELDS,
            ::core::mem::size_of::<$name>(),
        );
    };
}
