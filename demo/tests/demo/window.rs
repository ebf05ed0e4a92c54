//! The real window, on an X server of its own, driven by xdotool.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::Folder;

/// Only ends a test that would hang.
const PATIENCE: Duration = Duration::from_secs(120);
const INSTALL: &str = "`./dev test` installs Xvfb and xdotool";

struct Running(Child);

impl Running {
    fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.0.id());
        _ = Command::new("sh").args(["-c", &script]).status();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets Xvfb remove its socket.
        self.signal("TERM");
        self.signal("CONT");
        _ = self.0.wait();
    }
}

struct Screen {
    _server: Running,
    display: String,
    folder: Folder,
}

impl Screen {
    fn new(test: &str) -> Self {
        let folder = Folder::new(test);
        let mut command = Command::new("Xvfb");
        command
            .args("-displayfd 1 -nolisten tcp -noreset -screen 0 1024x768x24 -fbdir".split(' '))
            .arg(&folder.0);
        let mut server =
            Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(INSTALL));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    fn demo(&self, arguments: &str) -> Command {
        let mut command = self.folder.demo(arguments);
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    fn xdotool(&self, arguments: &str) {
        let mut command = Command::new("xdotool");
        let status = command.args(arguments.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect(INSTALL).success(), "xdotool {arguments}");
    }

    /// Waits until a pixel's red, green and blue pass `test`. Xvfb keeps its screen in an XWD file.
    #[track_caller]
    fn wait_for_pixel(&self, x: usize, y: usize, test: impl Fn([u8; 3]) -> bool) {
        let start = Instant::now();
        loop {
            let xwd = std::fs::read(self.folder.0.join("Xvfb_screen0")).unwrap();
            let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]) as usize;
            let header_bytes = field(0);
            let row_bytes = field(12);
            let palette_bytes = 12 * field(19);
            let bgr = &xwd[header_bytes + palette_bytes + y * row_bytes + x * 4..];
            if test([bgr[2], bgr[1], bgr[0]]) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "pixel {x},{y} stays BGR {:?}", &bgr[..3]);
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

struct Demo {
    process: Running,
    reports: mpsc::Receiver<Value>,
}

impl Demo {
    /// Opens 800 by 600 physical pixels. One world unit at z = 0 is 60 of them, a square spans
    /// 340..460 by 240..360, and the points A and B are at 160,300 and 400,120.
    fn open(screen: &Screen, arguments: &str) -> Self {
        screen.folder.write("stars.csv", "name,x,y,z\nA,-4,0,0\nB,0,3,0\n");
        screen.folder.write_squares("square.gltf", &[[0.0; 3]]);
        let scene =
            "stars.csv square.gltf --eye 0,0,5 --target 0,0,0 --fov 90 --size 800x600 --json";
        let mut process = Running(
            screen.demo(&format!("{scene} {arguments}")).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let lines = BufReader::new(process.0.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, reports) = mpsc::channel();
        std::thread::spawn(move || {
            lines
                .map(|line| serde_json::from_str(&line).unwrap())
                .try_for_each(|report| sender.send(report))
        });
        let demo = Self { process, reports };
        demo.next("its first frame", |report| report["window"]["size"] == json!([800, 600]));
        // There is no window manager to do this.
        screen.xdotool(
            "search --sync --onlyvisible --name ^becalm$ windowmove 0 0 windowfocus --sync",
        );
        demo
    }

    /// The next report that passes `test`.
    #[track_caller]
    fn next(&self, what: &str, test: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        let mut last = Value::Null;
        while let Some(left) = PATIENCE.checked_sub(start.elapsed())
            && let Ok(report) = self.reports.recv_timeout(left)
        {
            if test(&report) {
                return report;
            }
            last = report;
        }
        panic!("the demo never reported {what}; its last report was {last}");
    }

    /// The next report in which no frame is due, and whose `window` part passes `test`.
    #[track_caller]
    fn settle(&self, what: &str, test: impl Fn(&Value) -> bool) -> Value {
        self.next(what, |report| report["window"]["busy"] == false && test(&report["window"]))
    }
}

fn is_dark(rgb: [u8; 3]) -> bool {
    rgb.iter().all(|&channel| channel < 30)
}

#[test]
fn hover_click_overlay_and_drag() {
    let screen = Screen::new("pointer");
    let demo = Demo::open(&screen, "");

    screen.xdotool("mousemove 160 300");
    let frames =
        demo.settle("a card for A", |window| window["card"]["name"] == "A")["scene_frames"].take();
    for (position, name) in
        [("400 120", json!("B")), ("400 300", json!("square.gltf #0")), ("90 500", json!(null))]
    {
        screen.xdotool(&format!("mousemove {position}"));
        let report = demo.settle("another card", |window| window["card"]["name"] == name);
        assert_eq!(report["scene_frames"], frames);
    }

    demo.process.signal("STOP");
    screen.xdotool("mousemove 91 500 mousemove 92 500 mousemove 93 500 mousemove 400 120");
    demo.process.signal("CONT");
    demo.settle("one pick for four moves", |window| {
        window["card"]["name"] == "B" && window["moves_coalesced"].as_u64() >= Some(3)
    });

    // The ring has a radius of 20 pixels.
    screen.wait_for_pixel(141, 300, is_dark);
    screen.xdotool("mousemove 160 300 click 1");
    demo.settle("A as selected", |window| window["selected"]["name"] == "A");
    screen.wait_for_pixel(141, 300, |rgb| !is_dark(rgb));

    // The ring has no id, so the overlay dims it.
    let is_bright = |rgb: [u8; 3]| rgb.iter().all(|&channel| channel > 128);
    screen.wait_for_pixel(141, 300, is_bright);
    screen.xdotool("key o");
    demo.settle("the overlay", |window| window["overlay"] == true);
    screen.wait_for_pixel(141, 300, |rgb| !is_bright(rgb));
    screen.xdotool("key o");
    screen.wait_for_pixel(141, 300, is_bright);

    screen.xdotool("mousedown 1 mousemove 180 300");
    let start = demo.settle("a drag", |window| window["dragging"] == true);
    screen.xdotool("mousemove 250 310 mousemove 400 300");
    let end =
        demo.settle("the end of the drag", |window| window["pointer"] == json!([400.0, 300.0]));
    assert_eq!(end["window"]["hover_picks"], start["window"]["hover_picks"]);
    assert_eq!(end["window"]["card"], Value::Null);
    assert!(end["scene_frames"].as_u64() > start["scene_frames"].as_u64());
    screen.xdotool("mouseup 1");
    let released = demo.settle("hover again", |window| window["card"]["kind"] == "mesh");
    assert_eq!(released["window"]["selected"]["name"], "A");
}

#[test]
fn a_selected_mesh_glows_and_an_edit_uploads_one_value() {
    let screen = Screen::new("glow");
    let demo = Demo::open(&screen, "");
    let glows = |[red, _, blue]: [u8; 3]| red > blue.saturating_add(15);
    screen.wait_for_pixel(350, 250, |rgb| !is_dark(rgb) && !glows(rgb));
    screen.xdotool("mousemove 400 300 click 1");
    let report = demo.settle("the selection", |window| window["selected"]["kind"] == "mesh");
    assert_eq!(report["last_frame"]["bytes_uploaded"], 16);
    screen.wait_for_pixel(350, 250, glows);
    screen.xdotool("mousemove 90 500 click 1");
    demo.settle("no selection", |window| window["selected"].is_null());
    screen.wait_for_pixel(350, 250, |rgb| !glows(rgb));

    screen.xdotool("mousemove 400 300 click 1");
    demo.settle("the selection", |window| window["selected"].is_object());
    // The middle of the opacity slider. Using it leaves the selection alone.
    screen.xdotool("mousemove 576 77 mousedown 1");
    let edit = demo.next("an edit", |report| report["last_frame"]["bytes_uploaded"] == 4);
    assert_eq!(edit["window"]["selected"]["kind"], "mesh");
}

#[test]
fn pause_resize_and_double_click_at_another_scale() {
    let screen = Screen::new("scale");
    let demo = Demo::open(&screen, "--moving 1 --scale 2");
    screen.xdotool("mousemove 160 300 key space");
    let paused = demo.settle("a pause", |window| window["card"]["name"] == "A");
    assert_eq!(paused["window"]["pointer"], json!([80.0, 150.0]));

    screen.xdotool("search --name ^becalm$ windowsize 1000 600");
    demo.settle("the new size", |window| {
        window["size"] == json!([1000, 600]) && window["card"].is_null()
    });
    // Both clicks reach one frame, however busy the machine is.
    demo.process.signal("STOP");
    screen.xdotool("mousemove 260 300 click --repeat 2 1");
    demo.process.signal("CONT");
    demo.settle("a move of the camera", |window| {
        window["selected"]["name"] == "A" && window["card"].is_null()
    });
    screen.xdotool("mousemove 500 300");
    demo.settle("A in the middle", |window| window["card"]["name"] == "A");
}

#[test]
fn the_wheel_zooms_and_f3_shows_the_counters() {
    let screen = Screen::new("wheel");
    let _demo = Demo::open(&screen, "");
    screen.wait_for_pixel(400, 350, |rgb| !is_dark(rgb));
    screen.wait_for_pixel(400, 380, is_dark);
    screen.xdotool("mousemove 700 500 click --repeat 3 4");
    screen.wait_for_pixel(400, 380, |rgb| !is_dark(rgb));

    // The panel's margin is a little bluer than space.
    screen.wait_for_pixel(17, 200, |[_, _, blue]| blue < 18);
    screen.xdotool("key F3");
    screen.wait_for_pixel(17, 200, |[_, _, blue]| blue > 22);
}

#[test]
fn a_bad_file_closes_the_window_with_its_name_and_cause() {
    let screen = Screen::new("bad-file");
    screen.folder.write("bad.csv", "");
    let output = screen.demo("bad.csv").output().unwrap();
    let err = String::from_utf8_lossy(&output.stderr);
    assert!(err.contains("bad.csv: the file is empty") && !err.contains("no display"), "{err}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn outlines_and_lassos_draw_no_scene_frame() {
    let screen = Screen::new("lasso");
    screen.folder.write("hidden.csv", "x,y,z\n0,0,-1\n");
    let demo = Demo::open(&screen, "hidden.csv");
    let is_yellow = |[red, green, blue]: [u8; 3]| red > 200 && green > 150 && blue < 60;
    let is_green = |[red, green, _]: [u8; 3]| red < 130 && green > 200;

    screen.xdotool("mousemove 400 260");
    let hovered = demo.settle("a card", |window| window["card"]["kind"] == "mesh");
    screen.wait_for_pixel(339, 300, is_yellow);
    screen.xdotool("mousemove 100 200");
    screen.wait_for_pixel(339, 300, is_dark);

    // Around A and the square, and partly outside the window.
    let around = "mousedown 1 mousemove 900 200 mousemove 900 400 mousemove 100 400";
    for (keys, count) in [("shift", 2), ("shift+alt", 3)] {
        screen.xdotool(&format!("mousemove 100 200 keydown {keys} {around}"));
        screen.wait_for_pixel(250, 200, |rgb| !is_dark(rgb));
        screen.xdotool(&format!("mouseup 1 keyup {keys}"));
        let report = demo.settle("the count", |window| window["lassoed"] == count);
        assert_eq!(report["scene_frames"], hovered["scene_frames"]);
        screen.wait_for_pixel(339, 300, is_green);
        screen.wait_for_pixel(250, 200, is_dark);
    }
    // A hover's outline comes and goes over the selection's, which is drawn once for each lasso.
    screen.xdotool("mousemove 400 260");
    screen.wait_for_pixel(339, 300, is_yellow);
    screen.xdotool("mousemove 100 400");
    screen.wait_for_pixel(339, 300, is_green);
    screen.xdotool("click 1");
    let cleared = demo.settle("no lasso", |window| window["lassoed"].is_null());
    assert_eq!(cleared["window"]["marks_drawn"], 2);
    screen.wait_for_pixel(339, 300, is_dark);

    // The square moves to 440..560 and stays hovered, so only the new frame moves its outline.
    screen.xdotool("mousemove 450 260");
    screen.wait_for_pixel(339, 300, is_yellow);
    screen.xdotool("search --name ^becalm$ windowsize 1000 600");
    screen.wait_for_pixel(439, 340, is_yellow);
}

#[test]
fn an_orbit_goes_on_outside_the_window_and_ends_there() {
    let screen = Screen::new("edge");
    let demo = Demo::open(&screen, "");
    screen.xdotool("mousemove 700 500 mousedown 1 mousemove 750 500 mousemove 850 500");
    let left = demo.settle("a drag outside", |window| window["pointer"][0] == 850.0);
    screen.xdotool("mousemove 950 500");
    let farther = demo.settle("more of it", |window| window["pointer"][0] == 950.0);
    assert_eq!(farther["window"]["dragging"], true);
    assert!(farther["scene_frames"].as_u64() > left["scene_frames"].as_u64());
    screen.xdotool("mouseup 1");
    demo.settle("its end", |window| window["dragging"] == false);
}

#[test]
fn a_lost_device_ends_the_demo_with_a_message_and_no_panic() {
    let screen = Screen::new("loss");
    let folder = &screen.folder;
    folder.write("driver.rs", include_str!("failing_driver.rs"));
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "driver.rs"]).current_dir(&folder.0);
    assert!(rustc.status().unwrap().success());
    let driver = json!({"library_path": folder.0.join("libdriver.so"), "api_version": "1.2.0"});
    folder.write("driver.json", json!({"file_format_version": "1.0.0", "ICD": driver}).to_string());
    let start = |mut command: Command| {
        for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            command.env(variable, folder.0.join("driver.json"));
        }
        command.env("WGPU_BACKEND", "vulkan").stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    };

    let scene = "--points 10 --instances 1 --moving 1 --size 64x64";
    let mut windowed = start(screen.demo(&format!("{scene} --json")));
    // The first report follows a frame.
    BufReader::new(windowed.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    folder.write("lose", "");
    for demo in [windowed, start(folder.demo(&format!("{scene} --pick 1,1")))] {
        let output = demo.wait_with_output().unwrap();
        let err = String::from_utf8_lossy(&output.stderr);
        assert!(
            err.contains("error: the graphics device was lost") && !err.contains("panic"),
            "{err}"
        );
        assert_eq!(output.status.code(), Some(1));
    }
}
