//! Finding outside programs, `install` and `doctor`.

mod doctor;
mod finding;
mod install;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes an executable shell script.
pub fn script(path: &Path, body: &str) {
    // Written by a child: a file that this process has open for writing may be inherited by a
    // fork in another test, and can't be run until that one has started its program.
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut write = std::process::Command::new("sh");
    write.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\""]).arg(path).arg(body);
    assert!(write.status().unwrap().success());
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}
