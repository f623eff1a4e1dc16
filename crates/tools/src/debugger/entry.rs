//! Stopping where a program begins, by a breakpoint that is deleted once it has served.

use idegate_model::debugger::{Launch, Place, Runtime, Target};
use idegate_model::{Call, Result, Workspace};
use idegate_system::text;

/// `None` where that is not known before the program runs.
pub fn place(target: &Target) -> Option<Place> {
    let Target::Launch(Launch { program, runtime, .. }) = target else { return None };
    Some(Place::Function(match runtime {
        Runtime::Native if program.extension().is_some_and(|own| own == "dll") => "Main".into(),
        Runtime::Native => "main".into(),
        Runtime::Go { is_test: false, .. } => "main.main".into(),
        Runtime::Java { main_class: Some(class), .. } => format!("{class}.main"),
        Runtime::Python { module: None, .. } => {
            let is_code = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
            let line = text::read(program)?.lines().position(is_code)? as u32 + 1;
            return Some(Place::Line { file: program.clone(), line });
        }
        _ => return None,
    }))
}

pub async fn is_set(workspace: &Workspace, call: &Call, place: &Place) -> Result<bool> {
    let all = workspace.debugger.breakpoints(call).await?;
    Ok(all.iter().any(|point| point.spec.place == *place))
}

pub async fn delete(workspace: &Workspace, call: &Call, place: &Place) -> Result<()> {
    let all = workspace.debugger.breakpoints(call).await?.into_iter();
    let ids = all.filter(|point| point.spec.place == *place).map(|point| point.id).collect();
    workspace.debugger.delete_breakpoints(call, ids).await
}
