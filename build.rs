//! Checks the version of HDF5, which its bindings report as a variable for each release up to the one that they found.

fn main() {
    let has = |version: &str| std::env::var_os(format!("DEP_HDF5_VERSION_{version}")).is_some();
    if !has("1_10_5") {
        println!("cargo::error=hololex needs HDF5 1.10.5 or later; set HDF5_DIR to a newer one");
    }
    println!("cargo::rustc-check-cfg=cfg(hdf5_has_lock_setting)");
    if has("1_12_1") || (has("1_10_7") && !has("1_12_0")) {
        println!("cargo::rustc-cfg=hdf5_has_lock_setting");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
