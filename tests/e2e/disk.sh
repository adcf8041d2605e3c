#!/bin/sh
# Usage: disk.sh free PAGES COMMAND...  or  disk.sh read-only FOLDER COMMAND...
# Runs COMMAND with only PAGES left on the disk of a sandbox's home, or with FOLDER in it read-only.
# The mounts exist only in a new namespace. Exit code 99 means that this script failed.
set -eu
trap 'exit 99' EXIT

case $HOME in */sandbox-*/home) ;; *) echo "$HOME is no sandbox's home" >&2; exit ;; esac
if [ "$1" != --inside ]; then
    [ "$(id -u)" = 0 ] && exec unshare --mount "$0" --inside "$@"
    exec unshare --mount --map-root-user "$0" --inside "$@"
fi
fault=$2 argument=$3 folder=$PWD code=0
shift 3
cd /

if [ "$fault" = free ]; then
    mv "$HOME" "$HOME.copy"
    mkdir "$HOME"
    mount -t tmpfs tmpfs "$HOME"
    cp -a "$HOME.copy/." "$HOME"
    rm -r "$HOME.copy"
    used=$(stat -f -c '%b - %f' "$HOME")
    # shellcheck disable=SC2004 # $used is an expression.
    mount -o "remount,nr_blocks=$(($used + argument))" "$HOME"
    (cd "$folder" && "$@") || code=$?
    cp -a "$HOME" "$HOME.copy"
    umount "$HOME"
    mv -T "$HOME.copy" "$HOME"
else
    mount --bind -o ro "$HOME/$argument" "$HOME/$argument"
    (cd "$folder" && "$@") || code=$?
fi
trap - EXIT
exit "$code"
