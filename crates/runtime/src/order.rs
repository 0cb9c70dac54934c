//! Sorting, and a map for few entries. The standard library's cost kilobytes of code for each type that they are used
//! with, which a web page has to download.

use alloc::vec::Vec;

/// `sort_unstable`, or in a build for size a heapsort.
#[inline]
pub(crate) fn sort<T: Ord>(items: &mut [T]) {
    #[cfg(not(etho_small))]
    items.sort_unstable();
    #[cfg(etho_small)]
    if !items.is_sorted() {
        tiny_sort::unstable::sort(items);
    }
}

/// The same by a key.
#[inline]
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    #[cfg(not(etho_small))]
    items.sort_unstable_by_key(key);
    #[cfg(etho_small)]
    tiny_sort::unstable::sort_by_key(items, key);
}

/// Sorts, and drops what is repeated.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    sort(&mut items);
    items.dedup();
    items
}

/// Entries in the order of their keys. Adding one moves those after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SmallMap<K, V>(Vec<(K, V)>);

impl<K, V> Default for SmallMap<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Ord, V> SmallMap<K, V> {
    fn position(&self, key: &K) -> Result<usize, usize> {
        self.0.binary_search_by(|entry| entry.0.cmp(key))
    }

    pub fn contains(&self, key: &K) -> bool {
        self.position(key).is_ok()
    }

    pub fn insert(&mut self, key: K, value: V) {
        match self.position(&key) {
            Ok(position) => self.0[position].1 = value,
            Err(position) => self.0.insert(position, (key, value)),
        }
    }

    /// The key's value, which is `default` if it had none.
    pub fn or_insert(&mut self, key: K, default: V) -> &mut V {
        let position = self.position(&key).unwrap_or_else(|position| {
            self.0.insert(position, (key, default));
            position
        });
        &mut self.0[position].1
    }

    pub fn iter(&self) -> core::slice::Iter<'_, (K, V)> {
        self.0.iter()
    }
}
