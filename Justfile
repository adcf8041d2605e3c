set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Run the whole loop on a built-in sample, in a temporary folder
demo:
    cargo run --release -- demo

# Run the tests that need only Rust and git
test *args:
    cargo test "$@"

# Rewrite docs/commands.md and hooks/ from what the binaries print and write
generate:
    GENERATE=1 cargo test --test integration generated::

# Check the formatting, the Rust, the shell scripts and the workflows
lint:
    cargo fmt --all --check
    cargo clippy --all-targets --locked -- --deny warnings
    git grep -lzE '^#!/(bin/|usr/bin/env )(ba)?sh' -- ':!*.rs' ':!*.md' | xargs -0 shellcheck
    git ls-files -z '.github/workflows/*.yml' 'hooks/*.yml' | xargs -0 -r actionlint

# Run the tests that drive the real Claude Code client, offline (Linux; CLAUDE_BIN overrides the client)
e2e filter="e2e::" *args: client
    cargo test --test integration \
        --config 'target."cfg(unix)".runner = "tests/e2e/offline.sh"' -- --ignored "$@"

# Kill the writers at random moments and before each write, and fail their disk (Linux, strace)
faults kills="1000":
    SKILLLOG_KILLS="$1" cargo test --test integration -- --include-ignored --nocapture faults:: e2e::disk::

# Install the pinned client, unless it is there or CLAUDE_BIN names another
[private]
client:
    @[ -n "${CLAUDE_BIN:-}" ] || npm --prefix tests/e2e ls >/dev/null 2>&1 || npm --prefix tests/e2e ci

# Time every command as a whole process (needs 3 GB of disk; see `just bench --help`)
bench *args:
    cargo build --release --bins --example bench
    cargo run --quiet --release --example bench -- "$@"

# Run skilllog from this checkout
skilllog *args:
    cargo run --quiet --release --bin skilllog -- "$@"

# Run skill-observer from this checkout
observer *args:
    cargo run --quiet --release --bin skill-observer -- "$@"

# Run skill-analyzer from this checkout
analyzer *args:
    cargo run --quiet --release --bin skill-analyzer -- "$@"

# Run skill-harvester from this checkout
harvester *args:
    cargo run --quiet --release --bin skill-harvester -- "$@"

# Run skill-curator from this checkout
curator *args:
    cargo run --quiet --release --bin skill-curator -- "$@"

# Fuzz escapers, frontmatter, section or transcript (needs cargo-fuzz and a C++ compiler)
fuzz target seconds="600":
    cargo fuzz run --sanitizer none "$1" -- -max_total_time="$2" -timeout=10 -dict=tests/invariants/pieces.dict

# Rebuild the detector's weights from labelled transcripts, and score them on people left out
train folder labels *args:
    cargo run --quiet --release --example train -- "$@"
