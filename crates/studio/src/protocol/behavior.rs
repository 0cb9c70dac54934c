//! One version of a behavior: its declarations, its parts and their diagram.

use super::SourceRange;

sent! {
    pub struct BehaviorInfo {
        pub version: usize,
        pub name: String,
        pub about: String,
        pub file: String,
        pub keys: Vec<Key>,
        pub actions: Vec<Signature>,
        pub events: Vec<Signature>,
        pub queries: Vec<Signature>,
        pub parts: Vec<Part>,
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

    /// A node, state, transition, option, consideration, goal or planner action. Its key outlasts edits of other parts.
    pub struct Part {
        pub key: String,
        pub parent: Option<String>,
        pub kind: String,
        pub title: String,
        pub details: Vec<String>,
        pub place: SourceRange,
        pub curve: Option<Curve>,
        /// For a utility node, the positions of the keys that its scores read.
        pub reads: Option<Vec<u32>>,
    }

    pub struct Curve {
        pub shape: CurveKind,
        pub numbers: Vec<f32>,
        pub range: (f32, f32),
        pub has_range: bool,
        pub is_named: bool,
        pub place: Option<SourceRange>,
    }

    pub struct Point(pub f32, pub f32);

    /// Left, top, width and height.
    pub struct Area(pub f32, pub f32, pub f32, pub f32);

    pub struct Layout {
        pub size: Point,
        pub boxes: Vec<DiagramBox>,
        pub lines: Vec<Line>,
    }

    pub struct DiagramBox {
        pub key: Option<String>,
        pub kind: String,
        pub area: Area,
        pub header: f32,
        pub is_frame: bool,
        pub can_fold: bool,
        pub title: Vec<String>,
        pub details: Vec<String>,
        pub plot: Option<Plot>,
    }

    pub struct Plot {
        pub area: Area,
        pub ends: (f32, f32),
        pub points: Vec<Point>,
    }

    pub struct Line {
        pub key: Option<String>,
        pub kind: &'static str,
        pub area: Area,
        pub path: String,
        pub head: Option<String>,
        pub label: Option<Label>,
    }

    pub struct Label {
        pub area: Area,
        pub lines: Vec<String>,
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
