//! Links `skill-observer` statically where the system's C library allows it.
//!
//! Loading shared libraries would be a quarter of the hook's time. The compiler's own switch for
//! this, `crt-static`, cannot be set by a package, so `cargo install` would not get it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each shared library that Rust asks for, and a linker script that stands in for it.
const STAND_INS: [(&str, &str); 7] = [
    ("c", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("dl", "INPUT(-l:libdl.a)"),
    ("gcc_s", "INPUT(-l:libgcc_eh.a)"),
    ("m", "INPUT(-l:libm.a)"),
    ("pthread", "INPUT(-l:libpthread.a)"),
    ("rt", "INPUT(-l:librt.a)"),
    ("util", "INPUT(-l:libutil.a)"),
];

/// Needs what a static C library is likeliest to get wrong: threads, unwinding and mathematics.
const PROBE: &str = "fn main() {
    assert!(std::thread::spawn(|| panic!()).join().is_err());
    assert!(std::hint::black_box(1_f32).exp() > 2.0);
}";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SKILLLOG_LINK_DYNAMICALLY");
    let target = variable("TARGET");
    if !target.ends_with("-linux-gnu")
        || target != variable("HOST")
        || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        || env::var_os("SKILLLOG_LINK_DYNAMICALLY").is_some()
    {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (name, script) in STAND_INS {
        fs::write(folder.join(format!("lib{name}.so")), script)?;
    }
    let arguments = [format!("-L{}", folder.display()), "-static-pie".to_owned()];
    // Some systems keep the static C library in a package of its own.
    if probe_runs(&folder, &arguments)? {
        for argument in arguments {
            println!("cargo::rustc-link-arg-bin=skill-observer={argument}");
        }
    }
    Ok(())
}

/// Whether a small program works when it is built as ours will be, with these linker `arguments`.
fn probe_runs(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    fs::write(folder.join("probe.rs"), PROBE)?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(folder);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|it| it.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(folder.join("probe"))))
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
