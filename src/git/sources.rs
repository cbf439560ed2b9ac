//! A cache that returns the same [`Source`] for one version of a file, so that it is parsed once. It keeps a
//! source only while something else holds it.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::files::Source;

/// `V` tells the versions of one path apart.
pub(super) struct SourceCache<V>(Mutex<FxHashMap<String, Versions<V>>>);

type Versions<V> = Vec<(V, Weak<Source>)>;

impl<V> Default for SourceCache<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: PartialEq> SourceCache<V> {
    /// The cached source of this version, or else the one that `read` returns.
    pub fn get(
        &self,
        path: &str,
        version: V,
        read: impl FnOnce() -> Result<Option<Source>, Error>,
    ) -> Result<Option<Arc<Source>>, Error> {
        if let Some(source) = self.cached(path, &version) {
            return Ok(Some(source));
        }
        let Some(source) = read()?.map(Arc::new) else { return Ok(None) };
        let mut cache = self.0.lock();
        let versions = cache.entry(path.to_owned()).or_default();
        versions.retain(|(_, source)| source.strong_count() > 0);
        versions.push((version, Arc::downgrade(&source)));
        Ok(Some(source))
    }

    fn cached(&self, path: &str, version: &V) -> Option<Arc<Source>> {
        let cache = self.0.lock();
        let (_, source) = cache.get(path)?.iter().find(|(cached, _)| cached == version)?;
        source.upgrade()
    }
}
