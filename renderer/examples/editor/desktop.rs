//! Runs an example on an X server of its own, moves its mouse, and reads its output and its screen.
//! The graph's test uses this too.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// A generous timeout, which only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(120);
const INSTALL: &str = "`./dev test` installs Xvfb and xdotool";
const BE_THE_EXAMPLE: &str = "BECALM_BE_THE_EXAMPLE";

/// Cargo builds a tested example only as a test. So [`Desktop::open`] starts the running test again in a
/// child process. This is true in that child, where the test must run the example instead.
pub(crate) fn is_the_example() -> bool {
    std::env::var_os(BE_THE_EXAMPLE).is_some()
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets Xvfb remove its socket.
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        _ = self.0.wait();
    }
}

pub(crate) struct Desktop {
    _example: Running,
    _server: Running,
    display: String,
    folder: PathBuf,
    lines: mpsc::Receiver<String>,
    /// How many lines of `scene frame` have been read.
    pub(crate) scene_frames: u32,
}

impl Desktop {
    pub(crate) fn open(scale_factor: u32) -> std::io::Result<Self> {
        let folder = std::env::temp_dir().join(format!("becalm-desktop-{}", std::process::id()));
        std::fs::create_dir_all(&folder)?;
        let screen = format!("{}x{}x24", 1024 * scale_factor, 768 * scale_factor);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nocursor -nolisten tcp -noreset -screen 0".split(' ')).arg(screen);
        xvfb.arg("-fbdir").arg(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(xvfb.spawn().expect(INSTALL));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap()?;
        let display = format!(":{number}");

        // The test runner names a test's thread after it.
        let test = std::thread::current().name().unwrap().to_owned();
        let mut example = Command::new(std::env::current_exe()?);
        example.args([&test, "--exact", "--nocapture", "--quiet"]).stdout(Stdio::piped());
        example.env(BE_THE_EXAMPLE, "1").env("DISPLAY", &display);
        example.env("WINIT_X11_SCALE_FACTOR", scale_factor.to_string());
        let mut example = Running(example.spawn()?);
        let output = BufReader::new(example.0.stdout.take().unwrap()).lines();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { _example: example, _server: server, display, folder, lines, scene_frames: 0 })
    }

    /// Puts the window in the screen's corner and gives it the focus, as there is no window manager.
    pub(crate) fn focus(&self) {
        self.xdotool(
            "search --sync --onlyvisible --name ^becalm windowmove 0 0 windowfocus --sync",
        );
    }

    pub(crate) fn xdotool(&self, arguments: &str) {
        let mut command = Command::new("xdotool");
        let status = command.args(arguments.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect(INSTALL).success(), "xdotool {arguments}");
    }

    /// Waits for the example to print this line.
    #[track_caller]
    pub(crate) fn expect(&mut self, wanted: &str) {
        let mut others = Vec::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.scene_frames += u32::from(line == "scene frame");
            if line == wanted {
                return;
            }
            others.push(line);
        }
        panic!("the example never printed `{wanted}`, only {others:#?}");
    }

    #[track_caller]
    pub(crate) fn after(&mut self, xdotool: &str, wanted: &str) {
        self.xdotool(xdotool);
        self.expect(wanted);
    }

    /// Waits until a pixel's red, green and blue pass `test`.
    #[track_caller]
    pub(crate) fn expect_pixel(&self, x: usize, y: usize, test: impl Fn([u8; 3]) -> bool) {
        let start = Instant::now();
        loop {
            let rgb = self.pixel(x, y);
            if test(rgb) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "pixel {x},{y} stays {rgb:?}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Xvfb keeps its screen in an XWD file: a header of 32-bit fields, a palette, and the pixels.
    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let xwd = std::fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]) as usize;
        let header_bytes = field(0);
        let row_bytes = field(12);
        let palette_bytes = 12 * field(19);
        let bgr = &xwd[header_bytes + palette_bytes + y * row_bytes + x * 4..];
        [bgr[2], bgr[1], bgr[0]]
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }
}
