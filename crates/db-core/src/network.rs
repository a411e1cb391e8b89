//! Telling a network share from a local disk.
//!
//! SQLite's write-ahead log needs shared memory and locks that a share does not give. A file system
//! counts as a share only if it is known to be one, so any doubt lets the library open.

use std::path::Path;

use crate::{Error, Result};

/// Refuses a folder that is on a network share, or would be once it is made.
pub(crate) fn refuse_share(folder: &Path) -> Result<()> {
    match folder.ancestors().find(|path| path.exists()).and_then(share_at) {
        Some(kind) => Err(Error::NetworkShare { path: folder.to_owned(), kind }),
        None => Ok(()),
    }
}

/// `statfs` would not do: it gives one number for all of FUSE, which also serves local disks.
#[cfg(target_os = "linux")]
fn share_at(path: &Path) -> Option<&'static str> {
    let device = rustix::fs::stat(path).ok()?.st_dev;
    let mounts = std::fs::read("/proc/self/mountinfo").ok()?;
    let device = format!("{}:{}", rustix::fs::major(device), rustix::fs::minor(device));
    share_in_mounts(&String::from_utf8_lossy(&mounts), &device)
}

#[cfg(target_os = "macos")]
fn share_at(path: &Path) -> Option<&'static str> {
    let name = rustix::fs::statfs(path).ok()?.f_fstypename.map(|byte| byte as u8);
    share_of_type(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_str().ok()?, "")
}

/// A mapped drive letter resolves to its UNC path too.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn share_at(path: &Path) -> Option<&'static str> {
    is_unc(&path.canonicalize().ok()?.to_string_lossy()).then_some("UNC path")
}

#[cfg(any(test, not(any(target_os = "linux", target_os = "macos"))))]
fn is_unc(canonical_path: &str) -> bool {
    canonical_path.starts_with(r"\\?\UNC\")
}

#[cfg(any(test, target_os = "linux"))]
fn share_in_mounts(mountinfo: &str, device: &str) -> Option<&'static str> {
    let line = mountinfo.lines().find(|line| line.split(' ').nth(2) == Some(device))?;
    let mut fields = line.split_once(" - ")?.1.split(' ');
    share_of_type(fields.next()?, fields.nth(1)?)
}

#[cfg(any(test, target_os = "linux", target_os = "macos"))]
fn share_of_type(file_system: &str, options: &str) -> Option<&'static str> {
    // The gVisor sandbox calls its own disks 9p too, over another transport, and the log works on those.
    let leads_to_another_system = |option| matches!(option, "aname=drvfs" | "trans=tcp" | "trans=virtio");
    Some(match file_system {
        "nfs" | "nfs4" => "NFS",
        "cifs" | "smb3" | "smbfs" => "SMB",
        "afpfs" => "AFP",
        "webdav" => "WebDAV",
        "fuse.sshfs" => "SSHFS",
        "fuse.rclone" | "fuse.s3fs" | "fuse.gcsfuse" => "remote storage",
        "9p" if options.split([',', ';']).any(leads_to_another_system) => "9P",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_file_systems_known_to_be_shares_count_as_such() {
        for (mount, share) in [
            ("nfs4 nas:/art rw,vers=4.2", Some("NFS")),
            (r"cifs //nas/my\040art rw,vers=3.1.1", Some("SMB")),
            ("smbfs //nas/art rw", Some("SMB")),
            ("fuse.sshfs me@nas:/art rw,user_id=1000", Some("SSHFS")),
            (r"9p C:\134 rw,aname=drvfs;path=C:\;uid=1000,trans=fd", Some("9P")),
            ("9p host0 rw,trans=virtio", Some("9P")),
            ("9p none rw,trans=fd,rfdno=4,wfdno=4,aname=/", None),
            ("ext4 /dev/sdb1 rw", None),
            ("fuseblk /dev/sdb1 rw", None),
            ("fuse.mergerfs pool rw", None),
            ("virtiofs host rw", None),
            ("overlay overlay rw,lowerdir=/nfs", None),
        ] {
            let mounts = format!("22 1 0:5 / / rw - nfs nas:/ rw\n40 22 0:53 / /mnt/nfs rw shared:7 - {mount}\n");
            assert_eq!(share_in_mounts(&mounts, "0:53"), share, "{mount}");
            assert_eq!(share_in_mounts(&mounts, "8:1"), None, "an unlisted device is given the benefit of the doubt");
        }
    }

    #[test]
    fn a_windows_path_is_a_share_only_if_it_names_a_server() {
        assert!(is_unc(r"\\?\UNC\nas\art"));
        assert!(!is_unc(r"\\?\C:\UNC\art"));
    }
}
