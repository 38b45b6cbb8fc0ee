//! Path arithmetic on the ids of files and folders.

/// The folder of a file or folder. The top folder's id is empty, and it has none.
pub fn parent(id: &str) -> Option<&str> {
    (!id.is_empty()).then(|| id.rsplit_once('/').map_or("", |(folder, _)| folder))
}

/// `folder` and the folders around it, innermost first.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| parent(folder))
}

/// The id that the relative `path` leads to from `folder`.
pub fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
