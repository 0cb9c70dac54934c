//! Loads a pack, or compiles sources into one.

use std::fmt;

use bevy_asset::{AssetLoader, LoadContext, io::Reader};
use bevy_reflect::TypePath;
use etho_runtime::Pack;

use crate::asset::{EthoPack, LoadError};

#[derive(TypePath)]
pub(crate) struct PackLoader;

impl AssetLoader for PackLoader {
    type Asset = EthoPack;
    /// Further sources to compile into the same pack.
    type Settings = Vec<String>;
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        others: &Vec<String>,
        context: &mut LoadContext<'_>,
    ) -> Result<EthoPack, LoadError> {
        let path = context.path().clone();
        let refuse = |cause: &dyn fmt::Display| LoadError { message: format!("{path}: {cause}"), used: Vec::new() };
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await.map_err(|error| refuse(&error))?;
        let is_source = |extension: &str| ["ron", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known));
        let bytes = match path.get_extension().is_some_and(is_source) {
            #[cfg(feature = "compiler")]
            true => crate::sources::compile(bytes, others, context).await?,
            #[cfg(not(feature = "compiler"))]
            true => {
                return Err(refuse(
                    &"sources need the `compiler` feature of etho-bevy; or load what `etho build` makes",
                ));
            }
            false if others.is_empty() => bytes,
            false => return Err(refuse(&"a pack cannot be joined with other files; build them into one")),
        };
        Pack::load(&bytes).map(EthoPack::from).map_err(|error| refuse(&error))
    }

    /// Sources are found by the asset's type, so `ron` and `json` stay free for other loaders.
    fn extensions(&self) -> &[&str] {
        &["etho"]
    }
}
