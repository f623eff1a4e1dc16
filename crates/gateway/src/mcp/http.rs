//! MCP over Streamable HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use idegate_model::Result;
use idegate_model::reply::Rendered;
use idegate_system::text;
use idegate_wire::{Binding, Session, ToolCall};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio::sync::OnceCell;

use super::sessions::Sessions;
use super::{Backend, Envelope, Handler, MAX_REQUEST_BYTES, Progress, stdio};
use crate::calls::Caller;
use crate::{Gateway, access};

/// A session keeps each reply until a client whose stream broke has had time to come back for it.
/// On loopback that is soon, and a longer time would only hold memory.
const RECONNECT_AFTER: Duration = Duration::from_millis(250);

pub async fn serve_http(gateway: Arc<Gateway>, listener: TcpListener) {
    let port = gateway.http.port;
    let token = gateway.http.token.as_deref().map(Arc::from);
    let sessions = Arc::new(Sessions::open(&gateway.home));
    // `rmcp` checks Host by default, and Origin only when it is given a list.
    let mut config = StreamableHttpServerConfig::default()
        .with_allowed_origins(
            ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{port}")),
        )
        .with_cancellation_token(gateway.stopping.child_token());
    config.session_store = Some(Arc::clone(&sessions) as _);
    let mut manager = LocalSessionManager::default();
    manager.session_config.sse_retry = Some(RECONNECT_AFTER);
    manager.session_config.completed_cache_ttl = RECONNECT_AFTER * 4;
    let handler = move || {
        let backend = HttpSession {
            gateway: Arc::clone(&gateway),
            sessions: Arc::clone(&sessions),
            session: Arc::default(),
            restored: OnceCell::new(),
        };
        Ok(Handler::new(Arc::clone(&gateway.catalogue), backend))
    };
    let service = StreamableHttpService::new(handler, Arc::new(manager), config);
    let router = Router::new()
        .route_service("/mcp", service.clone())
        .route_service("/mcp/", service)
        .route_layer(middleware::from_fn(explain_failures))
        .fallback(async || (StatusCode::NOT_FOUND, "idegate serves MCP at /mcp/.\n"))
        .layer(middleware::from_fn_with_state(token, access::guard));
    let _ =
        axum::serve(listener, router.into_make_service_with_connect_info::<access::Connection>())
            .await;
}

/// Gives a body that is too long or isn't JSON-RPC the same answer as on stdio, and a deleted
/// session the status that the SDKs expect.
async fn explain_failures(request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let is_delete = parts.method == Method::DELETE;
    let Ok(body) = to_bytes(body, MAX_REQUEST_BYTES).await else {
        return (
            StatusCode::PAYLOAD_TOO_LARGE,
            "The request is over the limit of 4 MiB. Send less.\n",
        )
            .into_response();
    };
    let response = next.run(Request::from_parts(parts, Body::from(body.clone()))).await;
    match response.status() {
        StatusCode::ACCEPTED if is_delete => StatusCode::NO_CONTENT.into_response(),
        StatusCode::UNSUPPORTED_MEDIA_TYPE | StatusCode::BAD_REQUEST => match stdio::parse(&body) {
            Err(Some(error)) => (
                StatusCode::BAD_REQUEST,
                [(header::CONTENT_TYPE, "application/json")],
                error.to_string(),
            )
                .into_response(),
            _ => response,
        },
        _ => response,
    }
}

pub(super) fn envelope(request: &Parts) -> Envelope {
    // Clients send a non-ASCII path as UTF-8, or in their system's code page.
    let header = |name| {
        request.headers.get(name).map(|value| text::decode(value.as_bytes().to_vec(), None).0)
    };
    let from_url = || {
        // A `+` stays itself: folders named `c++` are more common than forms.
        let query = request.uri.query()?.replace('+', "%2B");
        let mut pairs = form_urlencoded::parse(query.as_bytes());
        pairs.find(|(name, _)| name == "workspace").map(|(_, path)| path.into_owned())
    };
    let is_given = |path: &String| !path.trim().is_empty();
    Envelope {
        session_id: header("mcp-session-id"),
        workspace: header("x-vs-workspace").filter(is_given).or_else(from_url).filter(is_given),
    }
}

/// One session of an older revision, or one stateless request.
struct HttpSession {
    gateway: Arc<Gateway>,
    sessions: Arc<Sessions>,
    session: Arc<Mutex<Session>>,
    restored: OnceCell<()>,
}

impl Backend for HttpSession {
    async fn bind(&self, pid: u32) {
        self.session.lock().binding = Some(Binding::Pid(pid));
        self.gateway.ready().await;
        self.gateway.settle_binding(&self.session);
    }

    async fn call(
        &self,
        call: ToolCall,
        envelope: Envelope,
        progress: Progress<'_>,
    ) -> Result<Rendered> {
        let mut caller = Caller { header: envelope.workspace, ..Caller::default() };
        let Some(id) = envelope.session_id else {
            return self.gateway.call(&caller, call, progress).await;
        };
        let restore = async || match self.sessions.routing(&id) {
            Some(stored) => *self.session.lock() = stored,
            None => self.sessions.save_routing(&id, &self.session.lock()),
        };
        self.restored.get_or_init(restore).await;
        caller.session = Some(Arc::clone(&self.session));
        let before = self.session.lock().clone();
        let reply = self.gateway.call(&caller, call, progress).await;
        let after = self.session.lock();
        if *after != before {
            self.sessions.save_routing(&id, &after);
        }
        reply
    }
}
