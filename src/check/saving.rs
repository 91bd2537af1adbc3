//! Writing a file in one step, so that a failure leaves no half of it.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::CheckError;

/// Writes or replaces `path`, keeping its permissions and any link that leads to it.
pub(super) fn replace(path: &Path, text: &str) -> Result<(), CheckError> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let saved = staged(&target, text).and_then(|file| {
        if let Ok(old) = target.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(file.persist(&target)?)
    });
    saved.map(drop).map_err(|error| unwritable(path, &error))
}

/// Writes `path`, which must not exist.
pub(super) fn create(path: &Path, text: &str) -> Result<(), CheckError> {
    staged(path, text)
        .and_then(|file| Ok(file.persist_noclobber(path)?))
        .map(drop)
        .map_err(|error| unwritable(path, &error))
}

fn staged(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.with_file_name("");
    std::fs::create_dir_all(&folder)?;
    // An ordinary new file has the permissions that the user's umask gives; a temporary one is private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn unwritable(path: &Path, error: &io::Error) -> CheckError {
    CheckError::new(path.display(), format_args!("cannot be written: {error}"))
}
