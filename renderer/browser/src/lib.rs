//! The attribute that stands in for `#[test]` when the GPU tests are built for a browser.
//!
//! The program of this package loads that build into Chromium, and calls what the attribute exports.

use proc_macro::TokenStream;

/// Exports a test to JavaScript, with its file and its name: `test__meshes__picks__NAME`.
///
/// The export uses JavaScript Promise Integration (JSPI), which suspends a WebAssembly stack until a
/// promise settles. That is how a synchronous test can wait for the GPU in a browser.
///
/// # Panics
/// If the item is not a function in `tests/gpu`.
#[proc_macro_attribute]
pub fn test(_: TokenStream, function: TokenStream) -> TokenStream {
    let mut tokens = function.clone().into_iter().skip_while(|token| token.to_string() != "fn");
    let name = tokens.nth(1).expect("a test is a function");
    let file = name.span().file();
    let (_, module) = file.split_once("tests/gpu/").expect("a GPU test is in tests/gpu");
    let module = module.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "__");
    // The unnamed constant gives each test's export a scope of its own.
    let export = format!(
        r#"#[allow(deprecated, unreachable_pub)]
        const _: () = {{
            #[wasm_bindgen::prelude::wasm_bindgen(jspi, js_name = "test__{module}__{name}")]
            pub fn exported() {{ crate::platform::run({name}) }}
        }};"#
    );
    TokenStream::from_iter([export.parse().unwrap(), function])
}
