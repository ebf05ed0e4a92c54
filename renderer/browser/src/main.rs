//! The program behind `./dev web` and `./dev test-web`.

mod chromium;
mod example;
mod gpu_tests;
mod report;
mod site;

use std::time::Instant;

use report::{Result, Tally};
use site::Site;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", folder, port] => {
            let port = port.parse().map_err(|_| format!("`{port}` is not a port"))?;
            let Site { url, .. } = Site::serve(folder, port)?;
            println!("Open {url}/ or, for WebGL2, {url}/?webgl2");
            loop {
                std::thread::park();
            }
        }
        ["test", folder, filter] => test(&Site::serve(folder, 0)?, filter),
        _ => Err("run `./dev web` or `./dev test-web`".into()),
    }
}

/// Tests both backends at once, each in a Chromium of its own.
fn test(site: &Site, filter: &str) -> Result<()> {
    if site.scratch.exists() {
        std::fs::remove_dir_all(&site.scratch)?;
    }
    let tally = Tally::default();
    let test_backend = |backend| {
        if example::NAME.contains(filter) {
            let start = Instant::now();
            tally.report(
                backend,
                example::NAME,
                start,
                chromium::despite_one_crash(|| example::run(site, backend)),
            );
        }
        gpu_tests::run(site, backend, filter, &tally)
    };
    std::thread::scope(|threads| {
        let webgpu = threads.spawn(|| test_backend("webgpu"));
        test_backend("webgl2").and(webgpu.join().expect("it does not panic"))
    })?;
    tally.close()
}
