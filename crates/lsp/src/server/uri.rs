//! `file:` URIs as the paths that the compiler takes, which are separated by `/` on every system.

use etho_compiler::join_paths;
use etho_files::percent_decode_str;

/// The path of a `file:` URI. A drive's letter is made a capital, because editors differ in that.
pub fn to_path(uri: &str) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8().ok()?.into_owned();
    let path = match path.as_bytes() {
        _ if !host.is_empty() && host != "localhost" => {
            format!("//{}{path}", percent_decode_str(host).decode_utf8().ok()?)
        }
        [b'/', drive, b':'] | [b'/', drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            format!("{}{}", drive.to_ascii_uppercase() as char, &path[2..])
        }
        _ => path,
    };
    Some(join_paths("", &path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_uris_go_both_ways() {
        for (uri, path) in [
            ("file:///game/my%20ai/100%25%23%C3%A9.ron", "/game/my ai/100%#é.ron"),
            ("file:///C:/Game%20AI/guard.ron", "C:/Game AI/guard.ron"),
            ("file://server/share/guard.ron", "//server/share/guard.ron"),
        ] {
            assert_eq!((to_path(uri).as_deref(), etho_files::file_uri(path).as_str()), (Some(path), uri));
        }
    }

    #[test]
    fn other_spellings_are_read() {
        for (uri, path) in [
            ("file:///c%3A/ai/guard.ron", Some("C:/ai/guard.ron")),
            ("file:///c:\\ai\\guard.ron", Some("C:/ai/guard.ron")),
            ("FILE://localhost/ai/../my é/50%.ron", Some("/my é/50%.ron")),
            ("file:/ai/%c3%a9.ron", Some("/ai/é.ron")),
            ("file:///ai/%ff.ron", None),
            ("untitled:Untitled-1", None),
        ] {
            assert_eq!(to_path(uri).as_deref(), path, "{uri}");
        }
    }
}
