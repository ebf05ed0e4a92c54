//! A small OpenGL renderer of round stars, which can read its picture back through a pixel buffer.

use becalm_picking::Rect;
use becalm_picking::glam::{Mat4, Vec3};
use glow::{ARRAY_BUFFER, FRAMEBUFFER, HasContext, PIXEL_PACK_BUFFER, RENDERBUFFER};

use crate::Outcome;

pub(crate) const SIZE: [u32; 2] = [320, 240];
pub(crate) const RADIUS_PX: f32 = 2.5;

/// A star is the bits of its position, and its index.
type Star = [u32; 4];

const VERTEX_SHADER: &str = "
uniform mat4 camera;
uniform vec2 radius;
layout(location = 0) in vec3 position;
layout(location = 1) in uint own_index;
out vec2 side;
flat out uint index;
void main() {
    side = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    index = own_index;
    gl_Position = camera * vec4(position, 1.0);
    gl_Position.xy += side * radius * gl_Position.w;
}";

/// Each star has a colour of its own: the three low bytes of its index.
pub(crate) const COLOR_SHADER: &str = "
in vec2 side;
flat in uint index;
out uvec4 color;
void main() {
    if (dot(side, side) > 1.0) discard;
    color = uvec4(uvec3(index, index >> 8, index >> 16) & 255u, 255u);
}";

/// A target of whole numbers with a depth buffer, and a program that draws stars into it.
pub(crate) struct Canvas {
    program: glow::Program,
    framebuffer: glow::Framebuffer,
    /// Each with its attachment and its format.
    renderbuffers: [(glow::Renderbuffer, u32, u32); 2],
}

impl Canvas {
    pub(crate) fn new(gl: &glow::Context, format: u32, fragment_shader: &str) -> Outcome<Self> {
        unsafe {
            let program = gl.create_program()?;
            for (stage, source) in
                [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, fragment_shader)]
            {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, &format!("#version 330 core\n{source}"));
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(gl.get_shader_info_log(shader).into());
                }
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program).into());
            }
            let renderbuffers = [
                (gl.create_renderbuffer()?, glow::COLOR_ATTACHMENT0, format),
                (gl.create_renderbuffer()?, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24),
            ];
            Ok(Self { program, framebuffer: gl.create_framebuffer()?, renderbuffers })
        }
    }

    /// Gives it this size, clears it, and sets a viewport and a scissor of all of it.
    pub(crate) fn clear(&self, gl: &glow::Context, size: [u32; 2]) {
        let [width, height] = size.map(|side| side as i32);
        unsafe {
            gl.bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer));
            for (buffer, attachment, format) in self.renderbuffers {
                gl.bind_renderbuffer(RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage(RENDERBUFFER, format, width, height);
                gl.framebuffer_renderbuffer(FRAMEBUFFER, attachment, RENDERBUFFER, Some(buffer));
            }
            gl.enable(glow::DEPTH_TEST);
            gl.enable(glow::SCISSOR_TEST);
            gl.viewport(0, 0, width, height);
            gl.scissor(0, 0, width, height);
            gl.clear_buffer_u32_slice(glow::COLOR, 0, &[0; 4]);
            gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]);
        }
    }

    /// Starts to copy some pixels into a new pixel buffer, and does not wait for that.
    pub(crate) fn copy(&self, gl: &glow::Context, rect: Rect) -> Outcome<glow::Buffer> {
        let Rect { x, y, width, height } = rect;
        let bytes = width * height * size_of::<[u32; 4]>() as i32;
        unsafe {
            let buffer = gl.create_buffer()?;
            gl.bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer));
            gl.bind_buffer(PIXEL_PACK_BUFFER, Some(buffer));
            gl.buffer_data_size(PIXEL_PACK_BUFFER, bytes, glow::STREAM_READ);
            let to = glow::PixelPackData::BufferOffset(0);
            gl.read_pixels(x, y, width, height, glow::RGBA_INTEGER, glow::UNSIGNED_INT, to);
            Ok(buffer)
        }
    }
}

/// Reads a pixel buffer, bottom row first, and deletes it.
pub(crate) fn take_pixels(gl: &glow::Context, buffer: glow::Buffer) -> Vec<[u32; 4]> {
    unsafe {
        gl.bind_buffer(PIXEL_PACK_BUFFER, Some(buffer));
        let bytes = gl.get_buffer_parameter_i32(PIXEL_PACK_BUFFER, glow::BUFFER_SIZE);
        let mut pixels = vec![[0; 4]; bytes as usize / size_of::<[u32; 4]>()];
        gl.get_buffer_sub_data(PIXEL_PACK_BUFFER, 0, bytemuck::cast_slice_mut(&mut pixels));
        gl.delete_buffer(buffer);
        pixels
    }
}

pub(crate) struct Stars {
    pub(crate) positions: Vec<Vec3>,
    all: glow::Buffer,
    some: glow::Buffer,
}

impl Stars {
    pub(crate) fn new(gl: &glow::Context, positions: Vec<Vec3>) -> Outcome<Self> {
        unsafe {
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            let stars = Self { positions, all: gl.create_buffer()?, some: gl.create_buffer()? };
            stars.upload(gl, stars.all, 0..stars.positions.len() as u32);
            Ok(stars)
        }
    }

    fn upload(&self, gl: &glow::Context, to: glow::Buffer, indices: impl Iterator<Item = u32>) {
        let star = |index| {
            let [x, y, z] = self.positions[index as usize].to_array().map(f32::to_bits);
            [x, y, z, index]
        };
        let stars: Vec<Star> = indices.map(star).collect();
        unsafe {
            gl.bind_buffer(ARRAY_BUFFER, Some(to));
            gl.buffer_data_u8_slice(ARRAY_BUFFER, bytemuck::cast_slice(&stars), glow::DYNAMIC_DRAW);
        }
    }

    /// Draws the stars of these indices, or all of them.
    pub(crate) fn draw(
        &self,
        gl: &glow::Context,
        canvas: &Canvas,
        camera: Mat4,
        radius_px: f32,
        some: Option<&[u32]>,
    ) {
        let count = some.map_or(self.positions.len(), <[u32]>::len);
        let [x, y] = SIZE.map(|side| 2.0 * radius_px / side as f32);
        let stride = size_of::<Star>() as i32;
        unsafe {
            match some {
                Some(indices) => self.upload(gl, self.some, indices.iter().copied()),
                None => gl.bind_buffer(ARRAY_BUFFER, Some(self.all)),
            }
            gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, stride, 0);
            gl.vertex_attrib_pointer_i32(
                1,
                1,
                glow::UNSIGNED_INT,
                stride,
                size_of::<Vec3>() as i32,
            );
            for location in [0, 1] {
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_divisor(location, 1);
            }
            let uniform = |name| gl.get_uniform_location(canvas.program, name);
            gl.use_program(Some(canvas.program));
            gl.uniform_matrix_4_f32_slice(uniform("camera").as_ref(), false, camera.as_ref());
            gl.uniform_2_f32(uniform("radius").as_ref(), x, y);
            gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, count as i32);
        }
    }
}
