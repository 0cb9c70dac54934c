//! The pack as an asset, and how its loading stands.

use std::{fmt, sync::Arc};

use bevy_asset::{Asset, AssetLoadError, AssetPath, Handle};
use bevy_reflect::TypePath;
use etho_runtime::Pack;

/// Compiled behaviors: an `.etho` file, or with the `compiler` feature a `.ron` or `.json` source.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct EthoPack(pub(crate) Arc<Pack>);

impl EthoPack {
    /// The runtime's pack, which tells what its behaviors declare.
    pub fn pack(&self) -> &Pack {
        &self.0
    }
}

impl From<Pack> for EthoPack {
    fn from(pack: Pack) -> Self {
        Self(Arc::new(pack))
    }
}

#[derive(Debug)]
pub(crate) struct LoadError {
    pub message: String,
    /// The other files that were asked for.
    #[cfg_attr(not(feature = "compiler"), expect(dead_code))]
    pub used: Vec<AssetPath<'static>>,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for LoadError {}

/// The loader's own error, if the asset got that far.
pub(crate) fn load_error(error: &AssetLoadError) -> Option<&LoadError> {
    let AssetLoadError::AssetLoaderError(error) = error else { return None };
    error.error().downcast_ref()
}

/// The asset that the plugin follows.
#[derive(Default)]
pub(crate) struct Source {
    pub handle: Option<Handle<EthoPack>>,
    /// The version that was last tried, whether or not it fitted.
    pub tried: Option<Arc<Pack>>,
    /// Why the asset last failed, if it has not loaded since. A retry that fails alike is not reported again.
    pub failure: Option<String>,
}
