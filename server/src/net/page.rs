//! Serves the browser client's built files, which are embedded in the program.

use std::collections::HashMap;
use std::io::{self, Write};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use http_body_util::Full;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Request, Response, StatusCode};
use rust_embed::{Embed, EmbeddedFile};
use tonic::body::Body;

use super::preview::Preview;

/// The file that every screen starts from. The script in it reads the path and picks the screen.
const INDEX: &str = "index.html";
/// The files in this folder have a hash of their content in their names, so they never change.
const ASSETS: &str = "assets/";
const CACHE_FOREVER: &str = "public, max-age=31536000, immutable";
/// A browser may keep the file, but must ask whether it is still current before each use.
const CACHE_AND_CHECK: &str = "no-cache";
const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; object-src 'none'";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

#[derive(Embed)]
#[folder = "page"]
struct BuiltFiles;

/// The page's files by their paths, ready to be sent.
pub(super) struct Page(HashMap<String, File>);

struct File {
    content_type: &'static str,
    cache_control: &'static str,
    etag: HeaderValue,
    plain: Bytes,
    gzipped: Bytes,
}

impl Page {
    /// Compresses every file, so that a request costs neither compression nor a copy.
    pub fn new() -> anyhow::Result<Self> {
        let mut files = HashMap::new();
        for path in BuiltFiles::iter() {
            if let Some(embedded) = BuiltFiles::get(&path) {
                files.insert(path.to_string(), File::new(&path, embedded)?);
            }
        }
        Ok(Self(files))
    }

    /// Answers a GET or HEAD request.
    pub fn respond(&self, request: &Request<Body>) -> Response<Body> {
        let path = request.uri().path().trim_start_matches('/');
        let file = match self.0.get(path) {
            // A tab from before an upgrade may ask for an asset that is gone. It must get an error
            // rather than HTML in place of its script.
            None if !path.starts_with(ASSETS) => self.0.get(INDEX),
            found => found,
        };
        match file {
            Some(file) => file.respond(request.headers()),
            None => text_response(StatusCode::NOT_FOUND, "There is no such file."),
        }
    }

    /// Answers a request for a screen whose link has a preview of its own.
    pub fn respond_with_preview(&self, preview: &Preview) -> Response<Body> {
        let index = self.0.get(INDEX).map_or(&[][..], |file| &file.plain);
        let html = preview.insert_into(&String::from_utf8_lossy(index));
        let mut response = content_response(content_type(INDEX), html.into());
        set_header(&mut response, header::CACHE_CONTROL, CACHE_AND_CHECK);
        response
    }
}

impl File {
    fn new(path: &str, embedded: EmbeddedFile) -> anyhow::Result<Self> {
        let cache_control = if path.starts_with(ASSETS) {
            CACHE_FOREVER
        } else {
            CACHE_AND_CHECK
        };
        // The tag is a weak one, because the plain and the compressed form share it.
        let hash = hex::encode(&embedded.metadata.sha256_hash()[..16]);
        Ok(Self {
            content_type: content_type(path),
            cache_control,
            etag: HeaderValue::try_from(format!("W/\"{hash}\""))?,
            gzipped: gzip(&embedded.data)?.into(),
            plain: Bytes::from_owner(embedded.data),
        })
    }

    fn respond(&self, request: &HeaderMap) -> Response<Body> {
        let is_cached = list_items(request, header::IF_NONE_MATCH).any(|tag| tag == self.etag);
        let mut response = if is_cached {
            let mut response = Response::new(Body::empty());
            *response.status_mut() = StatusCode::NOT_MODIFIED;
            response
        } else if accepts_gzip(request) {
            let mut response = content_response(self.content_type, self.gzipped.clone());
            set_header(&mut response, header::CONTENT_ENCODING, "gzip");
            response
        } else {
            content_response(self.content_type, self.plain.clone())
        };
        set_header(&mut response, header::CACHE_CONTROL, self.cache_control);
        set_header(&mut response, header::VARY, "accept-encoding");
        response
            .headers_mut()
            .insert(header::ETAG, self.etag.clone());
        response
    }
}

/// A response that explains an error in one line of text.
pub(super) fn text_response(status: StatusCode, text: &str) -> Response<Body> {
    let mut response = content_response(PLAIN_TEXT, format!("{text}\n").into());
    *response.status_mut() = status;
    response
}

/// A response with this content, and with the headers that limit what a browser does with it.
fn content_response(content_type: &'static str, content: Bytes) -> Response<Body> {
    let length = content.len();
    let mut response = Response::new(Body::new(Full::new(content)));
    response
        .headers_mut()
        .insert(header::CONTENT_LENGTH, length.into());
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ] {
        set_header(&mut response, name, value);
    }
    response
}

fn set_header(response: &mut Response<Body>, name: HeaderName, value: &'static str) {
    response
        .headers_mut()
        .insert(name, HeaderValue::from_static(value));
}

fn content_type(path: &str) -> &'static str {
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    match extension {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "webmanifest" => "application/manifest+json",
        "txt" => PLAIN_TEXT,
        _ => "application/octet-stream",
    }
}

fn gzip(content: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(content)?;
    encoder.finish()
}

/// Whether `Accept-Encoding` lists gzip. A weight of zero, as in `gzip;q=0`, refuses it.
fn accepts_gzip(request: &HeaderMap) -> bool {
    list_items(request, header::ACCEPT_ENCODING).any(|item| {
        let (encoding, parameter) = item.split_once(';').unwrap_or((item, ""));
        let weight = parameter.trim().strip_prefix("q=");
        let is_refused = weight.is_some_and(|weight| weight.parse() == Ok(0.0));
        encoding.trim().eq_ignore_ascii_case("gzip") && !is_refused
    })
}

/// The items of a header whose value is a list with commas between.
fn list_items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .map(str::trim)
}
