#!/bin/sh
# Usage: offline.sh COMMAND...
# Runs COMMAND in a new network namespace, where loopback is the only network.
set -eu

if [ "$1" != --inside ]; then
    [ "$(id -u)" = 0 ] && exec unshare --net "$0" --inside "$@"
    exec unshare --net --map-root-user "$0" --inside "$@"
fi
shift
PATH="$PATH:/usr/sbin:/sbin" ip link set lo up
OFFLINE_NAMESPACE=$(readlink /proc/self/ns/net) exec "$@"
