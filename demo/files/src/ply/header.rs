//! Rewrites a PLY header, as programs really write it, into the strict form that the parser takes.

const HEADER_END: &[u8] = b"end_header";
const MAX_HEADER_BYTES: usize = 1 << 20;

/// The header as the parser should see it, and the rest of the file. The parser wants names in lower
/// case, and would refuse a byte-order mark or a comment that is not UTF-8.
pub(super) fn split(bytes: &[u8]) -> (String, &[u8]) {
    let is_end =
        |&at: &usize| bytes[at..].starts_with(HEADER_END) && b"\n\r".contains(&bytes[at - 1]);
    let end = (1..bytes.len().min(MAX_HEADER_BYTES)).find(is_end);
    let (header, body) = bytes.split_at(end.unwrap_or(0));
    let header = String::from_utf8_lossy(header).trim_start_matches('\u{feff}').to_lowercase();
    // Some programs write only `diffuse_red` or `r`.
    let header = if header.contains(" red") { header } else { rename_channels(&header) };
    if !is_text(&header) {
        return (header, body);
    }
    // Text may have more digits than its `float` holds, and `255.0` for a `uchar`.
    let widened = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        ["property", _, name] => format!("property double {name}\n"),
        _ => format!("{line}\n"),
    };
    let lines = String::from_iter(header.split(['\n', '\r']).map(widened));
    (lines + "end_header\n", &body[HEADER_END.len()..])
}

fn rename_channels(header: &str) -> String {
    let renamed = |word: &str| {
        let name = word.trim_end();
        let is_channel =
            |full: &&str| name == &full[..1] || name.strip_prefix("diffuse_") == Some(full);
        let channel = ["red", "green", "blue"].into_iter().find(is_channel);
        word.replace(name, channel.unwrap_or(name))
    };
    header.split_inclusive(char::is_whitespace).map(renamed).collect()
}

pub(super) fn is_text(header: &str) -> bool {
    header.split(['\n', '\r']).any(|line| line.split_whitespace().take(2).eq(["format", "ascii"]))
}
