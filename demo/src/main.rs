//! The becalm demo: catalogues and models in a window, or in a report and a screenshot.

mod args;
mod camera;
mod content;
mod generated;
mod headless;
mod report;
mod scene;
mod window;

use std::{io::Write, process::ExitCode};

use becalm_renderer::wgpu;
use clap::Parser;

/// Errors are only ever printed here, so they pass through boxed.
type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    let args = args::Args::parse();
    let outcome = if args.wants_window() { window::run(&args) } else { headless::run(&args) };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// Tells the person at the terminal, if one is listening.
fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// Escapes what would act on a terminal or reorder a line, so that a file's text stays text.
fn printable(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

fn escape(text: &str, spell: fn(char) -> String) -> String {
    // Unicode's line separators, and its marks that change the direction of text.
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if acts(c) { spell(c) } else { c.into() }).collect()
}

fn no_adapter(cause: impl std::fmt::Display) -> String {
    format!(
        "no graphics adapter was found. Install your GPU's driver, or Mesa's software one \
        (on Debian and Ubuntu: apt install mesa-vulkan-drivers). Details: {cause}"
    )
}

fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("becalm demo"),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}
