//! The build systems of all roots, each with its importers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::builder::Project;
use idegate_model::documents::{Documents, Snapshot};
use idegate_model::programs::Programs;
use idegate_model::settings::BuildSettings;
use idegate_model::{Call, Cause, Code, Error, Gaps, Result, Settings};
use idegate_system::home::Home;
use parking_lot::Mutex;

use crate::importer::Importer;
use crate::java_folder::JavaFolder;
use crate::prepared::Prepared;
use crate::system::{self, BuildSystem, Import};

/// What jobs and importers need from the host.
#[derive(Clone)]
pub struct Services {
    pub documents: Arc<dyn Documents>,
    pub programs: Arc<dyn Programs>,
    pub locks: PathBuf,
}

impl Services {
    /// The gaps of a snapshot are about sources, and the tools that read those report them.
    pub async fn snapshot(&self, call: &Call) -> Result<Snapshot> {
        Ok(self.documents.snapshot(call).await?.value)
    }
}

type ImporterKey = (PathBuf, Option<String>);

pub struct Workspace {
    pub roots: Vec<PathBuf>,
    pub services: Services,
    pub prepared: HashMap<PathBuf, Arc<Prepared>>,
    pub java_folders: HashMap<PathBuf, Arc<JavaFolder>>,
    systems: Vec<(PathBuf, Arc<dyn BuildSystem>)>,
    importers: Mutex<HashMap<ImporterKey, Arc<Importer>>>,
}

/// The active imports, and why any are missing or old.
#[derive(Default)]
pub struct Imports {
    pub imports: Vec<Arc<Import>>,
    pub errors: Vec<Error>,
    pub gaps: Gaps,
}

impl Workspace {
    pub fn new(
        roots: &[PathBuf],
        home: &Home,
        documents: Arc<dyn Documents>,
        programs: Arc<dyn Programs>,
    ) -> Self {
        let systems = roots.iter().flat_map(|root| {
            system::systems(root, home).into_iter().map(|system| (root.clone(), system))
        });
        let systems: Vec<(PathBuf, Arc<dyn BuildSystem>)> = systems.collect();
        let prepared = roots.iter().map(|root| {
            let own = systems.iter().filter(|(own, _)| own == root).map(|(_, own)| Arc::clone(own));
            (root.clone(), Arc::new(Prepared::new(root, own.collect())))
        });
        Self {
            roots: roots.to_vec(),
            services: Services { documents, programs, locks: home.cache.join("build-locks") },
            prepared: prepared.collect(),
            java_folders: roots
                .iter()
                .map(|root| (root.clone(), Arc::new(JavaFolder::new(root, home))))
                .collect(),
            systems,
            importers: Mutex::default(),
        }
    }

    /// Those in use now, with their roots.
    pub fn systems<'a>(
        &'a self,
        settings: &'a Settings,
    ) -> impl Iterator<Item = (&'a Path, &'a Arc<dyn BuildSystem>)> {
        let of = |root: &'a PathBuf| {
            Some((root.as_path(), self.system_of(root, &settings.at(root).build)?))
        };
        self.roots.iter().filter_map(of)
    }

    /// Where a project offers several, the one that the user has configured, or else the first.
    pub fn system_of(
        &self,
        root: &Path,
        settings: &BuildSettings,
    ) -> Option<&Arc<dyn BuildSystem>> {
        let own =
            self.systems.iter().filter(|(own, system)| own == root && system.top_file().is_file());
        let offered: Vec<_> = own.map(|(_, system)| system).collect();
        let configured =
            offered.iter().find(|own| offered.len() > 1 && own.has_users_folder(settings));
        configured.or(offered.first()).copied()
    }

    pub fn importer(
        &self,
        root: &Path,
        system: &Arc<dyn BuildSystem>,
        configuration: Option<String>,
    ) -> Arc<Importer> {
        let mut importers = self.importers.lock();
        let entry = importers.entry((system.top_file(), configuration.clone()));
        Arc::clone(entry.or_insert_with(|| {
            let services = self.services.clone();
            Arc::new(Importer::new(root.to_owned(), Arc::clone(system), configuration, services))
        }))
    }

    pub async fn imports(&self, call: &Call) -> Result<Imports> {
        let mut found = Imports::default();
        let systems: Vec<_> = self.systems(&call.settings).collect();
        if systems.is_empty() {
            found.gaps.add(Cause::OutsideBuild, self.no_build_file());
            return Ok(found);
        }
        let snapshot = self.services.documents.snapshot_for(call).await?.value;
        for (root, system) in systems {
            let (import, error) = self.importer(root, system, None).fresh(call, &snapshot).await;
            import.iter().for_each(|import| found.gaps.merge(import.gaps.clone()));
            found.imports.extend(import);
            match error {
                Some(error) if error.code == Code::Cancelled => return Err(error),
                Some(error) => {
                    found.gaps.add_error(&error);
                    found.errors.push(error);
                }
                None => {}
            }
        }
        Ok(found)
    }

    pub fn no_build_file(&self) -> String {
        let files: Vec<String> = self
            .systems
            .iter()
            .map(|(_, system)| system.top_file().display().to_string())
            .collect();
        format!("There is no build file that idegate reads: it looked for {}.", files.join(", "))
    }

    /// A project under a unique name that holds across roots.
    pub fn qualify(&self, root: &Path, project: &Project) -> Project {
        Project { unique_name: self.unique_name(root, project), ..project.clone() }
    }

    pub fn unique_name(&self, root: &Path, project: &Project) -> String {
        let namesakes = self.roots.iter().filter(|other| other.file_name() == root.file_name());
        let prefix = match root.file_name() {
            _ if self.roots.len() == 1 => return project.unique_name.clone(),
            Some(name) if namesakes.count() == 1 => Path::new(name),
            _ => root,
        };
        format!("{}/{}", prefix.display(), project.unique_name)
    }
}
