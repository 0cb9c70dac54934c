//! JSON Schemas for editors and outside validators.

use crate::model::{Source, TestFile};

/// A kind of file that has a JSON Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schema {
    /// A behavior or a library.
    Source,
    /// A test file.
    Test,
}

impl Schema {
    /// The schema as JSON text, in draft 2020-12. It holds a file's structure; what is inside strings is left to
    /// [`check`](crate::check).
    pub fn to_json(self) -> String {
        let (mut schema, title) = match self {
            Self::Source => (schemars::schema_for!(Source), "etho source"),
            Self::Test => (schemars::schema_for!(TestFile), "etho test file"),
        };
        schema.insert("title".to_owned(), title.into());
        let mut schema = schema.to_value();
        // Another crate in the build may turn on serde_json's `preserve_order`, which must not change the text.
        schema.sort_all_objects();
        format!("{schema:#}\n")
    }
}
