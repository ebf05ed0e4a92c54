//! Declaring which attributes an instance has.

use core::{fmt, marker::PhantomData};

use bytemuck::{Pod, Zeroable};

use crate::plan::Blocking;

/// One cache line. A column is stored as these, which aligns it for any attribute and keeps each matrix
/// within one line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([u8; 64]);

/// Declares a struct whose fields are the attributes of an instance, and a typed
/// [`Attribute`] key for each field.
///
/// The struct must be `Copy`. A field can be any [`Pod`] type that is not empty and is aligned
/// to at most 64 bytes. Each field is stored in a column of its own, so order and padding in
/// the struct do not matter.
///
/// ```
/// becalm_instancing::attribute_set! {
///     #[derive(Clone, Copy, Default)]
///     pub struct Sprite {
///         pub position: [f32; 2] as POSITION,
///         pub frame: u16 as FRAME,
///     }
/// }
///
/// let mut sprites = becalm_instancing::Instances::<Sprite>::default();
/// let hero = sprites.insert(Sprite::default());
/// sprites.set(hero, Sprite::FRAME, 3)?;
/// assert_eq!(sprites.column(Sprite::FRAME), [3]);
/// # Ok::<(), becalm_instancing::StaleHandle>(())
/// ```
#[macro_export]
macro_rules! attribute_set {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $ty:ty as $key:ident),+ $(,)?
        }
        $(__vacant = $vacant:expr;)?
    ) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $ty,)+
        }

        const _: () = {
            #[allow(non_camel_case_types)]
            enum __Index {
                $($field,)+
            }

            impl $name {
                $(
                    #[doc = concat!("The key of the `", stringify!($field), "` attribute.")]
                    $field_vis const $key: $crate::Attribute<Self, $ty> =
                        $crate::Attribute::__new(__Index::$field as usize, stringify!($field));
                )+
            }

            impl $crate::AttributeSet for $name {
                const ATTRIBUTES: &'static [$crate::AttributeInfo] = &[$(Self::$key.info(),)+];

                #[inline(always)]
                fn __visit(&self, mut visit: impl FnMut(usize, &[u8])) {
                    $(visit(__Index::$field as usize, $crate::bytemuck::bytes_of(&self.$field));)+
                }

                #[inline(always)]
                fn __comparer<'a>(
                    column: impl Fn(usize) -> &'a [u8],
                    slots: usize,
                    same: impl Fn(&[u8], &[u8]) -> bool,
                ) -> impl Fn(usize, &Self) -> bool {
                    use $crate::bytemuck::{bytes_of, cast_slice};
                    // Columns of one length need a single bounds check between them.
                    $(
                        let $field = &column(__Index::$field as usize)[..slots * ::core::mem::size_of::<$ty>()];
                        let $field = &cast_slice::<u8, $ty>($field)[..slots];
                    )+
                    // An attribute on a closure is stable only in an argument.
                    ::core::convert::identity(
                        #[inline(always)]
                        move |slot: usize, new: &Self| {
                            $(same(bytes_of(&$field[slot]), bytes_of(&new.$field)))&+
                        },
                    )
                }

                fn __zeroed() -> Self {
                    Self { $($field: $crate::bytemuck::Zeroable::zeroed(),)+ }
                }

                $(
                    fn __vacant() -> Self {
                        $vacant
                    }
                )?

                #[inline]
                fn __assemble<'a>(element: impl Fn(usize) -> &'a [u8]) -> Self {
                    Self {
                        $($field: $crate::bytemuck::pod_read_unaligned(
                            element(__Index::$field as usize),
                        ),)+
                    }
                }
            }
        };
    };
}

/// A struct declared with [`attribute_set!`], which is the only way to implement this trait.
pub trait AttributeSet: Copy + 'static {
    /// Every attribute, in the order of declaration.
    const ATTRIBUTES: &'static [AttributeInfo];

    /// The column of [`Instances::track_generations`](crate::Instances::track_generations), which
    /// comes after the attributes.
    const GENERATION_COLUMN: AttributeInfo =
        AttributeInfo { index: Self::ATTRIBUTES.len(), name: "generation", size: 4 };

    #[doc(hidden)]
    fn __visit(&self, visit: impl FnMut(usize, &[u8]));

    #[doc(hidden)]
    fn __comparer<'a>(
        column: impl Fn(usize) -> &'a [u8],
        slots: usize,
        same: impl Fn(&[u8], &[u8]) -> bool,
    ) -> impl Fn(usize, &Self) -> bool;

    #[doc(hidden)]
    fn __zeroed() -> Self;

    #[doc(hidden)]
    fn __vacant() -> Self {
        Self::__zeroed()
    }

    #[doc(hidden)]
    fn __assemble<'a>(element: impl Fn(usize) -> &'a [u8]) -> Self;
}

/// The key of one attribute of the set `S`, whose values are of type `T`.
pub struct Attribute<S, T> {
    info: AttributeInfo,
    types: PhantomData<fn(S) -> T>,
}

impl<S, T: Pod> Attribute<S, T> {
    #[doc(hidden)]
    pub const fn __new(index: usize, name: &'static str) -> Self {
        let size = size_of::<T>();
        assert!(size > 0, "an attribute cannot be empty");
        assert!(
            align_of::<T>() <= align_of::<Line>(),
            "an attribute cannot be aligned to more than 64 bytes"
        );
        Self { info: AttributeInfo { index, name, size }, types: PhantomData }
    }

    /// The attribute without its type.
    pub const fn info(self) -> AttributeInfo {
        self.info
    }
}

impl<S, T> Clone for Attribute<S, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, T> Copy for Attribute<S, T> {}

impl<S, T> fmt::Debug for Attribute<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Attribute").field(&self.info.name).finish()
    }
}

/// What a graphics API needs to know of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttributeInfo {
    index: usize,
    name: &'static str,
    size: usize,
}

impl AttributeInfo {
    /// For the only column of a plain slice.
    pub(crate) const fn of_element<T>() -> Self {
        assert!(size_of::<T>() > 0, "an element cannot be empty");
        Self { index: 0, name: "element", size: size_of::<T>() }
    }

    /// Its place in [`AttributeSet::ATTRIBUTES`].
    pub const fn index(self) -> usize {
        self.index
    }

    /// The name of its field.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The bytes of one element. Columns are tightly packed, so this is also their stride.
    pub const fn size(self) -> usize {
        self.size
    }

    /// The bytes of a buffer for this many slots, rounded up so that every plan fits into it.
    pub const fn buffer_size(self, slots: u32) -> u64 {
        Blocking::of(self.size).padded_size(slots)
    }
}
