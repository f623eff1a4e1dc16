//! What a reading looked at. Jars and editors' files are often ignored by git, so nobody reports
//! their changes, and they are watched by their stamps.

use std::path::{Path, PathBuf};

use idegate_system::files::Stamp;

#[derive(Default)]
pub struct Seen {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// Something was so new that another write might leave its stamp as it is.
    is_unsettled: bool,
}

impl Seen {
    /// Whether there is such a file or folder. To be called before it is read.
    pub fn note(&mut self, path: &Path) -> bool {
        let stamp = Stamp::of(path);
        self.is_unsettled |= stamp.is_some_and(|stamp| !stamp.is_settled());
        self.stamps.push((path.to_owned(), stamp));
        stamp.is_some()
    }

    pub fn holds(&self) -> bool {
        !self.is_unsettled && self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}
