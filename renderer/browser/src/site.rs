//! Serves the folder that `./dev` has built for the web, on 127.0.0.1.

use std::path::{Component, Path, PathBuf};

use tiny_http::{Header, Response, ResponseBox, Server};

use crate::report::Result;

pub(crate) struct Site {
    pub(crate) url: String,
    /// Beside the served folder, for browsers' profiles, their logs and screenshots.
    pub(crate) scratch: PathBuf,
}

impl Site {
    /// Serves `folder` until the program ends. Port 0 is any that is free.
    pub(crate) fn serve(folder: &str, port: u16) -> Result<Self> {
        let server = Server::http(("127.0.0.1", port))
            .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
        let url = format!("http://{}", server.server_addr());
        let folder = PathBuf::from(folder);
        let scratch = folder.with_file_name("chromium");
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let response = file(&folder, request.url());
                // It is no fault if the browser has hung up.
                _ = request.respond(response.unwrap_or_else(|| Response::empty(404).boxed()));
            }
        });
        Ok(Self { url, scratch })
    }
}

/// The file that `url` names, if it is inside `folder` and of a kind that the pages use.
fn file(folder: &Path, url: &str) -> Option<ResponseBox> {
    let path = Path::new(match url.split('?').next()?.strip_prefix('/')? {
        "" => "index.html",
        path => path,
    });
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let kind = match path.extension()?.to_str()? {
        "html" => "text/html",
        "js" => "text/javascript",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let response = Response::from_data(std::fs::read(folder.join(path)).ok()?);
    Some(response.with_header(Header::from_bytes("Content-Type", kind).ok()?).boxed())
}
