//! The becalm demo.

fn main() {}
