//! The glue on made-up events, and the real window on an X server of its own.

use becalm_renderer::glam::Mat4;
use becalm_renderer::picking::{Button, Input, LogicalPos, View, Viewport};
use winit::event::{DeviceId, Touch, TouchPhase, WindowEvent};

use crate::Glue;

#[test]
fn the_first_finger_keeps_its_view_until_it_lifts_or_is_cancelled() {
    use TouchPhase::{Cancelled, Ended, Moved, Started};
    let views = [0, 200].map(|x| {
        View::new(Mat4::IDENTITY, Viewport { x, ..Viewport::whole(200, 200) }, 2.0).unwrap()
    });
    let mut glue = Glue::default();
    for (id, phase, x) in [
        (7, Started, 20.0),
        (8, Started, 300.0),
        (7, Moved, 260.0),
        (8, Moved, 310.0),
        (7, Ended, 500.0),
        (8, Ended, 310.0),
        (9, Started, 240.0),
        (9, Cancelled, 240.0),
    ] {
        let (device_id, location) = (DeviceId::dummy(), (x, 20.0).into());
        let touch = Touch { device_id, phase, location, force: None, id };
        glue.take(&WindowEvent::Touch(touch), 2.0, &views);
    }
    let at = |x| LogicalPos::new(x, 10.0);
    let expected = [
        (0, Input::Pressed(Button::Touch, at(10.0))),
        (0, Input::Moved(at(130.0))),
        (0, Input::Released(Button::Touch, at(250.0))),
        (0, Input::Left),
        (1, Input::Pressed(Button::Touch, at(120.0))),
        (1, Input::Left),
    ];
    assert_eq!(glue.inputs, expected);
}

#[cfg(target_os = "linux")]
mod window {
    use std::io::{BufRead, BufReader};
    use std::path::PathBuf;
    use std::process::{Child, Command, Stdio};
    use std::sync::mpsc;
    use std::time::{Duration, Instant};

    use winit::{event_loop::EventLoop, platform::x11::EventLoopBuilderExtX11};

    use crate::common::Outcome;

    /// Only ends a test that would hang.
    const PATIENCE: Duration = Duration::from_secs(120);
    const INSTALL: &str = "`./dev test` installs Xvfb and xdotool";
    /// Cargo builds a tested example only as a test, so the test starts itself again with this
    /// variable set, and is then the editor.
    const BE_THE_EDITOR: &str = "BECALM_BE_THE_EDITOR";

    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            // Unlike `Child::kill`, this lets Xvfb remove its socket.
            _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            _ = self.0.wait();
        }
    }

    struct Desktop {
        _editor: Running,
        _server: Running,
        display: String,
        folder: PathBuf,
        lines: mpsc::Receiver<String>,
        scene_frames: u32,
    }

    impl Desktop {
        fn open() -> Outcome<Self> {
            let folder = std::env::temp_dir().join(format!("becalm-editor-{}", std::process::id()));
            std::fs::create_dir_all(&folder)?;
            let options = "-displayfd 1 -nolisten tcp -noreset -screen 0 1024x768x24 -fbdir";
            let mut xvfb = Command::new("Xvfb");
            xvfb.args(options.split(' ')).arg(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut server = Running(xvfb.spawn().expect(INSTALL));
            let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap()?;
            let display = format!(":{number}");

            let mut editor = Command::new(std::env::current_exe()?);
            editor.args(["window::", "--nocapture", "--quiet"]).stdout(Stdio::piped());
            editor
                .env(BE_THE_EDITOR, "1")
                .env("DISPLAY", &display)
                .env("WINIT_X11_SCALE_FACTOR", "1");
            let mut editor = Running(editor.spawn()?);
            let output = BufReader::new(editor.0.stdout.take().unwrap()).lines();
            let (sender, lines) = mpsc::channel();
            std::thread::spawn(move || {
                output.map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
            Ok(Self { _editor: editor, _server: server, display, folder, lines, scene_frames: 0 })
        }

        fn xdotool(&self, arguments: &str) {
            let mut command = Command::new("xdotool");
            let status = command.args(arguments.split(' ')).env("DISPLAY", &self.display).status();
            assert!(status.expect(INSTALL).success(), "xdotool {arguments}");
        }

        /// Waits for the editor to print this line.
        #[track_caller]
        fn expect(&mut self, wanted: &str) {
            let mut others = Vec::new();
            while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
                self.scene_frames += u32::from(line == "scene frame");
                if line == wanted {
                    return;
                }
                others.push(line);
            }
            panic!("the editor never printed `{wanted}`, only {others:#?}");
        }

        #[track_caller]
        fn after(&mut self, xdotool: &str, wanted: &str) {
            self.xdotool(xdotool);
            self.expect(wanted);
        }

        /// Waits until a pixel's red, green and blue pass `test`. Xvfb keeps its screen in an XWD file.
        #[track_caller]
        fn expect_pixel(&self, x: usize, y: usize, test: impl Fn([u8; 3]) -> bool) {
            let start = Instant::now();
            loop {
                let xwd = std::fs::read(self.folder.join("Xvfb_screen0")).unwrap();
                let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]) as usize;
                let (header, row, colours) = (field(0), field(12), field(19));
                let bgr = &xwd[header + 12 * colours + y * row + x * 4..];
                if test([bgr[2], bgr[1], bgr[0]]) {
                    return;
                }
                assert!(start.elapsed() < PATIENCE, "pixel {x},{y} stays BGR {:?}", &bgr[..3]);
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }

    impl Drop for Desktop {
        fn drop(&mut self) {
            _ = std::fs::remove_dir_all(&self.folder);
        }
    }

    /// In the plan a unit is 40 pixels, and the origin is at 600,200. Cube 0 is at 480,200, cube 2
    /// hides cube 1 at the origin, cube 3 is at 720,200 and cube 4 at 600,320.
    #[test]
    fn a_mouse_hovers_selects_and_drags_in_both_views() -> Outcome {
        if std::env::var_os(BE_THE_EDITOR).is_some() {
            return crate::run(EventLoop::builder().with_x11().with_any_thread(true).build()?);
        }
        let is_white = |rgb| rgb == [255; 3];
        let is_orange = |[red, green, blue]: [u8; 3]| red > 250 && green < 200 && blue < 10;
        let is_red = |[red, green, _]: [u8; 3]| red > 150 && green < 100;
        let mut desktop = Desktop::open()?;
        desktop.expect("scene frame");
        // There is no window manager to do this.
        desktop.xdotool(
            "search --sync --onlyvisible --name ^becalm windowmove 0 0 windowfocus --sync",
        );
        desktop.after("mousemove 200 200", "view 0 hovers Some(1)");

        // None of these draws the scene.
        let frames = desktop.scene_frames;
        desktop.after("mousemove 480 200", "view 1 hovers Some(0)");
        desktop.expect_pixel(459, 200, is_white);
        desktop.after("mousemove 600 200 click 3", "under the pointer: [2, 1]");
        desktop.after("mousemove 720 200 click 1", "selected [3]");
        let lasso = "mousemove 550 150 mousedown 1 mousemove 650 150 mousemove 650 390 \
                     mousemove 550 390 mouseup 1";
        desktop.after(lasso, "selected [1, 2, 4]");
        desktop.expect_pixel(579, 320, is_orange);
        assert_eq!(desktop.scene_frames, frames);

        // A drag goes on outside the window and over the other view, and finds its drop target.
        desktop.xdotool("mousemove 480 200 mousedown 1 mousemove 480 80");
        desktop.expect_pixel(480, 80, is_red);
        desktop.after(
            "mousemove 200 200 mousemove 900 600 mousemove 730 210 mouseup 1",
            "cube 0 is at [3.2, 0.0, 0.2]",
        );
        desktop.expect("under the pointer: [3]");

        // The second button is never released.
        desktop.after(
            "mousemove 600 320 mousedown 1 mousemove 500 320 mousedown 3",
            "cube 4 is put back",
        );
        desktop.after("mouseup 1 mousemove 600 320", "view 1 hovers Some(4)");
        Ok(())
    }
}
