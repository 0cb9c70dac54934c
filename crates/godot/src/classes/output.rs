//! `EthoOutput`: what a method gets for an `out` parameter.

use etho_runtime::{AnyKey, Key, Value};
use godot::prelude::*;

use super::EthoAgent;
use crate::actor::Actor;
use crate::binding::Binding;

#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct EthoOutput {
    #[var(get, set)]
    value: PhantomVar<Variant>,
    agent: InstanceId,
    key: StringName,
}

#[godot_api]
impl EthoOutput {
    #[func]
    fn get_value(&self) -> Variant {
        Gd::try_from_instance_id(self.agent)
            .map(|agent| EthoAgent::get_value(agent, self.key.clone()))
            .unwrap_or_default()
    }

    #[func]
    fn set_value(&mut self, value: Variant) {
        if let Ok(agent) = Gd::try_from_instance_id(self.agent) {
            EthoAgent::set_value(agent, self.key.clone(), value);
        }
    }
}

impl EthoOutput {
    pub fn create(actor: &Actor, binding: &Binding, var: Key<Value>) -> Gd<Self> {
        let position = binding.handles.iter().position(|&handle| handle == AnyKey::One(var));
        let key = position.map(|position| binding.declarations.keys[position].name.clone()).unwrap_or_default();
        Gd::from_object(Self { value: PhantomVar::default(), agent: actor.node, key })
    }
}
