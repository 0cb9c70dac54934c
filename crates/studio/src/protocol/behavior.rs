//! One version of a behavior: its declarations and its parts.

use std::collections::BTreeMap;

use etho_graph::drawing::Json;

use super::SourceRange;

etho_graph::sent! {
    pub struct BehaviorInfo {
        pub version: usize,
        pub name: String,
        pub about: String,
        pub file: String,
        pub keys: Vec<Key>,
        pub actions: Vec<Signature>,
        pub events: Vec<Signature>,
        pub queries: Vec<Signature>,
        #[cfg_attr(feature = "typescript", ts(as = "Vec<etho_graph::drawing::Part>"))]
        pub parts: Json,
        /// By the key of a consideration.
        pub curves: BTreeMap<String, Curve>,
        /// By the key of a utility node, the positions of the keys that its scores read.
        pub reads: BTreeMap<String, Vec<u32>>,
    }

    /// A name, and what can be written for it.
    pub struct Field {
        pub name: String,
        pub r#type: String,
        pub range: Option<(f64, f64)>,
        pub variants: Vec<String>,
        pub zero: String,
    }

    pub struct Key {
        pub role: String,
        pub is_list: bool,
        pub field: Field,
    }

    pub struct Signature {
        pub name: String,
        pub params: Vec<Field>,
        pub result: Option<Field>,
    }

    pub struct Curve {
        pub shape: CurveKind,
        pub numbers: Vec<f32>,
        pub range: (f32, f32),
        pub has_range: bool,
        pub is_named: bool,
        pub place: Option<SourceRange>,
    }
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum CurveKind {
    Linear,
    Smooth,
    Power,
    Step,
    Logistic,
    Bell,
    Points,
}
