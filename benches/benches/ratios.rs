//! The ratio report: `./dev ratios [id-buffer|pick|hard|upload|frame]`.

use std::process::ExitCode;

use becalm_benches::{
    frame, gpu::Gpu, hard, highlight, host_graph, host_meshes, host_points, pick, upload,
};

type Report = fn(&Gpu);

const REPORTS: &[(&str, Report)] = &[
    ("id-buffer", pick::id_buffer::report),
    ("pick", pick::report),
    ("pick", pick::sweep::report),
    ("pick", pick::kept::report),
    ("pick", pick::derived::report),
    ("pick", host_points::report),
    ("pick", host_meshes::report),
    ("pick", host_graph::report),
    ("pick", highlight::report),
    ("hard", hard::report),
    ("hard", highlight::report_again),
    ("upload", upload::report),
    ("frame", frame::report),
];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let Some(unknown) = wanted.iter().find(|word| REPORTS.iter().all(|(name, _)| name != word)) {
        eprintln!(
            "there is no report `{unknown}`: choose id-buffer, pick, hard, upload, frame or peers"
        );
        return ExitCode::FAILURE;
    }
    let gpu = Gpu::open();
    println!("  adapter: {}", gpu.describe());
    for (name, report) in REPORTS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            report(&gpu);
        }
    }
    ExitCode::SUCCESS
}
