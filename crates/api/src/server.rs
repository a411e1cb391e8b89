use std::fs::{self, File, TryLockError};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::Path;

use actix_web::middleware::{DefaultHeaders, from_fn};
use actix_web::web::{self, Data};
use actix_web::{App, HttpServer};
use promptarium_jobs::Engine;
use tokio_util::sync::CancellationToken;
use utoipa_actix_web::AppExt;

use crate::access::{self, Access};
use crate::relay::Relay;
use crate::secrets::Secret;
use crate::{classic, epoch, routes, workspace};

const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; \
     style-src 'self' 'unsafe-inline'; \
     object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'";
/// Seconds that a download in progress may hold up a shutdown.
const SHUTDOWN_WAIT: u64 = 3;
/// Handlers only wait and render; the work is done on other threads.
const WORKERS: usize = 2;
const URL_FILE: &str = "server.url";

/// An HTTP server for one library, listening but not yet answering.
pub struct Server {
    engine: Engine,
    listener: TcpListener,
    address: SocketAddr,
    access: Data<Access>,
    only_server: File,
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// Another process serves this library.
    #[error("this library is already being served at {url}")]
    AlreadyServed {
        /// That server's address.
        url: String,
    },
    /// The address is taken, or is not one of this machine's.
    #[error("cannot listen on {host}:{port}: {cause}")]
    Listen {
        /// The host that was asked for.
        host: String,
        /// The port that was asked for.
        port: u16,
        /// What the system said.
        cause: io::Error,
    },
    /// The server's files in the library folder cannot be written.
    #[error("cannot write the server's files in the library folder: {0}")]
    Files(#[from] io::Error),
}

/// Ends the event streams, which would otherwise hold up a shutdown.
pub(crate) struct Stopping(pub CancellationToken);

impl Server {
    /// Listens on `host` and `port`. Port 0 takes any free one.
    pub fn bind(engine: Engine, host: &str, port: u16) -> Result<Self, StartError> {
        let folder = engine.library().folder();
        let only_server = claim(folder)?;
        let listener =
            TcpListener::bind((host, port)).map_err(|cause| StartError::Listen { host: host.into(), port, cause })?;
        let access = Data::new(Access {
            token: Secret::load(folder, "token")?,
            pack_secret: Secret::load(folder, "pack-secret")?,
            cookie_name: format!("promptarium-{}", library_tag(&engine)),
        });
        let url_file = folder.join(URL_FILE);
        let server = Self { address: listener.local_addr()?, engine, listener, access, only_server };
        fs::write(url_file, server.url())?;
        Ok(server)
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The workspace's address for a browser on this machine.
    pub fn url(&self) -> String {
        let ip = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        format!("http://{}/", SocketAddr::new(ip, self.address.port()))
    }

    /// The token that requests from other machines need.
    pub fn token(&self) -> &str {
        self.access.token.reveal()
    }

    /// Answers requests until `stop` completes, then finishes those in hand. The engine stays open.
    pub async fn run(self, stop: impl Future<Output = ()> + Send + 'static) -> io::Result<()> {
        let Self { engine, listener, access, only_server: _only_server, .. } = self;
        let stopping = CancellationToken::new();
        let library = engine.library().clone();
        tokio::spawn(stopping.clone().run_until_cancelled_owned(async move {
            let Err(error) = library.keep_counts_ready().await;
            tracing::warn!(%error, "counts are no longer read ahead");
        }));
        let (engine, streams) = (Data::new(engine), Data::new(Stopping(stopping.clone())));
        let relay = Data::new(Relay::default());
        let app = move || {
            let headers = DefaultHeaders::new()
                .add(("Content-Security-Policy", CONTENT_SECURITY_POLICY))
                .add(("X-Content-Type-Options", "nosniff"))
                .add(("Cross-Origin-Resource-Policy", "same-origin"))
                .add(("Referrer-Policy", "same-origin"))
                .add(("Cache-Control", "no-store"));
            App::new()
                .into_utoipa_app()
                .configure(routes::configure)
                .into_app()
                .configure(classic::configure)
                .default_service(web::to(workspace::serve))
                .app_data(engine.clone())
                .app_data(access.clone())
                .app_data(streams.clone())
                .app_data(relay.clone())
                .wrap(from_fn(epoch::guard))
                .wrap(from_fn(access::guard))
                .wrap(from_fn(classic::reshape_failures))
                .wrap(headers)
        };
        let server = HttpServer::new(app)
            .workers(WORKERS)
            .tcp_nodelay(true)
            // A closed connection drops its handler, so a preview that scrolled away gives up its turn.
            .h1_allow_half_closed(false)
            .shutdown_timeout(SHUTDOWN_WAIT)
            .shutdown_signal(async move {
                stop.await;
                stopping.cancel();
            })
            .listen(listener)?
            .run();
        server.await
    }
}

/// Tells this library from others that a browser has met at the same address.
pub(crate) fn library_tag(engine: &Engine) -> &str {
    engine.library().epoch().get(..8).unwrap_or_default()
}

fn claim(folder: &Path) -> Result<File, StartError> {
    let lock = File::options().create(true).truncate(false).write(true).open(folder.join("server.lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => {
            Err(StartError::AlreadyServed { url: fs::read_to_string(folder.join(URL_FILE))? })
        }
        Err(TryLockError::Error(cause)) => Err(cause.into()),
    }
}
