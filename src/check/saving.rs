//! Writing a file in one step, so that a failure leaves no half of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use super::CheckError;

/// Writes or replaces `path`, keeping its permissions and any link that leads to it.
pub(super) fn replace(path: &Path, text: &[u8]) -> Result<(), CheckError> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    staged(&target, text).and_then(|file| Ok(file.persist(&target)?)).map_err(unwritable(path))
}

/// Writes `path`, which must not exist.
pub(super) fn create(path: &Path, text: &[u8]) -> Result<(), CheckError> {
    staged(path, text).and_then(|file| Ok(file.persist_noclobber(path)?)).map_err(unwritable(path))
}

pub(super) fn make_folder_of(path: &Path) -> Result<(), CheckError> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(unwritable(path))
}

/// A whole file beside `target`, ready to take its name.
fn staged(target: &Path, text: &[u8]) -> io::Result<TempPath> {
    let folder = std::path::absolute(target)?.with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let fill = |mut file: &File| {
        file.write_all(text)?;
        if let Ok(old) = target.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    };
    // Some file systems have no files without a name.
    #[cfg(target_os = "linux")]
    if let Ok(path) = named_when_whole(&folder, fill) {
        return Ok(path);
    }
    // An ordinary new file has the permissions that the user's umask gives; a temporary one is private.
    let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    fill(file.as_file())?;
    Ok(file.into_temp_path())
}

/// The file has no name while it is written, so a process that is killed meanwhile leaves nothing behind.
#[cfg(target_os = "linux")]
fn named_when_whole(folder: &Path, fill: impl Fn(&File) -> io::Result<()>) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::os::fd::AsRawFd;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
    fill(&file)?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |path: &Path| Ok(rustix::fs::linkat(CWD, &handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
    Ok(tempfile::Builder::new().make_in(folder, link)?.into_temp_path())
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> CheckError {
    move |cause| CheckError::Unwritable { path: path.to_owned(), cause }
}
