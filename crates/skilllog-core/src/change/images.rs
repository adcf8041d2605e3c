//! The versions of files before and after changes, named by their content.
//!
//! An image is a file of its own, or part of a pack. A pack holds the images of many changes, each
//! after its length, so that they cost one wait for the disk instead of thousands.

use std::io;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::layout::Layout;
use crate::{At, Result, file, id};

const PACK_EXTENSION: &str = "pack";

type ByName = FxHashMap<String, Vec<u8>>;

#[derive(Debug)]
pub(super) struct Images {
    folder: PathBuf,
    just_packed: ByName,
    /// Read on first need.
    packed: OnceLock<ByName>,
}

pub(super) fn image_name(bytes: &[u8]) -> String {
    id::of(&[bytes])
}

impl Images {
    pub fn new(layout: &Layout) -> Self {
        let folder = layout.private().join("undo");
        Self { folder, just_packed: ByName::default(), packed: OnceLock::new() }
    }

    /// For the editor, which clears away what a killed one left.
    pub fn open(layout: &Layout) -> Self {
        let images = Self::new(layout);
        file::remove_temporaries_in(&images.folder);
        images
    }

    pub fn save(&self, bytes: &[u8]) -> Result<String> {
        let name = image_name(bytes);
        if !self.just_packed.contains_key(&name) && !self.folder.join(&name).exists() {
            file::replace(&self.folder.join(&name), bytes)?;
        }
        Ok(name)
    }

    /// Saves many images at once, after which saving any one of them costs nothing.
    pub fn pack<'a>(&mut self, images: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let mut new: ByName = images.map(|bytes| (image_name(bytes), bytes.to_vec())).collect();
        new.retain(|name, _| !self.just_packed.contains_key(name));
        if !new.is_empty() {
            let name = id::of(&new.keys().collect::<Vec<_>>());
            let path = self.folder.join(name).with_extension(PACK_EXTENSION);
            file::replace(&path, &join(new.values().map(Vec::as_slice)))?;
        }
        self.just_packed.extend(new);
        Ok(())
    }

    pub fn load(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(name);
        if let Some(bytes) = self.just_packed.get(name) {
            return Ok(bytes.clone());
        }
        if let Some(bytes) = file::read(&path)? {
            return Ok(bytes);
        }
        let erased = || io::Error::new(io::ErrorKind::NotFound, "this undo image was erased");
        self.packed()?.get(name).cloned().ok_or_else(erased).at("read", &path)
    }

    pub fn erase(&self, is_erased: impl Fn(&[u8]) -> bool) -> Result<()> {
        for path in self.files()? {
            let Some(bytes) = file::read(&path)?.filter(|it| is_erased(it)) else { continue };
            match is_pack(&path) {
                true => file::replace(&path, &join(split(&bytes).filter(|it| !is_erased(it))))?,
                false => file::remove(&path)?,
            }
        }
        Ok(())
    }

    fn packed(&self) -> Result<&ByName> {
        if let Some(packed) = self.packed.get() {
            return Ok(packed);
        }
        let mut packed = ByName::default();
        for path in self.files()?.iter().filter(|path| is_pack(path)) {
            let pack = file::read(path)?.unwrap_or_default();
            packed.extend(split(&pack).map(|bytes| (image_name(bytes), bytes.to_vec())));
        }
        Ok(self.packed.get_or_init(|| packed))
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let entries = file::optional(self.folder.read_dir()).at("read", &self.folder)?;
        entries.into_iter().flatten().map(|it| Ok(it.at("read", &self.folder)?.path())).collect()
    }
}

fn is_pack(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == PACK_EXTENSION)
}

fn join<'a>(images: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut pack = Vec::new();
    for image in images {
        pack.extend_from_slice(format!("{}\n", image.len()).as_bytes());
        pack.extend_from_slice(image);
    }
    pack
}

fn split(mut pack: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let (length, rest) = pack.split_at(memchr::memchr(b'\n', pack)? + 1);
        let image;
        (image, pack) = rest.split_at_checked(str::from_utf8(length).ok()?.trim().parse().ok()?)?;
        Some(image)
    })
}
