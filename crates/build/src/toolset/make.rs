//! Make: the targets that a Makefile names.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use idegate_model::Result;

use super::run::{self, words};
use super::{EXECUTABLE, Reading, Role, Site, Tool, ToolBuild, is_vendored, makefile, project};
use crate::discovery::{Family, Holds, all_below};
use crate::job::{Job, Step};
use crate::output;
use crate::system::BuildPlan;

pub static FAMILY: Family<ToolBuild> = Family {
    name: "Make",
    marks: &["GNUmakefile", "makefile", "Makefile"],
    is_foreign: is_vendored,
    claim,
    open: |root, top, _| ToolBuild::new(root, top, Make),
};

struct Make;

/// One that CMake wrote is a part of CMake's build.
fn claim(top: &Path) -> Option<Holds> {
    all_below(top).filter(|_| !top.with_file_name("CMakeFiles").is_dir())
}

#[async_trait]
impl Tool for Make {
    fn name(&self) -> &'static str {
        "Make"
    }

    fn role(&self) -> Role {
        Role::Wrapper
    }

    fn build_file_endings(&self) -> &'static [&'static str] {
        &["/GNUmakefile", "/makefile", "/Makefile", ".mk"]
    }

    async fn read(&self, _: &Job, site: Site<'_>) -> Result<Reading> {
        let targets =
            makefile::targets(site.top).into_iter().map(|target| match target.is_program {
                true => project(
                    &target.name,
                    site.top,
                    EXECUTABLE,
                    Some(site.folder.join(&target.name)),
                ),
                false => project(&target.name, site.top, "make target", None),
            });
        Ok(Reading::new(targets.collect(), Plan { folder: site.folder.to_owned() }))
    }
}

struct Plan {
    folder: PathBuf,
}

#[async_trait]
impl BuildPlan for Plan {
    /// Not in parallel, which many Makefiles can't bear, unless the caller's `MAKEFLAGS` say so.
    async fn steps(&self, job: &Job, target: Option<&str>) -> Result<Vec<Step>> {
        let mut arguments = words(&["-k", "-w"]);
        arguments.extend(target.map(Into::into));
        Ok(vec![run::step(job, "make", &self.folder, arguments, output::make(&self.folder)).await?])
    }
}
