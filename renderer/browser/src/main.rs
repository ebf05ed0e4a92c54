//! The program behind `./dev web` and `./dev test-web`.

mod backend;
mod chromium;
mod example;
mod gpu_tests;
mod report;
mod site;

use backend::Backend;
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

/// Runs the tests whose lines, such as `webgl2 points::NAME`, contain `filter`.
fn test(site: &Site, filter: &str) -> Result<()> {
    if site.scratch.exists() {
        std::fs::remove_dir_all(&site.scratch)?;
    }
    let tally = Tally::new(filter);
    let test_on = |backend| {
        tally.run(backend, example::NAME, || example::run(site, backend));
        gpu_tests::run(site, backend, &tally)
    };
    // Each backend has a Chromium of its own. They run at once, since a test often waits for the GPU.
    std::thread::scope(|threads| {
        [Backend::WebGpu, Backend::WebGl2, Backend::LikeWebKit]
            .map(|backend| threads.spawn(move || test_on(backend)))
            .into_iter()
            .try_for_each(|thread| thread.join().expect("it does not panic"))
    })?;
    tally.close()
}
