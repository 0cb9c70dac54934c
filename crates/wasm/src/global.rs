//! What an instance has one of. The runtime module does without `std`, whose panics bring their messages and places
//! along although nothing would show them.

use core::ops::Deref;

/// A `static` of an instance.
pub(crate) struct Global<T>(pub T);

// SAFETY: the modules are built without shared memory, so an instance has one thread.
unsafe impl<T> Sync for Global<T> {}

impl<T> Deref for Global<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[cfg(all(target_family = "wasm", not(feature = "compiler")))]
mod bare {
    #[global_allocator]
    static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

    #[panic_handler]
    fn trap(_: &core::panic::PanicInfo) -> ! {
        core::arch::wasm32::unreachable()
    }
}
