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
    if crate::IS_SMALL {
        heapsort(items.len(), &mut |a, b, swaps| {
            let is_less = items[a] < items[b];
            if is_less && swaps {
                items.swap(a, b);
            }
            is_less
        });
    } else {
        sort(&mut items);
    }
    items.dedup();
    items
}

/// One copy serves all types. `is_less` compares two positions, and swaps them if the first is less and it is told to.
#[inline(never)]
fn heapsort(length: usize, is_less: &mut dyn FnMut(usize, usize, bool) -> bool) {
    let (building, emptying) =
        ((0..length / 2).rev().map(|node| (node, length)), (1..length).rev().map(|end| (0, end)));
    for (mut node, end) in building.chain(emptying) {
        if end < length {
            is_less(end, 0, true);
        }
        while 2 * node + 1 < end {
            let left = 2 * node + 1;
            let child = left + usize::from(left + 1 < end && is_less(left, left + 1, false));
            if !is_less(node, child, true) {
                break;
            }
            node = child;
        }
    }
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

#[test]
fn the_heapsort_sorts_all_short_lists() {
    for length in 0..=6 {
        for digits in 0..4u32.pow(length) {
            let mut items: Vec<u32> = (0..length).map(|place| digits >> (2 * place) & 3).collect();
            heapsort(items.len(), &mut |a, b, swaps| {
                let is_less = items[a] < items[b];
                items.swap(a, if is_less && swaps { b } else { a });
                is_less
            });
            assert!(items.is_sorted(), "{items:?}");
        }
    }
}
