//! The routes, and the guard that every request passes first.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use etho_compiler::limits::FILE_BYTES;

use crate::edit_requests::EditEnvelope;
use crate::engine::EngineRequest;
use crate::file_requests::FileRequest;
use crate::play::MOST_RECORDED;
use crate::protocol::Reply;
use crate::{Answer, Studio};

const PAGE: &str = include_str!("../web/index.html");
const SCRIPT: &str = include_str!("../web/dist/studio.js");
const STYLE: &str = include_str!("../web/dist/studio.css");

/// How long the page's wait for news is held before it is told to ask again.
const LONG_POLL: Duration = Duration::from_secs(20);

/// The page runs only its own script, can turn no string into markup, and talks to nobody else.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub async fn serve(studio: Studio) -> io::Result<()> {
    let (listener, studio) = (studio.listener.try_clone()?, Arc::new(studio));
    let file =
        |kind: &'static str, text: &'static str| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    let routes = Router::new()
        .route("/{token}/", file("text/html; charset=utf-8", PAGE))
        .route("/{token}/studio.js", file("text/javascript; charset=utf-8", SCRIPT))
        .route("/{token}/studio.css", file("text/css; charset=utf-8", STYLE))
        .route("/{token}/news/{seen}", get(news))
        // JSON's escapes can make a text six times as long.
        .route("/{token}/files", post(file_request).layer(DefaultBodyLimit::max(6 * FILE_BYTES + 4096)))
        .route("/{token}/edit", post(edit_request).layer(DefaultBodyLimit::max(6 * FILE_BYTES + 4096)))
        .route("/{token}/engine", post(engine_request))
        .route("/{token}/recording", get(download))
        .route("/{token}/recording/{name}", post(recording).layer(DefaultBodyLimit::max(MOST_RECORDED)))
        .layer(middleware::from_fn_with_state(studio.clone(), guard))
        .with_state(studio);
    listener.set_nonblocking(true)?;
    axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
}

/// Another site's page can reach this port by a name of its own (Host), or send to it from afar (Origin).
async fn guard(State(studio): State<Arc<Studio>>, request: Request, next: Next) -> Response {
    let is_ours = |value: &HeaderValue, scheme: &str| {
        let names = ["127.0.0.1", "localhost"].map(|name| format!("{scheme}{name}"));
        names.iter().any(|name| *value == *format!("{name}:{}", studio.port) || (studio.port == 80 && value == name))
    };
    let (headers, token) = (request.headers(), request.uri().path().split('/').nth(1).unwrap_or_default());
    let refusal = if !headers.get(header::HOST).is_some_and(|host| is_ours(host, "")) {
        Some("The studio answers only as 127.0.0.1 or localhost.")
    } else if !headers.get_all(header::ORIGIN).iter().all(|origin| is_ours(origin, "http://")) {
        Some("The studio answers only its own page.")
    } else if !studio.token.is(token.as_bytes()) {
        Some("Open the whole URL that `etho studio` has printed. It changes at each start.")
    } else {
        None
    };
    let mut response = match refusal {
        Some(cause) => (StatusCode::FORBIDDEN, cause).into_response(),
        None => next.run(request).await,
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Answers with the engine's revision once that is not the one that the page has seen.
async fn news(State(studio): State<Arc<Studio>>, Path((_, seen)): Path<(String, u64)>) -> Response {
    let mut revisions = studio.engine.revisions.clone();
    let _ =
        tokio::time::timeout(LONG_POLL, async { revisions.wait_for(|revision| *revision != seen).await.is_ok() }).await;
    respond(Ok(Reply::News(*revisions.borrow())))
}

async fn file_request(State(studio): State<Arc<Studio>>, Json(request): Json<FileRequest>) -> Response {
    let (folder, writes) = (studio.folder.clone(), request.writes());
    let answer = tokio::task::spawn_blocking(move || request.run(&folder)).await;
    if writes {
        let _ = studio.engine.send(EngineRequest::Refresh).await;
    }
    respond(answer.unwrap_or_else(|error| Err(error.to_string())))
}

async fn edit_request(State(studio): State<Arc<Studio>>, Json(request): Json<EditEnvelope>) -> Response {
    let answer = tokio::task::spawn_blocking(move || request.run(&studio.folder, &studio.last_outline)).await;
    respond(answer.unwrap_or_else(|error| Err(error.to_string())))
}

async fn engine_request(State(studio): State<Arc<Studio>>, Json(request): Json<EngineRequest>) -> Response {
    respond(studio.engine.send(request).await.unwrap_or_else(|_| Err("the studio has stopped".into())))
}

async fn recording(studio: State<Arc<Studio>>, Path((_, name)): Path<(String, String)>, bytes: Bytes) -> Response {
    engine_request(studio, Json(EngineRequest::Replay { name, bytes: bytes.into() })).await
}

async fn download(studio: State<Arc<Studio>>) -> Response {
    engine_request(studio, Json(EngineRequest::Recording)).await
}

fn respond(answer: Answer) -> Response {
    match answer {
        Ok(Reply::File(bytes)) => bytes.into_response(),
        Ok(value) => Json(value).into_response(),
        Err(cause) => (StatusCode::CONFLICT, cause).into_response(),
    }
}
