//! Fills serde types from a tree, as `ron` and `serde_json` do from its text.
//!
//! RON is read with its extensions `implicit_some` and `unwrap_variant_newtypes`, and the names of structs are ignored.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::de::value::{CowStrDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use crate::literal::{Number, char_literal};
use crate::{Form, Notation, Span, SyntaxNode};

/// What is to be read otherwise than it is written, so that the rest of a file with mistakes can still be looked at.
#[derive(Default)]
pub struct Corrections {
    contents: HashMap<u32, String>,
    left_out: HashSet<u32>,
}

impl Corrections {
    /// Has a string, a key or the [tag](SyntaxNode::tag) of a variant say `content`. What is written inside a variant
    /// that holds nothing is ignored.
    pub fn read_as(&mut self, node: SyntaxNode, content: impl Into<String>) {
        self.contents.insert(node.index, content.into());
    }

    /// Leaves out the entry that has this key.
    pub fn leave_out(&mut self, key: SyntaxNode) {
        self.left_out.insert(key.index);
    }
}

/// A value that does not fit the type that is read from it.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The start of the innermost such value.
    pub span: Option<Span>,
    /// In serde's words.
    pub message: String,
}

impl<'a> SyntaxNode<'a> {
    /// Reads it as a `T`. The stack that this takes grows with the tree's depth.
    pub fn deserialize<T: Deserialize<'a>>(self) -> Result<T, Mismatch> {
        self.located(T::deserialize(Reader::new(self)))
    }

    /// Its [`content`](Self::content), or what the tree's [`Corrections`] have it say.
    pub fn corrected_content(self) -> Cow<'a, str> {
        self.tree.corrections.contents.get(&self.index).map_or_else(|| self.content(), |content| content.into())
    }

    fn located<T>(self, result: Result<T, Mismatch>) -> Result<T, Mismatch> {
        result.map_err(|error| Mismatch { span: error.span.or(Some(self.head())), ..error })
    }

    fn is_null(self) -> bool {
        self.source() == if self.tree.notation == Notation::Ron { "None" } else { "null" }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    node: SyntaxNode<'a>,
    /// The node is a variant whose name has been read, and stands for the fields or values in its parentheses.
    is_past_tag: bool,
}

impl<'a> Reader<'a> {
    fn new(node: SyntaxNode<'a>) -> Self {
        Self { node, is_past_tag: false }
    }

    fn payload(self) -> Self {
        let node = self.node.payload();
        Self { node, is_past_tag: node == self.node }
    }
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.node.located(match self.node.form() {
            Form::Number => match self.node.number() {
                Some(Number::Whole(whole)) if whole < 0 => visitor.visit_i64(whole as i64),
                Some(Number::Whole(whole)) => visitor.visit_u64(whole as u64),
                Some(Number::Float(float)) => visitor.visit_f64(float),
                None => Err(de::Error::custom("this is not a number")),
            },
            Form::Word if self.node.is_null() => visitor.visit_unit(),
            Form::Word => match self.node.source().parse() {
                Ok(truth) => visitor.visit_bool(truth),
                Err(_) => Err(de::Error::invalid_type(de::Unexpected::UnitVariant, &visitor)),
            },
            Form::Char => visitor.visit_char(char_literal(self.node.source()).unwrap_or_default().1),
            Form::Text => self.deserialize_identifier(visitor),
            Form::List | Form::Tuple => {
                SeqDeserializer::new(self.node.children().map(Reader::new)).deserialize_any(visitor)
            }
            Form::Map | Form::Struct => self.deserialize_map(visitor),
        })
    }

    /// Rounds once, where reading an `f64` first would round twice.
    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.node.source().parse() {
            Ok(float) if self.node.form() == Form::Number => visitor.visit_f32(float),
            _ => self.deserialize_any(visitor),
        }
    }

    /// Keeps the sign of RON's `-0`.
    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.node.source() == "-0" { visitor.visit_f64(-0.0) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        CowStrDeserializer::new(self.node.corrected_content()).deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(if self.node.form() == Form::Tuple { self.payload() } else { self })
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        // RON's `()` is a struct whose fields are all left out.
        let is_empty = self.node.form() == Form::Tuple && self.node.children().next().is_none();
        if !self.node.is_keyed() && !is_empty {
            return self.node.located(Err(de::Error::invalid_type(de::Unexpected::Other("value"), &visitor)));
        }
        let kept = self.node.entries().filter(|(key, _)| !self.node.tree.corrections.left_out.contains(&key.index));
        self.node.located(
            visitor.visit_map(MapDeserializer::new(kept.map(|(key, value)| (Reader::new(key), Reader::new(value))))),
        )
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        self.node.located(if self.is_past_tag {
            Err(de::Error::custom("expected one value here"))
        } else {
            visitor.visit_enum(self)
        })
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct
    }
}

impl<'a> de::EnumAccess<'a> for Reader<'a> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Result<(V::Value, Self), Mismatch> {
        Ok((seed.deserialize(Reader::new(self.node.tag()))?, self.payload()))
    }
}

impl<'a> de::VariantAccess<'a> for Reader<'a> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value, Mismatch> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, _: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_map(visitor)
    }
}

impl<'a> IntoDeserializer<'a, Mismatch> for Reader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { span: None, message: message.to_string() }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Mismatch {}
