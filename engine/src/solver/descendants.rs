//! The processes below a solver, which may be a script that starts the real one.

/// The process and all below it, parents first.
pub fn with_descendants(process: u32) -> Vec<u32> {
    let (mut found, mut next) = (vec![process], 0);
    while let Some(parent) = found.get(next) {
        let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten();
        for thread in threads.flatten() {
            let list = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            found.extend(list.split(' ').filter_map(|child| child.parse::<u32>().ok()));
        }
        next += 1;
    }
    found
}
