//! Finding, checking and installing outside programs. What it knows of each is a row in
//! [`table`]; it knows nothing of workspaces or of what the programs are then asked.

mod find;
mod places;
pub mod table;
mod version;

pub use self::find::Finder;
