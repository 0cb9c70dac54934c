//! Writes files into a ZIP archive or a gzipped tar.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{Result, repository};

/// The files of an archive, which all lie in one folder.
pub struct Archive {
    top: String,
    /// By the path in the archive: the file on the disk, and its Unix permissions.
    files: BTreeMap<String, (PathBuf, u32)>,
}

impl Archive {
    pub fn new(top: &str) -> Self {
        Self { top: top.into(), files: BTreeMap::new() }
    }

    pub fn with_licences(top: &str) -> Self {
        let mut archive = Self::new(top);
        ["LICENSE-APACHE", "LICENSE-MIT"].into_iter().for_each(|name| archive.add(name, repository().join(name)));
        archive
    }

    pub fn add(&mut self, name: &str, file: PathBuf) {
        self.files.insert(format!("{}/{name}", self.top), (file, 0o644));
    }

    pub fn add_program(&mut self, name: &str, file: PathBuf) {
        self.files.insert(format!("{}/{name}", self.top), (file, 0o755));
    }

    /// With an empty name, the folder's files go to the top.
    pub fn add_folder(&mut self, name: &str, folder: &Path) -> Result {
        for entry in WalkDir::new(folder).follow_links(true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let inner = Path::new(name).join(entry.path().strip_prefix(folder)?);
                self.add(&inner.to_string_lossy().replace(MAIN_SEPARATOR, "/"), entry.into_path());
            }
        }
        Ok(())
    }

    /// The ending of the name chooses the format. No file's own time or owner is kept, so equal files give equal archives.
    pub fn write(&self, path: &Path) -> Result {
        let read = |file: &Path| fs::read(file).map_err(|error| format!("{}: {error}", file.display()));
        if path.extension().is_some_and(|ending| ending == "zip") {
            let mut zip = ZipWriter::new(File::create(path)?);
            for (name, (file, mode)) in &self.files {
                zip.start_file(name, SimpleFileOptions::default().unix_permissions(*mode))?;
                zip.write_all(&read(file)?)?;
            }
            zip.finish()?;
        } else {
            let mut tar = tar::Builder::new(GzEncoder::new(File::create(path)?, Compression::default()));
            for (name, (file, mode)) in &self.files {
                let (bytes, mut header) = (read(file)?, tar::Header::new_ustar());
                header.set_size(bytes.len() as u64);
                header.set_mode(*mode);
                // The earliest time that ZIP can hold, 1980. Some tools take a time of zero for a mistake.
                header.set_mtime(315_532_800);
                tar.append_data(&mut header, name, &bytes[..])?;
            }
            tar.into_inner()?.finish()?;
        }
        println!("wrote {}", path.display());
        Ok(())
    }
}
