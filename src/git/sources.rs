//! Gives a file that is still in use the same source again, so that it is parsed once.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::files::Source;

/// `V` tells the versions of one path apart.
pub(super) struct Sources<V>(Mutex<FxHashMap<String, Versions<V>>>);

type Versions<V> = Vec<(V, Weak<Source>)>;

impl<V> Default for Sources<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: PartialEq> Sources<V> {
    pub fn get(
        &self,
        path: &str,
        version: V,
        read: impl FnOnce() -> Result<Option<Source>, Error>,
    ) -> Result<Option<Arc<Source>>, Error> {
        let known =
            self.0.lock().get(path).and_then(|all| all.iter().find(|one| one.0 == version)?.1.upgrade());
        if known.is_some() {
            return Ok(known);
        }
        let Some(source) = read()?.map(Arc::new) else { return Ok(None) };
        let mut kept = self.0.lock();
        let versions = kept.entry(path.to_owned()).or_default();
        versions.retain(|(_, source)| source.strong_count() > 0);
        versions.push((version, Arc::downgrade(&source)));
        Ok(Some(source))
    }
}
