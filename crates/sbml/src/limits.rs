//! Bounds that keep a hostile or broken file from exhausting time and memory. `docs/files.md` lists them.

/// Of a file, of what is unpacked from it, and of a model with its submodels written out.
pub(crate) const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
pub(crate) const MAX_MEBIBYTES: usize = 256;
pub(crate) const MAX_XML_NODES: u32 = 16_000_000;
pub(crate) const MAX_ARCHIVE_ENTRIES: usize = 10_000;
pub(crate) const MAX_SUBMODEL_DEPTH: usize = 64;
pub(crate) const MAX_SUBMODELS: usize = 100_000;
/// Of the ids in a product of conversion factors, which is written out at each use.
pub(crate) const MAX_FACTOR_BYTES: usize = 1000;
