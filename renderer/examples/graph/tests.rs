//! The real window, on an X server of its own, at scale factor 2.

use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{View, Viewport};
use winit::platform::x11::EventLoopBuilderExtX11;

use super::camera::Camera;
use super::data::{COLUMNS, Graph, LONG_EDGES, ROWS};
use super::scene::{EDGE_COLOR, NODE_COLOR};
use crate::desktop::{self, Desktop};
use crate::{FIRST_ZOOM, Outcome};

/// What the side panel leaves of the window.
const VIEWPORT: Viewport = Viewport { x: 360, y: 0, width: 1240, height: 1000 };
/// In the first view, in physical pixels.
const NODE_RADIUS: f32 = 8.4;
const EDGE_RADIUS: f32 = 1.2;

/// Where on the screen a world position shows.
fn on_screen(view: &View, world: Vec2) -> Vec2 {
    let at = view.project(world.extend(0.0)).unwrap();
    Vec2::new(at.x, at.y) * view.scale_factor().get()
}

fn move_to(at: Vec2) -> String {
    format!("mousemove {} {}", at.x as u32, at.y as u32)
}

#[track_caller]
fn expect_color(desktop: &Desktop, at: Vec2, test: impl Fn([u8; 3]) -> bool) {
    desktop.expect_pixel(at.x as usize, at.y as usize, test);
}

#[test]
fn a_mouse_hovers_drags_and_lassoes_beside_a_panel() -> Outcome {
    if desktop::is_the_example() {
        let event_loop_builder: Option<eframe::EventLoopBuilderHook> =
            Some(Box::new(|builder| _ = builder.with_x11().with_any_thread(true)));
        let options = eframe::NativeOptions { event_loop_builder, ..Default::default() };
        return Ok(crate::run(options).map_err(|error| error.to_string())?);
    }
    let is_node = |rgb: [u8; 3]| rgb == NODE_COLOR[..3];
    let is_edge = |rgb: [u8; 3]| rgb == EDGE_COLOR[..3];
    let is_white = |rgb| rgb == [255; 3];
    let is_orange = |[red, green, blue]: [u8; 3]| red > 250 && green < 200 && blue < 10;
    let is_grey = |[red, green, blue]: [u8; 3]| red == green && green == blue;

    // An edge that runs to the right from a node near the middle.
    let graph = Graph::generate();
    let view = Camera::zoomed(FIRST_ZOOM).view(VIEWPORT, 2.0)?;
    let place = |node: u32| on_screen(&view, graph.nodes[node as usize]);
    let suits = |&[from, to]: &[u32; 2]| {
        let is_central = place(from).distance(Vec2::new(980.0, 500.0)) < 100.0;
        is_central && to == from + 1 && place(from).distance(place(to)) > 40.0
    };
    let edge = (LONG_EDGES..).find(|&edge| suits(&graph.edges[edge])).unwrap();
    let [node, neighbour] = graph.edges[edge];
    let centre = place(node);
    let along = (place(neighbour) - centre).normalize();
    let rim = Vec2::X * (NODE_RADIUS + 1.0);
    let over_node = format!("over node {node}");
    let over_edge = format!("over edge {edge}, from node {node} to {neighbour}");

    let mut desktop = Desktop::open(2)?;
    desktop.expect("scene frame");
    desktop.focus();
    expect_color(&desktop, centre, is_node);
    desktop.after(&move_to(place(neighbour)), &format!("over node {neighbour}"));

    // None of these draws the scene.
    let frames = desktop.scene_frames;
    let middle = centre.midpoint(place(neighbour));
    desktop.after(&move_to(middle), &over_edge);
    expect_color(&desktop, middle + along.perp() * (EDGE_RADIUS + 1.0), is_white);
    let on_edge_near_node = centre + along * (NODE_RADIUS + 2.5);
    desktop.xdotool("mousemove 100 900");
    expect_color(&desktop, on_edge_near_node, is_edge);
    let in_tooltip = on_edge_near_node + Vec2::new(40.0, 45.0);
    expect_color(&desktop, in_tooltip, |rgb| !is_grey(rgb));
    desktop.after(&move_to(on_edge_near_node), &over_node);
    expect_color(&desktop, centre - rim, is_white);
    expect_color(&desktop, in_tooltip, is_grey);

    // The lasso reaches over the panel, and takes no node from under it.
    let corners = [Vec2::new(1100.0, 300.0), Vec2::new(1100.0, 900.0), Vec2::new(100.0, 300.0)];
    let is_inside = |&node: &u32| {
        (0..3).all(|i| (corners[(i + 1) % 3] - corners[i]).perp_dot(place(node) - corners[i]) > 0.0)
    };
    let is_in_view = |&node: &u32| place(node).x >= VIEWPORT.x as f32;
    let inside = (0..COLUMNS * ROWS).filter(is_in_view).filter(is_inside).count();
    let [first, second, third] = corners.map(move_to);
    desktop.after(
        &format!("{first} mousedown 3 {second} {third} mouseup 3"),
        &format!("{inside} selected"),
    );
    expect_color(&desktop, centre - rim, is_orange);
    desktop.after(&format!("{} click 1", move_to(centre)), "1 selected");
    assert_eq!(desktop.scene_frames, frames);

    // A drag that passes outside the window moves the node, and its edge with it.
    let shift = Vec2::new(-130.0, 207.0);
    desktop
        .xdotool(&format!("mousedown 1 mousemove 1900 1200 {} mouseup 1", move_to(centre + shift)));
    expect_color(&desktop, centre, |rgb| !is_node(rgb));
    expect_color(&desktop, centre + shift, is_node);
    desktop.after(&move_to(place(neighbour)), &format!("over node {neighbour}"));
    desktop.after(&move_to(centre + shift), &over_node);
    let stretched = (centre + shift).lerp(place(neighbour), 0.4);
    desktop.after(&move_to(stretched), &over_edge);

    // A drag from there pans, and the wheel zooms about the pointer.
    let pan = Vec2::new(200.0, -90.0);
    let panned = place(neighbour) + pan;
    desktop.after(&format!("mousedown 1 {} mouseup 1", move_to(stretched + pan)), "scene frame");
    expect_color(&desktop, panned, is_node);
    desktop.after(&move_to(panned), &format!("over node {neighbour}"));
    expect_color(&desktop, panned - rim, is_white);
    desktop.xdotool("click --repeat 4 4");
    expect_color(&desktop, panned - rim, is_node);
    Ok(())
}
