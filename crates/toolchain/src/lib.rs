//! Finding, checking and installing outside programs.
