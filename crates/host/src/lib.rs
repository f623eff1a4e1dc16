//! One workspace's process: it chooses the providers, registers with the gateway and runs the
//! tools. It knows nothing of MCP, of routing, or of other workspaces.

mod attachment;
mod dispatch;
mod documents;
mod headless;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use idegate_model::call::UNBOUNDED;
use idegate_model::settings::SettingsSource;
use idegate_model::{Call, Error, Result, Workspace};
use idegate_system::environment::Environment;
use idegate_system::files::Lock;
use idegate_system::home::Home;
use idegate_system::{logs, process};
use idegate_wire::{Connection, Dialer, Incoming, Instance, InstanceKind, Notice, Report, Request};
use tokio::runtime::{Builder, Handle};

/// Builds and debug sessions are worth this many tries at bringing the gateway back.
const REVIVALS: u32 = 5;
const REVIVAL_PAUSE: Duration = Duration::from_secs(1);

struct Host {
    workspace: Workspace,
    settings: SettingsSource,
    /// That of whoever opened the workspace.
    environment: Arc<Environment>,
    /// Tools have threads of their own, so that a busy one can't hold up heartbeats or deadlines.
    workers: Handle,
    attendance: attachment::Attendance,
}

/// Serves `roots` until the gateway says goodbye. Returns at once if another host serves them.
pub async fn run_headless(home: Home, roots: Vec<PathBuf>) -> Result<()> {
    let Some(lock) = Lock::try_acquire(&idegate_wire::host_lock(&home, &roots))? else {
        return Ok(());
    };
    let names: Vec<_> = roots.iter().filter_map(|root| root.file_name()?.to_str()).collect();
    logs::start(&home.logs, format!("host {} ({})", std::process::id(), names.join(", ")));
    process::enable_reaper();
    let interrupted = process::interrupted()?;

    // The runtime and the lock last until the process exits: only then is the workspace free.
    let workers = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let workers = Box::leak(Box::new((workers, lock))).0.handle().clone();
    let settings = SettingsSource::new(home.config_file.clone(), roots.clone());
    let environment = Arc::new(Environment::current());
    let background = Call::new(settings.current_or_last(), Arc::clone(&environment), UNBOUNDED);

    let workspace = {
        let _on_workers = workers.enter();
        headless::assemble(roots, &home, background)
    };
    let attendance = attachment::Attendance::default();
    let host = Arc::new(Host { workspace, settings, environment, workers, attendance });

    let outcome = tokio::select! {
        outcome = host.serve(&home) => outcome,
        () = interrupted => Ok(()),
    };
    process::end_owned_children();
    outcome.inspect_err(|error| log::error!("{error}"))
}

impl Host {
    async fn serve(self: &Arc<Self>, home: &Home) -> Result<()> {
        let dialer = Dialer::new(home.clone());
        let mut failures = 0;
        // A home that has been removed is not brought back.
        while home.run.exists() {
            match dialer.connect().await {
                Ok(connection) => {
                    failures = 0;
                    if self.answer(connection.compatible()?).await {
                        break;
                    }
                }
                Err(error) if failures == REVIVALS => return Err(error),
                Err(_) => {
                    failures += 1;
                    tokio::time::sleep(REVIVAL_PAUSE * failures).await;
                }
            }
        }
        Ok(())
    }

    /// True when the gateway said goodbye, and false when it died.
    async fn answer(self: &Arc<Self>, mut connection: Connection) -> bool {
        logs::conceal(connection.gateway.http.token);
        connection.link.notify(Notice::Host(self.instance()));
        while let Some(incoming) = connection.inbox.next().await {
            let host = Arc::clone(self);
            match incoming {
                Incoming::Notice(Notice::Goodbye) => return true,
                Incoming::Notice(_) => {}
                Incoming::Request(Request::Run(run), responder) => {
                    tokio::spawn(dispatch::run(host, run, responder));
                }
                Incoming::Request(Request::Report, responder) => {
                    self.workers.spawn_blocking(move || responder.respond(Ok(host.report())));
                }
                Incoming::Request(_, responder) => {
                    responder.respond(Err::<(), _>(Error::internal("That is for the gateway.")));
                }
            }
        }
        false
    }

    fn instance(&self) -> Instance {
        Instance {
            pid: std::process::id(),
            solution: self.workspace.builder.solution(),
            solution_dir: self.workspace.roots.first().cloned(),
            debugger_state: self.workspace.debugger.state(),
            vs_version: None,
            kind: InstanceKind::Headless,
            roots: self.workspace.roots.clone(),
        }
    }

    fn report(&self) -> Report {
        Report {
            instance: self.instance(),
            building: self.workspace.builder.is_building(),
            servers: self.workspace.semantics.servers(),
            index: self.workspace.symbols.progress(),
            memory_bytes: process::resident_bytes(std::process::id()),
        }
    }
}
