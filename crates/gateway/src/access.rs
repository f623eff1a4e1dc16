//! Who may use the HTTP endpoint: whoever has the token, or with no token, the gateway's own user.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::IncomingStream;
use idegate_model::{Code, Error, Result};
use idegate_system::peer;
use idegate_wire::HttpOptions;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::OnceCell;

pub fn check_policy(http: &HttpOptions) -> Result<()> {
    if http.token.is_some() || peer::CAN_IDENTIFY_TCP_PEERS {
        return Ok(());
    }
    let message =
        "This system can't tell which user an HTTP request comes from, so HTTP needs a token.";
    Err(Error::new(Code::GatewayUnavailable, message)
        .hint("Set IDEGATE_TOKEN, then start the gateway anew."))
}

/// One TCP connection, whose user is looked up once.
#[derive(Clone)]
pub struct Connection {
    client: SocketAddr,
    server: Option<SocketAddr>,
    is_own_user: Arc<OnceCell<bool>>,
}

impl Connected<IncomingStream<'_, TcpListener>> for Connection {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        // A reply is several small writes, which Nagle's algorithm would hold back for 40 ms.
        let _ = stream.io().set_nodelay(true);
        Self {
            client: *stream.remote_addr(),
            server: stream.io().local_addr().ok(),
            is_own_user: Arc::default(),
        }
    }
}

impl Connection {
    async fn is_own_user(&self) -> bool {
        let (client, server) = (self.client, self.server);
        let look_up = move || server.is_some_and(|server| peer::is_own_user(client, server));
        *self
            .is_own_user
            .get_or_init(async || tokio::task::spawn_blocking(look_up).await.unwrap_or(false))
            .await
    }
}

pub async fn guard(
    State(token): State<Option<Arc<str>>>,
    ConnectInfo(connection): ConnectInfo<Connection>,
    request: Request,
    next: Next,
) -> Response {
    let refusal = match token {
        Some(token) if bears(&request, &token) => return next.run(request).await,
        None if connection.is_own_user().await => return next.run(request).await,
        Some(_) => {
            "This gateway requires its token. Send `Authorization: Bearer <IDEGATE_TOKEN>`.\n"
        }
        None => {
            "This gateway belongs to another OS user. Run your own on another IDEGATE_PORT, or have its \
             owner start it with IDEGATE_TOKEN and send `Authorization: Bearer <token>`.\n"
        }
    };
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

fn bears(request: &Request, token: &str) -> bool {
    let credentials =
        request.headers().get(header::AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
    credentials.split_at_checked("Bearer ".len()).is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case(b"Bearer ")
            && bool::from(given.trim_ascii().ct_eq(token.as_bytes()))
    })
}
