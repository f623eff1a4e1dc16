pub use idegate_testkit::*;
