//! Pictures inside a page, and links to the files beside it.

use super::markup::{Markup, element, prose};

/// A link to a file, by its path from the page. It cannot lead to a host or run a script.
pub fn link(text: &str, path: &str) -> Markup {
    let encoded = |byte: u8| match byte {
        b'-' | b'.' | b'/' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let target: String = path.bytes().map(encoded).collect();
    element("a").attribute("href", format_args!("./{target}")).with(text).into()
}

/// A PNG, given in Base64, that is shown `width` pixels wide where there is room.
pub fn image(png: &str, width: u32, description: &str, caption: &str, files: Markup) -> Markup {
    let picture = element("img")
        .attribute("src", format_args!("data:image/png;base64,{png}"))
        .attribute("width", width)
        .attribute("alt", description);
    let caption = element("figcaption").with(prose(caption)).with(element("span").with(files));
    element("figure").class("image").with(picture.without_content()).with(caption).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_always_a_relative_path() {
        let target = |path| link("x", path).into_string();
        assert_eq!(target("javascript:a b"), r#"<a href="./javascript%3Aa%20b">x</a>"#);
        assert_eq!(target("//host/µ"), r#"<a href=".///host/%C2%B5">x</a>"#);
    }
}
