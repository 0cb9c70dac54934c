//! Compiles sources that come through the asset server, and notices when a broken one is mended.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    io, iter,
};

use bevy_app::{App, PreUpdate};
use bevy_asset::io::{AssetReaderError, Reader};
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetId, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServer, Handle,
    LoadContext, ReadAssetBytesError,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use etho_compiler::{Options, Severity, Sources};

use crate::EthoPack;
use crate::asset::{LoadError, load_error};

/// Gives the pack of the asset's own source and `others`. Each file that they use becomes a dependency of the asset.
///
/// The compiler cannot wait for a file, so it runs again after each round of fetching what it has asked for.
pub(crate) async fn compile(
    own: Vec<u8>,
    others: &[String],
    context: &mut LoadContext<'_>,
) -> Result<Vec<u8>, LoadError> {
    let (mut fetched, mut used) = (Fetched::default(), Vec::new());
    let root = fetched.identify(&context.path().path().to_string_lossy());
    fetched.files.insert(root.clone(), Ok(own));
    let roots: Vec<&String> = iter::once(&root).chain(others).collect();
    let report = loop {
        let report = etho_compiler::compile(&fetched, &roots, &Options::new());
        let wanted = fetched.wanted.take();
        if wanted.is_empty() {
            break report;
        }
        for name in wanted {
            let path = AssetPath::from_path_buf(name.clone().into()).with_source(context.path().source().clone_owned());
            let content = if path.is_unapproved() {
                Err((io::ErrorKind::PermissionDenied, "it is outside the asset folder".into()))
            } else {
                used.push(path.clone());
                context.read_asset_bytes(path).await.map_err(|error| match error {
                    ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_)) => {
                        (io::ErrorKind::NotFound, String::new())
                    }
                    error => (io::ErrorKind::Other, error.to_string()),
                })
            };
            fetched.files.insert(name, content);
        }
    };
    let (errors, warnings): (Vec<_>, _) = report.diagnostics().iter().partition(|it| it.severity() == Severity::Error);
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    let message = errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    report.pack().map(Vec::from).ok_or(LoadError { message, used })
}

#[derive(Default)]
struct Fetched {
    files: BTreeMap<String, Result<Vec<u8>, (io::ErrorKind, String)>>,
    wanted: RefCell<BTreeSet<String>>,
}

impl Sources for Fetched {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let name = self.identify(path);
        let Some(content) = self.files.get(&name) else {
            self.wanted.borrow_mut().insert(name);
            return Err(io::ErrorKind::WouldBlock.into());
        };
        content.clone().map_err(|(kind, message)| io::Error::new(kind, message))
    }
}

/// Bevy records an asset's dependencies only when it loads, so mending a file that no good version has used would go
/// unnoticed. The files of a failed load are therefore held as assets of this empty type, which Bevy does watch.
#[derive(Asset, TypePath)]
struct WatchedSource;

#[derive(TypePath)]
struct WatchedSourceLoader;

impl AssetLoader for WatchedSourceLoader {
    type Asset = WatchedSource;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> io::Result<WatchedSource> {
        Ok(WatchedSource)
    }
}

pub(crate) fn watch_broken_sources(app: &mut App) {
    if app.world().resource::<AssetServer>().watching_for_changes() {
        app.init_asset::<WatchedSource>()
            .register_asset_loader(WatchedSourceLoader)
            .add_systems(PreUpdate, retry_broken);
    }
}

fn retry_broken(
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<EthoPack>>,
    mut changes: MessageReader<AssetEvent<WatchedSource>>,
    mut broken: Local<HashMap<AssetId<EthoPack>, Vec<Handle<WatchedSource>>>>,
) {
    for failure in failures.read() {
        let used = load_error(&failure.error).into_iter().flat_map(|error| &error.used);
        broken.insert(failure.id, used.map(|path| server.load(path)).collect());
    }
    let changes: Vec<_> = changes.read().collect();
    broken.retain(|&pack, watched| {
        let Some(path) = server.get_path(pack).filter(|_| !server.is_loaded(pack)) else { return false };
        if watched.iter().any(|file| changes.iter().any(|change| change.is_added(file) || change.is_modified(file))) {
            server.reload(path);
        }
        true
    });
}
