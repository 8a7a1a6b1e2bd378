//! The `hololex` program.

#[global_allocator]
static ALLOCATOR: hololex::cli::Allocator = hololex::cli::Allocator;

fn main() -> std::process::ExitCode {
    // File locks often fail on NFS and Lustre, and an old HDF5 has no other way to turn them off.
    #[cfg(not(hdf5_has_lock_setting))]
    // SAFETY: the program has started no thread yet.
    unsafe {
        std::env::set_var("HDF5_USE_FILE_LOCKING", "FALSE");
    }
    hololex::cli::run(std::env::args_os())
}
