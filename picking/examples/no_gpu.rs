//! Hovers and clicks in a million points, with a few lines of software in place of the id pass.
//!
//! `cargo run --release -p becalm-picking --example no_gpu`

use std::error::Error;

use becalm_picking::glam::Vec3;
use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::{
    Answer, Button, Cover, DepthDirection, Event, Hit, IdLayout, Input, LogicalPos, PointIndex,
    Pointer, Query, Readback, Region, SearchScratch, SizeBound, Source, View, Viewport,
};

const RADIUS_PX: f32 = 4.0;

struct Scene {
    points: Vec<Vec3>,
    index: PointIndex,
    view: View,
    scratch: SearchScratch,
}

impl Scene {
    fn pick(&mut self, position: LogicalPos) -> Result<Option<Hit>, Box<dyn Error>> {
        let view = self.view;
        let ids = IdLayout::default();
        let Some(window) = view.window_at(position, 0) else {
            return Ok(None);
        };
        let query = Query::new(view, window, DepthDirection::Standard, SizeBound::fixed(RADIUS_PX));
        let solid = |_| Cover::Solid { radius_px: RADIUS_PX };
        let candidates = self.index.search(&query, solid, &mut self.scratch)?;
        println!("drawing {} of {} points", candidates.len(), self.points.len());

        // What a GPU would do: draw the candidates into the window, here one texel.
        let mut texel = [0; 4];
        let mut depth = 1.0;
        for &index in candidates {
            let ndc = view.clip_from_world().project_point3(self.points[index as usize]);
            let x = (1.0 + ndc.x) / 2.0 * view.viewport().width as f32 - window.x() as f32;
            let y = (1.0 - ndc.y) / 2.0 * view.viewport().height as f32 - window.y() as f32;
            if (x - 0.5).hypot(y - 0.5) <= RADIUS_PX && (0.0..depth).contains(&ndc.z) {
                texel = ids.pack(Source::new(0), index)?.texel(0, ndc.z);
                depth = ndc.z;
            }
        }
        Ok(Readback::new(&view, window, ids, &[texel], 1)?.hit(position, 0, |_| Some(0)))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let grid = |i: u32| Vec3::from([i % 100, i / 100 % 100, i / 10_000].map(|n| n as f32 - 50.0));
    let points: Vec<Vec3> = (0..1_000_000).map(grid).collect();
    let index = PointIndex::build(points.iter().map(|&point| (point, 0.0)))?;
    let camera = directx::perspective(1.0, 16.0 / 9.0, 1.0, 1000.0)
        * look_at_mat4(Vec3::Z * 200.0, Vec3::ZERO, Vec3::Y);
    let view = View::new(camera, Viewport::whole(1280, 720), 1.0)?;
    let mut scene = Scene { points, index, view, scratch: SearchScratch::default() };

    let mut pointer = Pointer::new();
    pointer.frame_drawn();
    let centre = LogicalPos::new(640.0, 360.0);
    let aside = LogicalPos::new(700.0, 300.0);
    let press = Input::Pressed(Button::Primary, aside);
    let release = Input::Released(Button::Primary, aside);
    for input in [Input::Moved(centre), press, release, Input::Left] {
        pointer.input(input);
        while let Some(request) = pointer.next_request() {
            let answer = match request.region {
                Region::Point(position) => Answer::Hit(scene.pick(position)?),
                Region::Area(_) => Answer::Failed("this example selects nothing".into()),
            };
            pointer.answer(request.ticket, answer);
        }
        let point = |hit: Hit| scene.points[hit.object.index as usize];
        while let Some(event) = pointer.next_event() {
            match event {
                Event::Hover(hit) => println!("hover: {:?}", hit.map(point)),
                Event::Click { button, hit, .. } => {
                    println!("{button:?} click: {:?}", hit.map(point))
                }
                other => println!("{other:?}"),
            }
        }
    }
    Ok(())
}
