//! Does what `wasm-bindgen --target web --no-typescript` does.
//!
//! That program comes with a web server and an HTTP client, which take longer to build than the
//! library that does the work.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, name, folder] = &arguments[..] else {
        return Err("run `./dev web` or `./dev test-web`".into());
    };
    Bindgen::new()
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .input_path(wasm)
        .out_name(name)
        .generate(folder)?;
    Ok(())
}
