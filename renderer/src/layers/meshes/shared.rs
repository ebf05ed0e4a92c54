//! Values that are made once for all who ask, and freed with their last user.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

#[derive(Debug)]
pub(super) struct Shared<K, V>(HashMap<K, Weak<V>>);

impl<K: Eq + Hash, V> Shared<K, V> {
    pub(super) fn new() -> Self {
        Self(HashMap::new())
    }

    pub(super) fn get_or_make(&mut self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        if let Some(value) = self.0.get(&key).and_then(Weak::upgrade) {
            return value;
        }
        // Dead entries are removed only when the table is full. Reserving as much again keeps that rare.
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, value| value.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        let value = Arc::new(make());
        self.0.insert(key, Arc::downgrade(&value));
        value
    }
}
