//! What the drill and the benchmark share: an app without a window, which ticks only when it is told to.

use std::{path::Path, time::Duration};

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_asset::{AssetPath, AssetPlugin};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use etho_bevy::{EthoError, EthoPlugin, EthoSystems};

/// Agents tick while this exists.
#[derive(Resource)]
pub struct Playing;

/// An app that loads the file `pack` as an asset, and whose frames each last `step`.
pub fn app(pack: &str, seed: u64, step: Duration) -> Result<App> {
    let pack = Path::new(pack).canonicalize()?;
    let (folder, name) = pack.parent().zip(pack.file_name()).ok_or("the pack is not a file")?;
    let file_path = folder.to_string_lossy().into();
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .add_plugins(AssetPlugin { file_path, watch_for_changes_override: Some(false), ..AssetPlugin::default() })
        .add_plugins(EthoPlugin::new(AssetPath::from_path_buf(name.into())).seed(seed))
        .insert_resource(TimeUpdateStrategy::ManualDuration(step))
        .configure_sets(Update, EthoSystems.run_if(resource_exists::<Playing>));
    Ok(app)
}

/// Runs frames with the agents paused until `is_done`, and then lets them play.
pub fn wait(app: &mut App, is_done: impl Fn(&World) -> bool) -> Result {
    app.world_mut().remove_resource::<Playing>();
    while !is_done(app.world()) {
        std::thread::sleep(Duration::from_millis(1));
        app.update();
        check(app)?;
    }
    app.insert_resource(Playing);
    Ok(())
}

/// The first error that the plugin has written since the last check.
pub fn check(app: &mut App) -> Result {
    app.world_mut().resource_mut::<Messages<EthoError>>().drain().next().map_or(Ok(()), |error| Err(error.into()))
}
