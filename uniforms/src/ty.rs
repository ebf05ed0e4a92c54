//! WGSL's types, their layout, and the Rust types that stand for them. A block is a type too, so
//! the rows of its offset table are here.

use core::{fmt, marker::PhantomData};

use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat3A, Mat4, Quat};
use glam::{UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};

/// Bytes in each of WGSL's numbers, and in a word of padding.
pub(crate) const WORD: usize = 4;
/// In a uniform, arrays, their elements and structs all start at multiples of this many bytes.
pub(crate) const UNIFORM_ALIGN: usize = 16;

/// One row of a block's offset table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) size: usize,
    /// `None` for padding, and for a type that is about to be refused.
    pub(crate) ty: Option<Type>,
}

impl Field {
    /// The name, in Rust and in WGSL.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Bytes from the start of the block.
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// Bytes that the Rust field takes.
    pub const fn size(&self) -> usize {
        self.size
    }

    /// Whether the field only fills space: its name starts with `_`.
    pub const fn is_padding(&self) -> bool {
        matches!(self.name.as_bytes(), [b'_', ..])
    }
}

/// Makes a row from a field's declaration.
pub const fn field(name: &'static str, offset: usize, size: usize, ty: Option<Type>) -> Field {
    let field = Field { name: unraw(name), offset, size, ty };
    if field.is_padding() { Field { ty: None, ..field } } else { field }
}

/// Without the `r#` of a raw identifier.
pub(crate) const fn unraw(name: &str) -> &str {
    match name.as_bytes() {
        [b'r', b'#', ..] => name.split_at(2).1,
        _ => name,
    }
}

/// A scalar (1×1), a vector (1×n) or a matrix, of 4-byte numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// `f`, `i` or `u`, as in WGSL's names.
    pub(crate) scalar: char,
    pub(crate) columns: usize,
    pub(crate) rows: usize,
}

impl Grid {
    pub(crate) const fn align(self) -> usize {
        // Three numbers are aligned as four.
        WORD * self.rows.next_power_of_two()
    }

    pub(crate) const fn size(self) -> usize {
        match self.columns {
            1 => WORD * self.rows,
            columns => columns * self.align(),
        }
    }

    /// The one kind of grid that WGSL and std140 lay out differently.
    pub(crate) const fn is_two_row_matrix(self) -> bool {
        self.columns > 1 && self.rows == 2
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scalar, columns, rows } = self;
        match (columns, rows) {
            (1, 1) => write!(f, "{scalar}32"),
            (1, _) => write!(f, "vec{rows}{scalar}"),
            _ => write!(f, "mat{columns}x{rows}{scalar}"),
        }
    }
}

/// The WGSL type of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A Rust scalar or plain array. An array of 2 to 4 scalars is a vector, and one of 2 to 4 float
    /// vectors a matrix.
    Plain(Grid),
    /// A glam type.
    Glam(Grid),
    /// An array of this many.
    Array(&'static Type, usize),
    /// Another block, with its name and offset table.
    Block(&'static str, &'static [Field]),
}

impl Type {
    pub(crate) const fn align(self) -> usize {
        match self {
            Self::Plain(grid) | Self::Glam(grid) => grid.align(),
            Self::Array(element, _) => element.align(),
            Self::Block(_, fields) => block_align(fields),
        }
    }

    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Plain(grid) | Self::Glam(grid) => grid.size(),
            Self::Array(element, count) => element.stride() * count,
            Self::Block(_, fields) => block_size(fields),
        }
    }

    /// How far apart the elements of an array of these are.
    pub(crate) const fn stride(self) -> usize {
        self.size().next_multiple_of(self.align())
    }

    /// What is left without the arrays around it.
    pub(crate) const fn innermost(self) -> Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// What `[T; count]` stands for, if this is `T`: 2 to 4 scalars are a vector, and as many
    /// vectors of floats a matrix.
    const fn array(&'static self, count: usize) -> Self {
        match (*self, count) {
            (Self::Plain(grid @ Grid { rows: 1, .. }), 2..=4) => {
                Self::Plain(Grid { rows: count, ..grid })
            }
            (Self::Plain(grid @ Grid { scalar: 'f', columns: 1, .. }), 2..=4) => {
                Self::Plain(Grid { columns: count, ..grid })
            }
            _ => Self::Array(self, count),
        }
    }
}

/// The largest alignment of any field.
pub(crate) const fn block_align(mut fields: &[Field]) -> usize {
    let mut align = WORD;
    while let [field, rest @ ..] = fields {
        if let Some(ty) = field.ty
            && ty.align() > align
        {
            align = ty.align();
        }
        fields = rest;
    }
    align
}

pub(crate) const fn block_size(fields: &[Field]) -> usize {
    match fields.last() {
        Some(last) => last.offset + last.size,
        None => 0,
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(grid) | Self::Glam(grid) => grid.fmt(f),
            Self::Array(element, count) => write!(f, "array<{element}, {count}>"),
            Self::Block(name, _) => f.write_str(unraw(name)),
        }
    }
}

/// A Rust type that stands for a WGSL type. Whether their sizes agree is checked per field.
pub trait Supported {
    /// That WGSL type.
    const TYPE: &'static Type;
}

impl<T: Supported, const N: usize> Supported for [T; N] {
    const TYPE: &'static Type = &T::TYPE.array(N);
}

macro_rules! supported {
    ($($kind:ident $scalar:literal $columns:literal x $rows:literal: $($ty:ty),+;)+) => {$($(
        impl Supported for $ty {
            const TYPE: &'static Type =
                &Type::$kind(Grid { scalar: $scalar, columns: $columns, rows: $rows });
        }
    )+)+};
}

supported! {
    Plain 'f' 1 x 1: f32;
    Plain 'i' 1 x 1: i32;
    Plain 'u' 1 x 1: u32;
    Glam 'f' 1 x 2: Vec2;
    Glam 'f' 1 x 3: Vec3, Vec3A;
    Glam 'f' 1 x 4: Vec4, Quat;
    Glam 'i' 1 x 2: IVec2;
    Glam 'i' 1 x 3: IVec3;
    Glam 'i' 1 x 4: IVec4;
    Glam 'u' 1 x 2: UVec2;
    Glam 'u' 1 x 3: UVec3;
    Glam 'u' 1 x 4: UVec4;
    Glam 'f' 2 x 2: Mat2;
    Glam 'f' 3 x 3: Mat3, Mat3A;
    Glam 'f' 4 x 4: Mat4;
}

/// Gives the WGSL type of any `T`, or `None` if it has none. It works because an inherent constant, where
/// it applies, takes precedence over a trait's. A plain trait bound would fail with the compiler's own
/// message, which does not name the field.
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T: Supported> Probe<T> {
    /// The WGSL type of `T`.
    pub const TYPE: Option<Type> = Some(*T::TYPE);
}

/// The fallback of [`Probe`].
pub trait Unsupported {
    /// There is no WGSL type.
    const TYPE: Option<Type> = None;
}

impl<T> Unsupported for Probe<T> {}
