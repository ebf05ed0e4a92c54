//! A headless Chromium with one page, driven by its DevTools protocol over a pair of pipes.
//!
//! With pipes no port is opened, and Chromium exits when they close, however this program ends.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::backend::Backend;
use crate::report::Result;
use crate::site::Site;

/// Only a hang should reach this, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(150);

/// Chromium reads file descriptor 3 and writes 4. As root it starts only without its sandbox.
const LAUNCH: &str = r#"[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
    exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 0</dev/null 1>&2"#;

const FLAGS: &str = "--headless --remote-debugging-pipe --no-first-run --disable-quic \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage --disable-background-timer-throttling --disable-gpu-watchdog \
    --enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader \
    --use-angle=swiftshader --enable-unsafe-swiftshader";

/// Warnings that show no fault. The others do, since that is how WebGPU and WebGL report errors.
const HARMLESS: &[&str] = &[
    // Each test opens a device, and wgpu leaves its context to the garbage collector.
    "Too many active WebGL contexts",
];

/// The page or the browser has crashed, or does not answer.
#[derive(Debug)]
struct Gone(String);

impl std::fmt::Display for Gone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Gone {}

/// Chromium's page process sometimes crashes in a test that otherwise passes. So a test gets a second
/// try after a crash or a hang, and after no other failure.
pub(crate) fn despite_one_crash(mut test: impl FnMut() -> Result<()>) -> Result<()> {
    match test() {
        Err(error) if error.is::<Gone>() => {
            println!("{error}; trying again in a new browser");
            test()
        }
        outcome => outcome,
    }
}

pub(crate) struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    /// The tab that commands go to.
    session: Option<Value>,
    /// How many commands have been sent, which is also the id of the last.
    calls: u64,
    /// What the console has shown since the last check.
    complaints: Vec<String>,
}

impl Chromium {
    /// Starts one, opens a page, and waits until `ready` is true in it.
    pub(crate) fn open(site: &Site, backend: Backend, page: &str, ready: &str) -> Result<Self> {
        let mut this = Self::launch(site)?;
        // These send the events that tell of the console's messages and of crashes.
        this.call("Runtime.enable", json!({}))?;
        this.call("Log.enable", json!({}))?;
        this.call("Inspector.enable", json!({}))?;
        if let Some(patch) = backend.patch() {
            this.call("Page.enable", json!({}))?;
            this.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": patch }))?;
        }
        this.call("Page.navigate", json!({ "url": format!("{}/{page}", site.url) }))?;
        this.wait_for(ready)?;
        Ok(this)
    }

    /// Starts one with a new profile and an empty tab.
    fn launch(site: &Site) -> Result<Self> {
        static LAUNCHES: AtomicU32 = AtomicU32::new(0);
        let folder = site.scratch.join(format!("profile-{}", LAUNCHES.fetch_add(1, Relaxed)));
        std::fs::create_dir_all(&folder)?;
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh", &format!("--user-data-dir={}", folder.display())])
            .args(FLAGS.split_whitespace())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(folder.join("stderr.log"))?)
            .spawn()?;
        let output = BufReader::new(process.stdout.take().expect("it was piped"));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            // Each message ends in a zero byte.
            output
                .split(0)
                .map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok())
                .try_for_each(|message| sender.send(message))
        });

        let mut this = Self { process, messages, session: None, calls: 0, complaints: Vec::new() };
        let tab = this
            .call("Target.createTarget", json!({ "url": "about:blank" }))
            .map_err(|error| format!("{error}; see {}/stderr.log", folder.display()))?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        this.session = Some(this.call("Target.attachToTarget", attach)?["sessionId"].take());
        Ok(this)
    }

    /// Sends a command of the protocol, and waits for its result.
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let mut command = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        let input = self.process.stdin.as_mut().expect("it was piped");
        input.write_all(format!("{command}\0").as_bytes())?;
        loop {
            let received = self.messages.recv_timeout(PATIENCE);
            let mut message =
                received.map_err(|why| Gone(format!("no reply to {method}: {why}")))?;
            if message["method"] == "Inspector.targetCrashed" {
                return Err(Gone("the page crashed".into()).into());
            }
            if message["id"] != self.calls {
                self.complaints.extend(complaint(&message));
            } else if let Some(error) = message.get("error") {
                return Err(format!("{method}: {error}").into());
            } else {
                return Ok(message["result"].take());
            }
        }
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    pub(crate) fn evaluate(&mut self, script: &str) -> Result<Value> {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params)?;
        match reply.get("exceptionDetails") {
            Some(details) => Err(text(&details["exception"]["description"]).into()),
            None => Ok(reply["result"]["value"].take()),
        }
    }

    /// Waits until a JavaScript expression is true, unless the console complains first.
    pub(crate) fn wait_for(&mut self, condition: &str) -> Result<()> {
        let start = Instant::now();
        while self.evaluate(&format!("Boolean({condition})"))? != true {
            self.check_console()?;
            if start.elapsed() > PATIENCE {
                return Err(format!("it never came true that {condition}").into());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Fails with the errors and warnings that the console has shown since the last check.
    pub(crate) fn check_console(&mut self) -> Result<()> {
        let mut complaints = std::mem::take(&mut self.complaints);
        complaints.dedup();
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n").into()) }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The text of an event that is an error, a warning or an uncaught exception.
fn complaint(event: &Value) -> Option<String> {
    let params = &event["params"];
    let (level, message) = match event["method"].as_str()? {
        "Runtime.consoleAPICalled" => (params["type"].as_str()?, &params["args"][0]["value"]),
        "Runtime.exceptionThrown" => ("error", &params["exceptionDetails"]["exception"]),
        "Log.entryAdded" => (params["entry"]["level"].as_str()?, &params["entry"]["text"]),
        _ => return None,
    };
    let message = text(message);
    let harmless = HARMLESS.iter().any(|warning| message.contains(warning));
    let is_fault = level == "error" || (level == "warning" && !harmless);
    is_fault.then(|| format!("{level}: {message}"))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
