//! Gives JavaScript a call's result, which `lib/module.ts` puts together from these pieces.

#[link(wasm_import_module = "output")]
unsafe extern "C" {
    #[link_name = "nothing"]
    pub(crate) safe fn put_nothing();
    #[link_name = "number"]
    pub(crate) safe fn put_number(number: f64);
    #[link_name = "string"]
    safe fn put_utf8(address: *const u8, size: usize);
    #[link_name = "bytes"]
    safe fn put_copy(address: *const u8, size: usize);
    #[link_name = "open"]
    safe fn open_array();
    #[link_name = "close"]
    safe fn close_array();
}

pub(crate) fn put_string(string: &str) {
    put_utf8(string.as_ptr(), string.len());
}

pub(crate) fn put_bytes(bytes: &[u8]) {
    put_copy(bytes.as_ptr(), bytes.len());
}

/// An array of all that `fill` puts.
pub(crate) fn put_array(fill: impl FnOnce()) {
    open_array();
    fill();
    close_array();
}

pub(crate) fn put_each<T>(items: impl IntoIterator<Item = T>, put: impl FnMut(T)) {
    put_array(|| items.into_iter().for_each(put));
}
